# SPDX-License-Identifier: GPL-3.0-or-later

# The checking layer (docs/checker.md). The OpenCL loader opens it, so it links to no OpenCL library.
add_library(cldsp-checker MODULE
    commands.cc
    control.cc
    faults.cc
    findings.cc
    hook_commands.cc
    hook_objects.cc
    hook_queries.cc
    host_memory.cc
    layer.cc
    model.cc
    objects.cc
    pose.cc
    state.cc)
target_include_directories(cldsp-checker SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS})
target_compile_definitions(cldsp-checker PRIVATE
    CL_TARGET_OPENCL_VERSION=300 CL_USE_DEPRECATED_OPENCL_1_2_APIS)
# Leaks are counted when the library is unloaded, which must not be before the program ends.
target_link_options(cldsp-checker PRIVATE LINKER:-z,nodelete)

install(TARGETS cldsp-checker LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
install(FILES checker.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/gnuradio/cldsp)

if(ENABLE_TESTING)
    add_subdirectory(tests)
endif()
