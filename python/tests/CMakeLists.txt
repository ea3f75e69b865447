# SPDX-License-Identifier: GPL-3.0-or-later
# cldsp_add_flowgraph_test(name [flavour...] [QUICK flavour...]) registers qa_<name>.py.
function(cldsp_add_flowgraph_test name)
    cldsp_add_test(NAME ${name} FLAVOURS ${ARGN}
                   COMMAND "${PYTHON_EXECUTABLE}" "${CMAKE_CURRENT_SOURCE_DIR}/qa_${name}.py")
endfunction()

set(strategies mapped staged direct)
set(everywhere ${strategies} rusticl oclgrind ${CLDSP_asan} ${CLDSP_runtimes})

cldsp_add_flowgraph_test(twins mapped direct in_place rusticl ${CLDSP_runtimes})
cldsp_add_flowgraph_test(elementwise ${everywhere})
cldsp_add_flowgraph_test(reshaping ${everywhere})
cldsp_add_flowgraph_test(conversion mapped rusticl oclgrind ${CLDSP_runtimes})
cldsp_add_flowgraph_test(recurrences mapped rusticl oclgrind ${CLDSP_asan} ${CLDSP_runtimes} intel)
cldsp_add_flowgraph_test(resamplers mapped rusticl oclgrind ${CLDSP_asan} ${CLDSP_runtimes})
cldsp_add_test(NAME rate_change FLAVOURS staged QUICK staged
               COMMAND "${PYTHON_EXECUTABLE}" "${CMAKE_CURRENT_SOURCE_DIR}/qa_resamplers.py"
                       qa_resamplers.test_a_filters_rate_changes_while_running)
cldsp_add_flowgraph_test(channels mapped rusticl oclgrind ${CLDSP_runtimes} intel)
cldsp_add_flowgraph_test(noise mapped rusticl ${CLDSP_runtimes})
cldsp_add_flowgraph_test(oscillators ${everywhere})
cldsp_add_flowgraph_test(costas_loop ${everywhere})
cldsp_add_flowgraph_test(loops mapped in_place rusticl oclgrind ${CLDSP_runtimes} intel)
cldsp_add_flowgraph_test(levels mapped rusticl oclgrind ${CLDSP_runtimes} intel QUICK mapped intel)
cldsp_add_flowgraph_test(banks mapped rusticl oclgrind ${CLDSP_asan} ${CLDSP_runtimes} intel)
cldsp_add_flowgraph_test(plumbing ${everywhere} in_place)
cldsp_add_flowgraph_test(kernel ${everywhere})
cldsp_add_flowgraph_test(filters ${everywhere} intel)
cldsp_add_flowgraph_test(dynamic_range mapped direct rusticl oclgrind ${CLDSP_runtimes} intel)
cldsp_add_flowgraph_test(tuners ${everywhere} intel)
cldsp_add_flowgraph_test(fft ${everywhere} intel QUICK mapped intel)
cldsp_add_flowgraph_test(power_spectrum ${everywhere} intel)
cldsp_add_flowgraph_test(correlators ${everywhere} intel)
cldsp_add_flowgraph_test(channelizer ${everywhere} intel)
cldsp_add_flowgraph_test(xengine ${everywhere} intel)
cldsp_add_flowgraph_test(f_engine mapped rusticl oclgrind ${CLDSP_asan} ${CLDSP_runtimes} intel)
cldsp_add_flowgraph_test(beamformer mapped rusticl oclgrind ${CLDSP_asan} ${CLDSP_runtimes} intel)
cldsp_add_flowgraph_test(code_search mapped rusticl oclgrind ${CLDSP_asan} ${CLDSP_runtimes} intel)
cldsp_add_flowgraph_test(flowgraphs ${strategies} rusticl QUICK staged)
cldsp_add_flowgraph_test(merging ${everywhere} in_place intel ${CLDSP_tsan}
                         QUICK in_place direct ${CLDSP_asan})
