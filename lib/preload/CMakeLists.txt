# SPDX-License-Identifier: GPL-3.0-or-later
# The library that cldsp-run preloads, and that a program links for accelerate(). It defines
# functions of GNU Radio, and so must never be part of the library of blocks.
set(target gnuradio-cldsp-accelerate)
set(modules analog blocks digital fft filter)

get_target_property(stock_folders gnuradio::gnuradio-runtime INTERFACE_INCLUDE_DIRECTORIES)
find_path(GNURADIO_HEADERS gnuradio/top_block.h HINTS ${stock_folders} REQUIRED)
string(REPLACE ";" "," module_words "${modules}")
cldsp_from_table(table_stand_ins.cc -m table stand-ins table_stand_ins.cc
                 --headers "${GNURADIO_HEADERS}/gnuradio" --modules ${module_words}
                 DEPENDS "${GNURADIO_HEADERS}/gnuradio/top_block.h")

file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_library(${target} SHARED ${sources} table_stand_ins.cc)
# It is thousands of small templates, of which none handles samples.
set_source_files_properties(table_stand_ins.cc PROPERTIES
    COMPILE_OPTIONS "-O0;-g0;-U_FORTIFY_SOURCE;-Wno-deprecated-declarations"
    SKIP_UNITY_BUILD_INCLUSION ON)

list(TRANSFORM modules PREPEND gnuradio::gnuradio- OUTPUT_VARIABLE stock_libraries)
string(REPLACE ";" "\",\"" quoted_modules "\"${modules}\"")
target_include_directories(${target} PRIVATE ..)
target_compile_definitions(${target} PRIVATE CLDSP_PRELOAD_NAME="lib${target}"
                                             CLDSP_STOCK_MODULES=${quoted_modules})
target_link_libraries(${target}
    PUBLIC gnuradio-cldsp
    PRIVATE ${stock_libraries} $<BUILD_INTERFACE:nlohmann_json::nlohmann_json> ${CMAKE_DL_LIBS})
# Each of GNU Radio's libraries must follow this one in the search, used by name or not. The address
# of a stand-in must be its own, since that tells its symbol.
target_link_options(${target} PRIVATE
    LINKER:--no-as-needed LINKER:-Bsymbolic-functions
    "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
# In a program it comes first, however the program lists its libraries.
target_link_options(${target} INTERFACE
    LINKER:--push-state,--no-as-needed "$<TARGET_FILE:$<TARGET_NAME:${target}>>" LINKER:--pop-state)
get_target_property(soversion gnuradio-cldsp SOVERSION)
set_target_properties(${target} PROPERTIES
    VERSION ${PROJECT_VERSION} SOVERSION ${soversion} LIBRARY_OUTPUT_DIRECTORY ..
    LINK_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
if(ENABLE_RPATH)
    set_target_properties(${target} PROPERTIES INSTALL_RPATH "$ORIGIN")
endif()
install(TARGETS ${target} EXPORT cldsp)

if(ENABLE_TESTING AND ENABLE_PYTHON)
    add_subdirectory(tests)
endif()
