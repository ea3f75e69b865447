# SPDX-License-Identifier: GPL-3.0-or-later
# Run as a script: removes the files that MANIFEST lists, and the module's folders once empty.
cmake_minimum_required(VERSION 3.18)

if(NOT EXISTS "${MANIFEST}")
    message(FATAL_ERROR "Nothing was installed from this build: there is no ${MANIFEST}")
endif()
file(STRINGS "${MANIFEST}" paths ENCODING UTF-8)
list(TRANSFORM paths PREPEND "$ENV{DESTDIR}")

foreach(path IN LISTS paths)
    message(STATUS "Removing ${path}")
    get_filename_component(folder "${path}" DIRECTORY)
    get_filename_component(stem "${path}" NAME_WE)
    file(GLOB compiled "${folder}/__pycache__/${stem}.*.pyc")
    file(REMOVE "${path}" ${compiled})
    if(EXISTS "${path}")
        message(FATAL_ERROR "${path} could not be removed. Was it installed by another user?")
    endif()

    # Python would import an empty folder as a package.
    while(folder MATCHES "/((gnuradio[-/]|gr-|examples/)cldsp|(cmake|[a-z]+-packages)/clenabled)(/|$)")
        file(GLOB_RECURSE left "${folder}/*")
        if(left)
            break()
        endif()
        file(REMOVE_RECURSE "${folder}")
        get_filename_component(folder "${folder}" DIRECTORY)
    endwhile()
endforeach()
