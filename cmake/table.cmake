# SPDX-License-Identifier: GPL-3.0-or-later

# Makes `output` by running Python on the table of blocks. Further arguments are Python's.
function(cldsp_from_table output)
    cmake_parse_arguments(step "" "" "DEPENDS" ${ARGN})
    file(GLOB rows CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/table/*.py")
    add_custom_command(
        OUTPUT "${output}"
        COMMAND ${CMAKE_COMMAND} -E env "PYTHONPATH=${PROJECT_SOURCE_DIR}"
                "${CLDSP_PYTHON}" -B ${step_UNPARSED_ARGUMENTS}
        COMMAND ${CMAKE_COMMAND} -E touch "${output}"
        DEPENDS ${rows} ${step_DEPENDS}
        VERBATIM)
endfunction()
