# SPDX-License-Identifier: GPL-3.0-or-later
cmake_minimum_required(VERSION 3.18)
project(consumer LANGUAGES CXX C)

find_package(gnuradio-cldsp REQUIRED)
add_executable(consumer main.cc)
target_link_libraries(consumer PRIVATE gnuradio::gnuradio-cldsp gnuradio::gnuradio-blocks)
