# SPDX-License-Identifier: GPL-3.0-or-later
# Tests of the build itself.

# The OpenCL layer as one file, so that each variant of the headers is parsed only once.
file(GLOB layer_sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/lib/opencl/*.cc")
list(TRANSFORM layer_sources REPLACE ".+" "#include \"\\0\"\n")
string(JOIN "" layer_text ${layer_sources})
file(GENERATE OUTPUT opencl_layer.cc CONTENT "${layer_text}")

set(folders "$<TARGET_PROPERTY:cldsp-core,INTERFACE_INCLUDE_DIRECTORIES>")
set(compile ${CMAKE_CXX_COMPILER} -std=c++17 -fsyntax-only -w opencl_layer.cc
            -DCLDSP_PRECOMPILER=__FILE__)
# Debian 11's 2.0.13 is the oldest opencl.hpp that Debian or conda-forge still serves. -MM lists the
# headers that were read, so that the system's cannot stand in for it.
set(old_headers [[
    "$0" bullseye debian11 opencl-clhpp-headers opencl-c-headers || exit
    "$@" && "$@" -MM | grep -F debian11/usr/include/CL/opencl.hpp]])
foreach(target IN ITEMS 120 200 300)
    set(options "-I$<JOIN:${folders},$<SEMICOLON>-I>" -DCLDSP_OPENCL_TARGET=${target})
    add_test(NAME headers.opencl.${target} COMMAND ${compile} ${options} COMMAND_EXPAND_LISTS)
    add_test(NAME headers.debian11.${target} COMMAND_EXPAND_LISTS
             COMMAND bash -c "${old_headers}" "${PROJECT_SOURCE_DIR}/scripts/fetch-debian"
                     ${compile} -Idebian11/usr/include ${options})
    set_tests_properties(headers.debian11.${target} PROPERTIES
        SKIP_RETURN_CODE 77 RESOURCE_LOCK debian11)
endforeach()
set_tests_properties(headers.opencl.300 PROPERTIES LABELS quick)

if(ENABLE_PYTHON)
    cldsp_add_test(NAME install
                   COMMAND "${PYTHON_EXECUTABLE}" "${CMAKE_CURRENT_SOURCE_DIR}/qa_install.py"
                           "${CMAKE_COMMAND}" "${PROJECT_BINARY_DIR}" "${CMAKE_GENERATOR}")
    cldsp_add_test(NAME bootstrap
                   COMMAND "${PYTHON_EXECUTABLE}" "${CMAKE_CURRENT_SOURCE_DIR}/qa_bootstrap.py")
endif()
