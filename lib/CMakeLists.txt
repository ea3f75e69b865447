# SPDX-License-Identifier: GPL-3.0-or-later
# The two lower layers, which know nothing of GNU Radio's scheduler. The tests and the benchmark
# link them too.
file(GLOB kernel_files CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/kernels/*.cl")
file(GLOB core_sources CONFIGURE_DEPENDS opencl/*.cc ops/*.cc)
add_custom_command(
    OUTPUT kernel_source.cc
    COMMAND ${CMAKE_COMMAND} -DFOLDER=${PROJECT_SOURCE_DIR}/kernels -DOUTPUT=kernel_source.cc
            -P ${PROJECT_SOURCE_DIR}/cmake/embed_kernels.cmake
    DEPENDS ${kernel_files} ${PROJECT_SOURCE_DIR}/cmake/embed_kernels.cmake
            ${PROJECT_SOURCE_DIR}/cmake/kernel_source.cc.in
    VERBATIM)
add_library(cldsp-core STATIC ${core_sources} kernel_source.cc)
target_include_directories(cldsp-core PUBLIC . ${PROJECT_SOURCE_DIR}/include)
target_include_directories(cldsp-core SYSTEM
    PUBLIC ${CLHPP_INCLUDE_DIR}
           $<TARGET_PROPERTY:gnuradio::gnuradio-runtime,INTERFACE_INCLUDE_DIRECTORIES>
    PRIVATE ${VKFFT_INCLUDE_DIR})
target_compile_definitions(cldsp-core PUBLIC CLDSP_OPENCL_TARGET=${CLDSP_OPENCL_TARGET})
target_link_libraries(cldsp-core PUBLIC OpenCL::OpenCL Threads::Threads)
# VkFFT is 35,000 lines of string handling that run once a plan.
set_source_files_properties(ops/library_fft.cc PROPERTIES COMPILE_OPTIONS "-O0;-w")

file(GLOB block_sources CONFIGURE_DEPENDS blocks/*.cc files/*.cc)
if(ENABLE_PYTHON AND ENABLE_CLENABLED)
    file(GLOB compat_sources CONFIGURE_DEPENDS compat/*.cc)
    list(APPEND block_sources ${compat_sources})
endif()
add_library(gnuradio-cldsp SHARED ${block_sources})
target_include_directories(gnuradio-cldsp
    PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(gnuradio-cldsp
    PUBLIC gnuradio::gnuradio-runtime gnuradio::gnuradio-analog
    PRIVATE $<BUILD_INTERFACE:cldsp-core> gnuradio::gnuradio-filter
            $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
target_compile_features(gnuradio-cldsp PUBLIC cxx_std_17)
set_target_properties(gnuradio-cldsp PROPERTIES
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/gnuradio-cldsp)
install(TARGETS gnuradio-cldsp EXPORT cldsp)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/gnuradio TYPE INCLUDE)
install(EXPORT cldsp NAMESPACE gnuradio:: FILE gnuradio-cldspTargets.cmake
        DESTINATION ${package_folder})
install(FILES ${PROJECT_SOURCE_DIR}/cmake/gnuradio-cldspConfig.cmake DESTINATION ${package_folder})

if(ENABLE_SANITIZERS)
    include(sanitizers)
endif()
