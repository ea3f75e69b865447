# SPDX-License-Identifier: GPL-3.0-or-later
# A stock program, which is linked with nothing of ours.
add_executable(cldsp-bench-trunked main.cc)
target_link_libraries(cldsp-bench-trunked PRIVATE
    gnuradio::gnuradio-analog gnuradio::gnuradio-blocks gnuradio::gnuradio-digital
    gnuradio::gnuradio-filter Boost::program_options)
install(TARGETS cldsp-bench-trunked)
cldsp_add_man_page(cldsp-bench-trunked "Times a stock receiver of many channels" cldsp-bench-trunked)
