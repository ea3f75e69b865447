# SPDX-License-Identifier: GPL-3.0-or-later
# The reference pages of the C++ headers.

find_package(Doxygen REQUIRED)

set(DOXYGEN_PROJECT_BRIEF "GNU Radio blocks that run on OpenCL devices")
set(DOXYGEN_HTML_OUTPUT reference)
set(DOXYGEN_EXTRACT_ALL YES)
set(DOXYGEN_HAVE_DOT NO)
set(DOXYGEN_QUIET YES)
set(DOXYGEN_WARN_AS_ERROR YES)
set(DOXYGEN_WARN_IF_INCOMPLETE_DOC NO) # The main page describes the arguments that all blocks share.
set(DOXYGEN_STRIP_FROM_PATH "${PROJECT_SOURCE_DIR}/include")
set(DOXYGEN_STRIP_FROM_INC_PATH "${PROJECT_SOURCE_DIR}/include")
set(DOXYGEN_MACRO_EXPANSION YES)
set(DOXYGEN_PREDEFINED CLDSP_API=)
set(DOXYGEN_EXCLUDE_PATTERNS */api.h)

file(GLOB_RECURSE headers CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/include/*.h")
doxygen_add_docs(reference ${headers} "${CMAKE_CURRENT_LIST_DIR}/reference.dox" ALL USE_STAMP_FILE)
install(DIRECTORY "${PROJECT_BINARY_DIR}/reference" TYPE DOC)
