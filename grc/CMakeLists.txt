# SPDX-License-Identifier: GPL-3.0-or-later
# The definitions are written to grc/ in the build tree, which GRC_BLOCKS_PATH can name.
set(folder "${CMAKE_CURRENT_BINARY_DIR}")

cldsp_from_table(cldsp.stamp -m table grc "${folder}/cldsp")
add_custom_target(cldsp-grc ALL DEPENDS cldsp.stamp)
install(DIRECTORY "${folder}/cldsp/" DESTINATION "${CLDSP_GRC_DIR}")

if(ENABLE_CLENABLED)
    cldsp_from_table(clenabled.stamp "${CMAKE_CURRENT_SOURCE_DIR}/clenabled_generate.py"
                     "${folder}/clenabled" DEPENDS clenabled_generate.py clenabled_table.py)
    add_custom_target(clenabled-grc ALL DEPENDS clenabled.stamp)
    install(DIRECTORY "${folder}/clenabled/" DESTINATION "${CLDSP_GRC_DIR}")
endif()
