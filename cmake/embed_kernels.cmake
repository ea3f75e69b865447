# SPDX-License-Identifier: GPL-3.0-or-later
# Run as a script: writes OUTPUT, a C++ file that holds the text of every kernel file under FOLDER,
# and a function kernel_file() in NAMESPACE that finds each by its name.
cmake_minimum_required(VERSION 3.18)

file(GLOB_RECURSE paths "${FOLDER}/*.cl")
set(entries "")
foreach(path IN LISTS paths)
    get_filename_component(name "${path}" NAME_WE)
    if(name IN_LIST names)
        message(FATAL_ERROR "Two kernel files are called ${name}.cl")
    endif()
    list(APPEND names ${name})
    file(READ "${path}" text)
    string(APPEND entries "{ \"${name}\", R\"opencl(#line 1 \"${name}.cl\"\n${text})opencl\" },\n")
endforeach()
configure_file("${CMAKE_CURRENT_LIST_DIR}/kernel_files.cc.in" "${OUTPUT}" @ONLY)
file(TOUCH "${OUTPUT}")
