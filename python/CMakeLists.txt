# SPDX-License-Identifier: GPL-3.0-or-later
# The package is assembled under site/ in the build tree, where the tests import it from.
set(site_folder "${PROJECT_BINARY_DIR}/site")

message(STATUS "Python packages will be installed in ${GR_PYTHON_DIR}")
get_filename_component(installed_packages "${GR_PYTHON_DIR}" ABSOLUTE
                       BASE_DIR "${CMAKE_INSTALL_PREFIX}")

# Copies the Python files of `package` (a folder here) to `place` under site/, and installs them.
function(cldsp_add_package package place)
    file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}/${package}"
         "${package}/*.py" "${package}/*.pyi" "${package}/py.typed")
    foreach(file IN LISTS files)
        configure_file("${package}/${file}" "${site_folder}/${place}/${file}" COPYONLY)
        get_filename_component(folder "${place}/${file}" DIRECTORY)
        install(FILES "${package}/${file}" DESTINATION "${GR_PYTHON_DIR}/${folder}")
    endforeach()
endfunction()

# Makes the program `name`, in the build tree and installed, which runs the Python `module`. With
# STAND_INS it first loads that library.
function(cldsp_add_python_program name module summary)
    cmake_parse_arguments(program "" STAND_INS "" ${ARGN})
    if(program_STAND_INS)
        get_target_property(soversion ${program_STAND_INS} SOVERSION)
        set(library "lib${program_STAND_INS}.so.${soversion}")
        set(to_stand_ins "../lib/${library}")
    endif()
    set(template "${PROJECT_SOURCE_DIR}/cmake/python_program.py.in")
    file(RELATIVE_PATH to_packages "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}" "${site_folder}")
    configure_file("${template}" "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${name}" @ONLY)
    file(RELATIVE_PATH to_packages "${CMAKE_INSTALL_FULL_BINDIR}" "${installed_packages}")
    if(program_STAND_INS)
        file(RELATIVE_PATH to_stand_ins "${CMAKE_INSTALL_FULL_BINDIR}"
             "${CMAKE_INSTALL_FULL_LIBDIR}/${library}")
    endif()
    configure_file("${template}" "installed/${name}" @ONLY)
    install(PROGRAMS "${CMAKE_CURRENT_BINARY_DIR}/installed/${name}" TYPE BIN)
    cldsp_add_man_page(${name} "${summary}" cldsp_python ${program_STAND_INS}
                       INTERPRETER "${PYTHON_EXECUTABLE}")
endfunction()

# Builds the module `name` from the C++ files in `folder`, at `place` under site/, and installs it.
function(cldsp_add_extension name folder place)
    file(GLOB sources CONFIGURE_DEPENDS "${folder}/*.cc")
    pybind11_add_module(${name} NO_EXTRAS ${sources})
    target_include_directories(${name} PRIVATE bindings "${PROJECT_SOURCE_DIR}/lib")
    target_link_libraries(${name} PRIVATE gnuradio-cldsp)
    set_target_properties(${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${site_folder}/${place}")
    if(ENABLE_RPATH)
        file(RELATIVE_PATH to_libraries "${installed_packages}/${place}"
             "${CMAKE_INSTALL_FULL_LIBDIR}")
        set_target_properties(${name} PROPERTIES INSTALL_RPATH "$ORIGIN/${to_libraries}")
    endif()
    install(TARGETS ${name} DESTINATION "${GR_PYTHON_DIR}/${place}")
endfunction()

cldsp_add_package(cldsp gnuradio/cldsp)
cldsp_add_extension(cldsp_python bindings gnuradio/cldsp)
cldsp_from_table(table_bindings.cc -m table bindings table_bindings.cc)
target_sources(cldsp_python PRIVATE table_bindings.cc)
# By itself, it is compiled beside the rest, and stays out of the linter's way.
set_source_files_properties(table_bindings.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
set(port_types "${site_folder}/gnuradio/cldsp/port_types.json")
cldsp_from_table("${port_types}" -m table.write_ports "${port_types}")
target_sources(cldsp_python PRIVATE "${port_types}")
install(FILES "${port_types}" DESTINATION "${GR_PYTHON_DIR}/gnuradio/cldsp")
target_compile_definitions(cldsp_python PRIVATE CLDSP_VERSION="${PROJECT_VERSION}")
cldsp_add_python_program(cldsp-survey gnuradio.cldsp.survey
                         "Draws the spectrum of a recording and lists its signals")
cldsp_add_python_program(cldsp-scan gnuradio.cldsp.scan
                         "Finds every transmission in recordings, and cuts each one out")
cldsp_add_python_program(cldsp-run gnuradio.cldsp.swapping
                         "Runs a GNU Radio flowgraph or program, unedited, on an OpenCL device"
                         STAND_INS gnuradio-cldsp-accelerate)

if(ENABLE_CLENABLED)
    cldsp_add_package(clenabled clenabled)
    cldsp_add_extension(_adapters bindings/compat clenabled)
    target_sources(_adapters PRIVATE bindings/gil.cc)
    install(FILES "${PROJECT_SOURCE_DIR}/cmake/clenabledConfig.cmake"
            DESTINATION "${CMAKE_INSTALL_LIBDIR}/cmake/clenabled")
endif()

execute_process(COMMAND "${PYTHON_EXECUTABLE}" -c "import mypy" RESULT_VARIABLE no_mypy ERROR_QUIET)
if(no_mypy)
    message(STATUS "There is no mypy, so no type stubs are made")
elseif(NOT CMAKE_CROSSCOMPILING)
    set(stub_writer "${PROJECT_SOURCE_DIR}/cmake/write_stubs.py")
    set(stubs "${site_folder}/gnuradio/cldsp/cldsp_python.pyi")
    add_custom_command(
        OUTPUT "${stubs}"
        COMMAND "${PYTHON_EXECUTABLE}" -B "${stub_writer}" "${site_folder}"
                gnuradio.cldsp.cldsp_python
        DEPENDS cldsp_python "${stub_writer}"
        VERBATIM)
    add_custom_target(cldsp_stubs ALL DEPENDS "${stubs}")
    install(FILES "${stubs}" DESTINATION "${GR_PYTHON_DIR}/gnuradio/cldsp")
endif()

if(ENABLE_TESTING)
    add_subdirectory(tests)
endif()
