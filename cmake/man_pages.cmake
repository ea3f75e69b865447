# SPDX-License-Identifier: GPL-3.0-or-later

find_program(HELP2MAN help2man)
if(NOT HELP2MAN)
    message(STATUS "There is no help2man, so no man pages are made")
endif()

# Makes and installs the man page of bin/`name`. Further arguments are the targets that it runs on.
# A script names its INTERPRETER, since conda builds with one whose path is too long for `#!`.
function(cldsp_add_man_page name summary)
    cmake_parse_arguments(program "" INTERPRETER "" ${ARGN})
    if(CMAKE_CROSSCOMPILING OR NOT HELP2MAN)
        return()
    endif()
    set(page "${PROJECT_BINARY_DIR}/man/${name}.1")
    file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/man")
    set(line "./${name}") # help2man gives it to a shell.
    if(program_INTERPRETER)
        set(line "'${program_INTERPRETER}' ${line}")
    endif()
    add_custom_command(
        OUTPUT "${page}"
        COMMAND "${HELP2MAN}" --no-info "--name=${summary}" --version-string=${PROJECT_VERSION}
                "--source=gr-cldsp ${PROJECT_VERSION}" "--output=${page}" "${line}"
        WORKING_DIRECTORY "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}"
        DEPENDS ${program_UNPARSED_ARGUMENTS}
        VERBATIM)
    add_custom_target(${name}-man ALL DEPENDS "${page}")
    install(FILES "${page}" DESTINATION "${CMAKE_INSTALL_MANDIR}/man1")
endfunction()
