# SPDX-License-Identifier: GPL-3.0-or-later
# cldsp_add_flowgraph_test(name [flavour...]) registers qa_<name>.py.
function(cldsp_add_flowgraph_test name)
    cldsp_add_test(NAME ${name} FLAVOURS ${ARGN}
                   COMMAND "${PYTHON_EXECUTABLE}" "${CMAKE_CURRENT_SOURCE_DIR}/qa_${name}.py")
endfunction()

set(strategies mapped staged direct)
set(everywhere ${strategies} rusticl oclgrind ${CLDSP_asan})

cldsp_add_flowgraph_test(elementwise ${everywhere})
cldsp_add_flowgraph_test(filters ${everywhere})
cldsp_add_flowgraph_test(tuners ${everywhere})
cldsp_add_flowgraph_test(fft ${everywhere})
cldsp_add_flowgraph_test(power_spectrum ${everywhere})
cldsp_add_flowgraph_test(correlators ${everywhere})
cldsp_add_flowgraph_test(channelizer ${everywhere})
cldsp_add_flowgraph_test(xengine ${everywhere})
cldsp_add_flowgraph_test(flowgraphs ${strategies} rusticl)
cldsp_add_flowgraph_test(sharing ${strategies} rusticl)
cldsp_add_flowgraph_test(survey)
cldsp_add_flowgraph_test(grc)
cldsp_add_flowgraph_test(examples)

cldsp_add_flowgraph_test(machines)
cldsp_add_flowgraph_test(python_api)
cldsp_add_flowgraph_test(troubleshooting)
cldsp_add_flowgraph_test(faults ${strategies} ${CLDSP_asan})
cldsp_add_flowgraph_test(endurance ${strategies} ${CLDSP_asan} ${CLDSP_tsan})
if(ENABLE_APPS)
    cldsp_add_flowgraph_test(bench)
endif()
