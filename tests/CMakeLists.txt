# SPDX-License-Identifier: GPL-3.0-or-later
find_package(PkgConfig REQUIRED)
pkg_check_modules(CPPUNIT REQUIRED IMPORTED_TARGET cppunit)

file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_executable(cldsp-unit-tests ${sources})
target_link_libraries(cldsp-unit-tests PRIVATE cldsp-core PkgConfig::CPPUNIT)
add_subdirectory(fuzz)
cldsp_add_test(NAME units FLAVOURS mapped rusticl oclgrind
               COMMAND $<TARGET_FILE:cldsp-unit-tests>)
cldsp_add_test(NAME units FLAVOURS direct QUICK direct
               COMMAND $<TARGET_FILE:cldsp-unit-tests> direct)
cldsp_add_test(NAME units FLAVOURS intel QUICK none
               COMMAND $<TARGET_FILE:cldsp-unit-tests> opencl)
