# SPDX-License-Identifier: GPL-3.0-or-later
# Tests of the build itself.

# The OpenCL layer as one file, so that each variant of the headers is parsed only once.
file(GLOB layer_sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/lib/opencl/*.cc")
list(TRANSFORM layer_sources REPLACE ".+" "#include \"\\0\"\n")
string(JOIN "" layer_text ${layer_sources})
file(GENERATE OUTPUT opencl_layer.cc CONTENT "${layer_text}")

set(folders "$<TARGET_PROPERTY:cldsp-core,INTERFACE_INCLUDE_DIRECTORIES>")
set(choose_cl2 -DCLDSP_USE_CL2_HPP)
foreach(header IN ITEMS opencl cl2)
    foreach(target IN ITEMS 120 200 300)
        add_test(NAME headers.${header}.${target} COMMAND_EXPAND_LISTS
                 COMMAND ${CMAKE_CXX_COMPILER} -std=c++17 -fsyntax-only -w "-I$<JOIN:${folders},;-I>"
                         -DCLDSP_OPENCL_TARGET=${target} ${choose_${header}} opencl_layer.cc)
    endforeach()
endforeach()

if(ENABLE_PYTHON)
    cldsp_add_test(NAME install
                   COMMAND "${PYTHON_EXECUTABLE}" "${CMAKE_CURRENT_SOURCE_DIR}/qa_install.py"
                           "${CMAKE_COMMAND}" "${PROJECT_BINARY_DIR}" "${CMAKE_GENERATOR}")
    cldsp_add_test(NAME bootstrap
                   COMMAND "${PYTHON_EXECUTABLE}" "${CMAKE_CURRENT_SOURCE_DIR}/qa_bootstrap.py")
endif()
