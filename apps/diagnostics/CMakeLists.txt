# SPDX-License-Identifier: GPL-3.0-or-later
cldsp_add_program(clview clview.cc ${PROJECT_SOURCE_DIR}/lib/blocks/settings.cc)
foreach(name enabled fft filter kernel xcorrelate xengine)
    cldsp_add_program(test-cl${name} test-cl${name}.cc)
endforeach()

if(ENABLE_TESTING AND ENABLE_PYTHON)
    cldsp_add_test(NAME diagnostics
                   COMMAND "${PYTHON_EXECUTABLE}" "${CMAKE_CURRENT_SOURCE_DIR}/qa_diagnostics.py")
endif()
