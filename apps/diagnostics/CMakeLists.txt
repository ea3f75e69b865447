# SPDX-License-Identifier: GPL-3.0-or-later
cldsp_add_program(clview "Lists OpenCL platforms and devices"
                  clview.cc ${PROJECT_SOURCE_DIR}/lib/runtime/preferences.cc)
cldsp_add_program(test-clenabled "Checks and times every block" test-clenabled.cc
                  report/parts.cc report/report.cc report/system.cc
                  ${PROJECT_SOURCE_DIR}/lib/runtime/preferences.cc)
target_compile_definitions(test-clenabled PRIVATE CLDSP_VERSION="${PROJECT_VERSION}"
    CLDSP_COMPILER="${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}")
target_link_libraries(test-clenabled PRIVATE Volk::volk)
cldsp_add_program(test-clfft "Checks and times the FFT" test-clfft.cc)
cldsp_add_program(test-clfilter "Checks and times the filters" test-clfilter.cc)
cldsp_add_program(test-clkernel "Checks and times a custom kernel" test-clkernel.cc)
cldsp_add_program(test-clxcorrelate "Checks and times the correlators" test-clxcorrelate.cc)
cldsp_add_program(test-clxengine "Checks and times the X-engine" test-clxengine.cc)

if(ENABLE_TESTING AND ENABLE_PYTHON)
    cldsp_add_test(NAME diagnostics
                   COMMAND "${PYTHON_EXECUTABLE}" "${CMAKE_CURRENT_SOURCE_DIR}/qa_diagnostics.py")
endif()
