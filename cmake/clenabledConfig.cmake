# SPDX-License-Identifier: GPL-3.0-or-later
# For projects that look for gr-clenabled. They get gr-cldsp, whose classes are in gr::cldsp.
include("${CMAKE_CURRENT_LIST_DIR}/../gnuradio-cldsp/gnuradio-cldspConfig.cmake")
if(NOT TARGET gnuradio::gnuradio-clenabled)
    add_library(gnuradio::gnuradio-clenabled INTERFACE IMPORTED)
    target_link_libraries(gnuradio::gnuradio-clenabled INTERFACE gnuradio::gnuradio-cldsp)
endif()
set(CLENABLED_LIBRARIES gnuradio::gnuradio-clenabled)
get_target_property(CLENABLED_INCLUDE_DIRS gnuradio::gnuradio-cldsp INTERFACE_INCLUDE_DIRECTORIES)
