# SPDX-License-Identifier: GPL-3.0-or-later
# Where things are installed, relative to the prefix, beyond what GNUInstallDirs says.

set(CLDSP_GRC_DIR "${CMAKE_INSTALL_DATADIR}/gnuradio/grc/blocks")

# Only the user's choice is in the cache. GNU Radio sets the variable too, wrongly for /usr.
if(ENABLE_PYTHON AND NOT DEFINED CACHE{GR_PYTHON_DIR})
    # Debian looks in dist-packages under /usr and /usr/local; ask the interpreter what it reads.
    execute_process(
        COMMAND "${PYTHON_EXECUTABLE}" "${PROJECT_SOURCE_DIR}/cmake/python_folder.py"
                "${CMAKE_INSTALL_PREFIX}"
        OUTPUT_VARIABLE GR_PYTHON_DIR OUTPUT_STRIP_TRAILING_WHITESPACE)
endif()
