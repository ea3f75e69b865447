# SPDX-License-Identifier: GPL-3.0-or-later
install(DIRECTORY ./ DESTINATION "${CMAKE_INSTALL_DATADIR}/gnuradio/examples/cldsp"
        FILES_MATCHING PATTERN "*.grc" PATTERN "*.py" PATTERN "*.cl" PATTERN __pycache__ EXCLUDE)
