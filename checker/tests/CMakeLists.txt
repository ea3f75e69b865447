# SPDX-License-Identifier: GPL-3.0-or-later

add_executable(qa_checker qa_checker.cc)
target_link_libraries(qa_checker PRIVATE OpenCL::OpenCL cppunit Threads::Threads ${CMAKE_DL_LIBS})
target_compile_definitions(qa_checker PRIVATE
    CL_HPP_TARGET_OPENCL_VERSION=120 CL_HPP_MINIMUM_OPENCL_VERSION=120)
target_compile_options(qa_checker PRIVATE -O0)
add_dependencies(qa_checker cldsp-checker)

cldsp_add_test(NAME checker NEEDS layers COMMAND $<TARGET_FILE:qa_checker>)
cldsp_add_test(NAME checker_fails_a_leak NEEDS layers
    COMMAND sh -c "\"$0\" --leak-an-event 2>&1 || echo status $?" $<TARGET_FILE:qa_checker>)
set_tests_properties(checker_fails_a_leak.mapped checker_fails_a_leak.mapped.quick PROPERTIES
    PASS_REGULAR_EXPRESSION "leak: 1 object.s. from clCreateUserEvent.*status 86")
