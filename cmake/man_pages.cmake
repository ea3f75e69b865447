# SPDX-License-Identifier: GPL-3.0-or-later

# Makes and installs the man page of bin/`name`. Further arguments are the targets that it runs on.
function(cldsp_add_man_page name)
    if(CMAKE_CROSSCOMPILING)
        return()
    endif()
    set(script "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/write_man_page.cmake")
    set(program "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${name}")
    set(page "${PROJECT_BINARY_DIR}/man/${name}.1")
    add_custom_command(
        OUTPUT "${page}"
        COMMAND ${CMAKE_COMMAND} "-DPROGRAM=${program}" -DVERSION=${PROJECT_VERSION}
                "-DOUTPUT=${page}" -P "${script}"
        DEPENDS "${script}" ${ARGN}
        VERBATIM)
    add_custom_target(${name}-man ALL DEPENDS "${page}")
    install(FILES "${page}" DESTINATION "${CMAKE_INSTALL_MANDIR}/man1")
endfunction()
