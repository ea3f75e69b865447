# SPDX-License-Identifier: GPL-3.0-or-later
# The `uninstall` target, and the advice that ends an install.

add_custom_target(uninstall
    COMMAND ${CMAKE_COMMAND} -DMANIFEST=${PROJECT_BINARY_DIR}/install_manifest.txt
            -P ${CMAKE_CURRENT_LIST_DIR}/uninstall.cmake
    VERBATIM)

if(ENABLE_PYTHON)
    # The prefix is read when installing, since `cmake --install --prefix` can change it.
    install(CODE "execute_process(
        COMMAND [[${PYTHON_EXECUTABLE}]] [[${CMAKE_CURRENT_LIST_DIR}/install_hints.py]]
                \"\${CMAKE_INSTALL_PREFIX}\" [[${CMAKE_INSTALL_BINDIR}]] [[${GR_PYTHON_DIR}]]
                [[${CLDSP_GRC_DIR}]])")
endif()
