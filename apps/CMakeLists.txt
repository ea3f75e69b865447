# SPDX-License-Identifier: GPL-3.0-or-later
file(GLOB harness_sources CONFIGURE_DEPENDS harness/*.cc)
cldsp_from_table(table_workloads.cc -m table workloads table_workloads.cc)
add_library(cldsp-harness STATIC ${harness_sources} table_workloads.cc)
target_include_directories(cldsp-harness PUBLIC .)
target_link_libraries(cldsp-harness PUBLIC
    gnuradio-cldsp cldsp-core gnuradio::gnuradio-blocks gnuradio::gnuradio-digital
    gnuradio::gnuradio-fft gnuradio::gnuradio-filter Boost::program_options
    nlohmann_json::nlohmann_json)

function(cldsp_add_program name summary)
    add_executable(${name} ${ARGN})
    target_link_libraries(${name} PRIVATE cldsp-harness)
    install(TARGETS ${name})
    cldsp_add_man_page(${name} "${summary}" ${name})
endfunction()

file(GLOB bench_sources CONFIGURE_DEPENDS bench/*.cc)
cldsp_add_program(cldsp-bench "Checks and times the blocks, beside stock GNU Radio" ${bench_sources})
# The program holds the script that draws its chart, so that it works wherever it is moved.
file(READ bench/plot.py plot_script)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS bench/plot.py)
file(CONFIGURE OUTPUT plot.py.inc CONTENT [[R"python(@plot_script@)python"]] @ONLY)
target_include_directories(cldsp-bench PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
target_compile_definitions(cldsp-bench PRIVATE CLDSP_PYTHON="${CLDSP_PYTHON}")
install(FILES bench/plot.py bench/cupy_peer.py bench/stock_jobs.py bench/unedited.py
              bench/arrays_and_scans.py
        DESTINATION ${CMAKE_INSTALL_DATADIR}/gr-cldsp)

install(DIRECTORY bench/programs DESTINATION ${CMAKE_INSTALL_DATADIR}/gr-cldsp
        FILES_MATCHING PATTERN "*.py" PATTERN __pycache__ EXCLUDE)

add_subdirectory(diagnostics)
add_subdirectory(residency)
add_subdirectory(trunked)
