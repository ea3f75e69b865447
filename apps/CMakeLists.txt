# SPDX-License-Identifier: GPL-3.0-or-later
file(GLOB harness_sources CONFIGURE_DEPENDS harness/*.cc)
add_library(cldsp-harness STATIC ${harness_sources})
target_include_directories(cldsp-harness PUBLIC .)
target_link_libraries(cldsp-harness PUBLIC
    gnuradio-cldsp cldsp-core gnuradio::gnuradio-blocks gnuradio::gnuradio-digital
    gnuradio::gnuradio-fft gnuradio::gnuradio-filter Boost::program_options
    nlohmann_json::nlohmann_json)

function(cldsp_add_program name)
    add_executable(${name} ${ARGN})
    target_link_libraries(${name} PRIVATE cldsp-harness)
    install(TARGETS ${name})
    cldsp_add_man_page(${name} ${name})
endfunction()

file(GLOB bench_sources CONFIGURE_DEPENDS bench/*.cc)
cldsp_add_program(cldsp-bench ${bench_sources})
install(FILES bench/cupy_peer.py DESTINATION ${CMAKE_INSTALL_DATADIR}/gr-cldsp)

add_subdirectory(diagnostics)
add_subdirectory(residency)