cldsp_add_flowgraph_test(sharing ${strategies} in_place rusticl ${CLDSP_runtimes} QUICK direct)
cldsp_add_flowgraph_test(neighbours ${strategies} in_place rusticl intel QUICK staged)
cldsp_add_flowgraph_test(stock_graphs ${strategies} in_place rusticl intel QUICK staged)
cldsp_add_flowgraph_test(aligner)
cldsp_add_flowgraph_test(visibilities)
cldsp_add_flowgraph_test(observations mapped ${CLDSP_asan})
cldsp_add_flowgraph_test(array_examples)
cldsp_add_test(NAME pyuvdata QUICK none NEEDS micromamba
               COMMAND "${PROJECT_SOURCE_DIR}/scripts/with-runtime" "${PROJECT_BINARY_DIR}" pyuvdata
                       "${PYTHON_EXECUTABLE}" "${CMAKE_CURRENT_SOURCE_DIR}/qa_array_examples.py"
                       -k pyuvdata)
cldsp_add_flowgraph_test(file_source mapped ${CLDSP_asan} ${CLDSP_tsan})
cldsp_add_flowgraph_test(recordings mapped rusticl oclgrind ${CLDSP_asan} ${CLDSP_runtimes})
cldsp_add_flowgraph_test(containers mapped ${CLDSP_asan})
cldsp_add_flowgraph_test(survey)
cldsp_add_flowgraph_test(scan mapped direct rusticl intel ${CLDSP_asan} ${CLDSP_runtimes})
cldsp_add_flowgraph_test(scan_processes QUICK none)
cldsp_add_flowgraph_test(pipeline ${strategies} in_place rusticl intel ${CLDSP_asan} QUICK in_place)
cldsp_add_flowgraph_test(accelerate intel QUICK intel)
cldsp_add_flowgraph_test(placing)
cldsp_add_flowgraph_test(register_twin)
cldsp_add_flowgraph_test(run_command)
cldsp_add_flowgraph_test(takeover ${strategies} in_place ${CLDSP_asan} ${CLDSP_tsan}
                         QUICK staged ${CLDSP_asan} ${CLDSP_tsan})
cldsp_add_flowgraph_test(grc)
cldsp_add_flowgraph_test(examples)
execute_process(COMMAND "${PYTHON_EXECUTABLE}" -c "from gnuradio import qtgui"
                RESULT_VARIABLE no_qtgui ERROR_QUIET)
if(no_qtgui)
    message(STATUS "This GNU Radio has no Qt GUI, so the examples with displays are not tested")
else()
    cldsp_add_flowgraph_test(gui_examples)
    cldsp_add_flowgraph_test(stock_examples intel QUICK intel)
endif()

cldsp_add_flowgraph_test(machines mapped NEEDS layers)
cldsp_add_flowgraph_test(processes mapped rusticl)
cldsp_add_flowgraph_test(python_api)
cldsp_add_flowgraph_test(troubleshooting mapped NEEDS layers rusticl)
cldsp_add_flowgraph_test(faults ${strategies} ${CLDSP_asan} QUICK staged ${CLDSP_asan}
                         NEEDS layers)
cldsp_add_flowgraph_test(endurance ${strategies} ${CLDSP_asan} ${CLDSP_tsan}
                         QUICK mapped ${CLDSP_asan} ${CLDSP_tsan})
if(ENABLE_RUNTIMES)
    cldsp_add_test(NAME amd_compiler FLAVOURS amdgcn QUICK none NEEDS layers
                   COMMAND "${PYTHON_EXECUTABLE}" "${CMAKE_CURRENT_SOURCE_DIR}/qa_compilers.py" qa_clang)
    cldsp_add_test(NAME amd_compiler FLAVOURS renoir navi21 QUICK none NEEDS layers
                   COMMAND "${PYTHON_EXECUTABLE}" "${CMAKE_CURRENT_SOURCE_DIR}/qa_compilers.py"
                           qa_radeonsi)
endif()
if(ENABLE_APPS)
    cldsp_add_flowgraph_test(bench)
    cldsp_add_flowgraph_test(on_gpu mapped QUICK none)
    cldsp_add_flowgraph_test(programs)
    cldsp_add_flowgraph_test(manual mapped NEEDS layers)
endif()

if(ENABLE_CLENABLED)
    cldsp_add_flowgraph_test(clenabled mapped direct ${CLDSP_asan})
    cldsp_add_flowgraph_test(clenabled_corrections mapped direct)
    cldsp_add_flowgraph_test(clenabled_grc)
endif()
