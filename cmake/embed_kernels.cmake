# SPDX-License-Identifier: GPL-3.0-or-later
# Run as a script: writes OUTPUT, a C++ file that holds the text of every kernel file in FOLDER.

file(GLOB paths "${FOLDER}/*.cl")
set(entries "")
foreach(path IN LISTS paths)
    get_filename_component(name "${path}" NAME_WE)
    file(READ "${path}" text)
    string(APPEND entries "{ \"${name}\", R\"opencl(#line 1 \"${name}.cl\"\n${text})opencl\" },\n")
endforeach()
configure_file("${CMAKE_CURRENT_LIST_DIR}/kernel_source.cc.in" "${OUTPUT}" @ONLY)
file(TOUCH "${OUTPUT}")
