# SPDX-License-Identifier: GPL-3.0-or-later
cmake_minimum_required(VERSION 3.18)
project(consumer LANGUAGES CXX C)

set(PACKAGE gnuradio-cldsp CACHE STRING "gnuradio-cldsp, or clenabled")
set(AT_LEAST "" CACHE STRING "The oldest version that will do")
string(REPLACE "gnuradio-" "" module ${PACKAGE})

find_package(${PACKAGE} ${AT_LEAST} REQUIRED)
add_executable(consumer main.cc)
target_link_libraries(consumer PRIVATE gnuradio::gnuradio-${module} gnuradio::gnuradio-blocks)

if(PACKAGE STREQUAL gnuradio-cldsp)
    add_executable(arrays arrays.cc)
    target_link_libraries(arrays PRIVATE gnuradio::gnuradio-cldsp)
    add_executable(accelerated accelerated.cc)
    target_link_libraries(accelerated PRIVATE
        gnuradio::gnuradio-blocks gnuradio::gnuradio-cldsp-accelerate)
endif()
