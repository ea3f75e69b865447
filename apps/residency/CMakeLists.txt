# SPDX-License-Identifier: GPL-3.0-or-later

add_executable(test-clresidency cases.cc flowgraph_case.cc main.cc opencl_cases.cc report.cc
               ../harness/child.cc ${PROJECT_SOURCE_DIR}/lib/runtime/preferences.cc)
target_link_libraries(test-clresidency PRIVATE
    gnuradio-cldsp cldsp-core gnuradio::gnuradio-analog gnuradio::gnuradio-blocks
    Boost::program_options nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})
target_include_directories(test-clresidency PRIVATE ..)
add_dependencies(test-clresidency cldsp-checker)
set_source_files_properties(opencl_cases.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# The layer is looked for relative to the program, so that an installed tree can be moved.
file(RELATIVE_PATH installed ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
file(RELATIVE_PATH built ${CMAKE_RUNTIME_OUTPUT_DIRECTORY} ${PROJECT_BINARY_DIR}/checker)
target_compile_definitions(test-clresidency PRIVATE
    OPENCL_CASES_WITHOUT_MAIN
    CHECKER_INSTALLED="${installed}/$<TARGET_FILE_NAME:cldsp-checker>"
    CHECKER_BUILT="${built}/$<TARGET_FILE_NAME:cldsp-checker>")

install(TARGETS test-clresidency RUNTIME DESTINATION ${CMAKE_INSTALL_BINDIR})
cldsp_add_man_page(test-clresidency "Reproduces the crash of Intel's OpenCL driver"
                   test-clresidency)
install(FILES opencl_cases.cc DESTINATION ${CMAKE_INSTALL_DATADIR}/gnuradio/cldsp)

if(ENABLE_TESTING AND ENABLE_PYTHON)
    # Shows that the file for bug reports builds with nothing but OpenCL.
    add_executable(opencl_cases opencl_cases.cc)
    target_link_libraries(opencl_cases PRIVATE OpenCL::OpenCL Threads::Threads)
    cldsp_add_test(NAME residency NEEDS layers
                   COMMAND "${PYTHON_EXECUTABLE}" "${CMAKE_CURRENT_SOURCE_DIR}/qa_residency.py")

    find_path(DRM_INCLUDE_DIR libdrm/i915_drm.h)
    if(DRM_INCLUDE_DIR)
        file(GLOB sources CONFIGURE_DEPENDS stand_in/*.cc)
        add_library(i915-stand-in MODULE ${sources})
        set_target_properties(i915-stand-in PROPERTIES UNITY_BUILD OFF)
        target_include_directories(i915-stand-in SYSTEM PRIVATE ${DRM_INCLUDE_DIR})
        target_link_libraries(i915-stand-in PRIVATE ${CMAKE_DL_LIBS})
    else()
        set(CLDSP_LACKS_libdrm "the system has no headers of libdrm")
    endif()
    cldsp_add_test(NAME neo FLAVOURS neo20 neo22 QUICK none NEEDS libdrm
                   COMMAND "${PYTHON_EXECUTABLE}" "${CMAKE_CURRENT_SOURCE_DIR}/qa_neo.py")
    cldsp_add_test(NAME intel_compiler FLAVOURS neo20 neo22 QUICK none NEEDS libdrm layers
                   COMMAND "${PYTHON_EXECUTABLE}" "${PROJECT_SOURCE_DIR}/python/tests/qa_compilers.py"
                           qa_intel)
endif()
