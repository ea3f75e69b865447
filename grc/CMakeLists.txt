# SPDX-License-Identifier: GPL-3.0-or-later
install(DIRECTORY ./ DESTINATION "${CLDSP_GRC_DIR}" FILES_MATCHING PATTERN "*.block.yml")

if(ENABLE_CLENABLED)
    set(generated "${CMAKE_CURRENT_BINARY_DIR}/clenabled")
    add_custom_command(
        OUTPUT clenabled.stamp
        COMMAND ${CMAKE_COMMAND} -E rm -rf "${generated}"
        COMMAND "${PYTHON_EXECUTABLE}" -B "${CMAKE_CURRENT_SOURCE_DIR}/clenabled_generate.py"
                "${generated}"
        COMMAND ${CMAKE_COMMAND} -E touch clenabled.stamp
        DEPENDS clenabled_generate.py clenabled_table.py
        VERBATIM)
    add_custom_target(clenabled-grc ALL DEPENDS clenabled.stamp)
    install(DIRECTORY "${generated}/" DESTINATION "${CLDSP_GRC_DIR}")
endif()
