# SPDX-License-Identifier: GPL-3.0-or-later
install(DIRECTORY ./ DESTINATION "${CLDSP_GRC_DIR}" FILES_MATCHING PATTERN "*.block.yml")
