# SPDX-License-Identifier: GPL-3.0-or-later

# Writes `namespace`_kernels.cc, which holds the kernel files under `folder`.
function(cldsp_embed_kernels namespace folder)
    set(helpers ${PROJECT_SOURCE_DIR}/cmake)
    file(GLOB_RECURSE files CONFIGURE_DEPENDS "${folder}/*.cl")
    add_custom_command(
        OUTPUT ${namespace}_kernels.cc
        COMMAND ${CMAKE_COMMAND} -DFOLDER=${folder} -DNAMESPACE=${namespace}
                -DOUTPUT=${namespace}_kernels.cc -P ${helpers}/embed_kernels.cmake
        DEPENDS ${files} ${helpers}/embed_kernels.cmake ${helpers}/kernel_files.cc.in
        VERBATIM)
endfunction()

# Adds the C++ files under each folder to `target`. A unity build makes one unit of each folder.
function(cldsp_add_folders target)
    set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
    foreach(folder IN LISTS ARGN)
        file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cc)
        target_sources(${target} PRIVATE ${sources})
        set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${folder})
    endforeach()
endfunction()

# The lower layers, which know nothing of GNU Radio's scheduler. The tests and the benchmark
# link them too.
cldsp_embed_kernels(ops ${PROJECT_SOURCE_DIR}/kernels)
add_library(cldsp-core STATIC ops_kernels.cc)
cldsp_add_folders(cldsp-core opencl ops graph pipeline)
target_include_directories(cldsp-core PUBLIC . ${PROJECT_SOURCE_DIR}/include)
target_include_directories(cldsp-core SYSTEM
    PUBLIC ${CLHPP_INCLUDE_DIR}
           $<TARGET_PROPERTY:gnuradio::gnuradio-runtime,INTERFACE_INCLUDE_DIRECTORIES>
    PRIVATE ${VKFFT_INCLUDE_DIR} ${UNISTRING_INCLUDE_DIR})
target_compile_definitions(cldsp-core PUBLIC CLDSP_OPENCL_TARGET=${CLDSP_OPENCL_TARGET}
                                      PRIVATE CLDSP_PRECOMPILER="gr-cldsp/precompiler")
target_link_libraries(cldsp-core PUBLIC OpenCL::OpenCL Threads::Threads ${UNISTRING_LIBRARY}
                                        ${CMAKE_DL_LIBS})
# VkFFT is 35,000 lines of string handling that run once a plan, and take minutes to optimise. Its
# macros redirect malloc() and OpenCL calls, and must not reach other files.
set_source_files_properties(ops/spectra/library_fft.cc PROPERTIES
    COMPILE_OPTIONS "-O0;-w" SKIP_UNITY_BUILD_INCLUSION ON)

add_executable(precompiler precompiler/main.cc)
target_link_libraries(precompiler PRIVATE cldsp-core)
set_target_properties(precompiler PROPERTIES RUNTIME_OUTPUT_DIRECTORY gr-cldsp INSTALL_RPATH "")
install(TARGETS precompiler DESTINATION ${CMAKE_INSTALL_LIBDIR}/gr-cldsp)

add_library(gnuradio-cldsp SHARED)
add_dependencies(gnuradio-cldsp precompiler)
cldsp_add_folders(gnuradio-cldsp scheduler runtime placing blocks files detection)
if(ENABLE_PYTHON AND ENABLE_CLENABLED)
    cldsp_embed_kernels(compat ${CMAKE_CURRENT_SOURCE_DIR}/compat/kernels)
    target_sources(gnuradio-cldsp PRIVATE compat_kernels.cc)
    cldsp_add_folders(gnuradio-cldsp compat)
endif()
target_include_directories(gnuradio-cldsp
    PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(gnuradio-cldsp
    PUBLIC gnuradio::gnuradio-runtime gnuradio::gnuradio-analog gnuradio::gnuradio-digital
    PRIVATE $<BUILD_INTERFACE:cldsp-core> gnuradio::gnuradio-blocks gnuradio::gnuradio-filter
            $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>
            $<BUILD_INTERFACE:LibArchive::LibArchive> $<BUILD_INTERFACE:ZLIB::ZLIB>
            ${SNDFILE_LIBRARY})
target_include_directories(gnuradio-cldsp SYSTEM PRIVATE ${SNDFILE_INCLUDE_DIR})
target_compile_features(gnuradio-cldsp PUBLIC cxx_std_17)
set_target_properties(gnuradio-cldsp PROPERTIES
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/gnuradio-cldsp)
install(TARGETS gnuradio-cldsp EXPORT cldsp)
add_subdirectory(preload)
target_compile_definitions(gnuradio-cldsp PRIVATE
    CLDSP_STAND_INS="$<TARGET_SONAME_FILE_NAME:gnuradio-cldsp-accelerate>")
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/gnuradio TYPE INCLUDE)
install(EXPORT cldsp NAMESPACE gnuradio:: FILE gnuradio-cldspTargets.cmake
        DESTINATION ${package_folder})
# A program written for one release builds with every later one.
include(CMakePackageConfigHelpers)
write_basic_package_version_file(gnuradio-cldspConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_SOURCE_DIR}/cmake/gnuradio-cldspConfig.cmake
              ${CMAKE_CURRENT_BINARY_DIR}/gnuradio-cldspConfigVersion.cmake
        DESTINATION ${package_folder})

if(ENABLE_SANITIZERS)
    include(sanitizers)
endif()
