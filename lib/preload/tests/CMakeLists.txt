# SPDX-License-Identifier: GPL-3.0-or-later
add_library(stock-scenes OBJECT stock_program.cc)
target_compile_options(stock-scenes PRIVATE -O0)
target_link_libraries(stock-scenes PUBLIC ${stock_libraries})
add_library(one-call OBJECT one_call.cc)
target_link_libraries(one-call PRIVATE gnuradio-cldsp)

add_executable(stock-program)
target_link_libraries(stock-program PRIVATE stock-scenes)
add_executable(linked-program)
target_link_libraries(linked-program PRIVATE stock-scenes one-call ${stock_libraries} ${target})
# As a makefile might link it, with one of GNU Radio's libraries first
add_executable(mislinked-program)
target_link_options(mislinked-program PRIVATE
    LINKER:--no-as-needed $<TARGET_FILE:gnuradio::gnuradio-blocks>)
target_link_libraries(mislinked-program PRIVATE stock-scenes one-call ${target})

add_library(older-runtime SHARED older_runtime.cc)
set_target_properties(older-runtime PROPERTIES OUTPUT_NAME gnuradio-runtime SOVERSION 3.8)
file(CONFIGURE OUTPUT nothing.cc CONTENT "")
add_executable(older-program "${CMAKE_CURRENT_BINARY_DIR}/nothing.cc")
target_link_libraries(older-program PRIVATE older-runtime)

set_target_properties(stock-program linked-program mislinked-program older-program PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")

# Where GNU Radio's runtime calls its own flatten() directly, no compiled program is accelerated.
get_target_property(runtime gnuradio::gnuradio-runtime LOCATION)
execute_process(COMMAND "${CMAKE_OBJDUMP}" --dynamic-reloc "${runtime}" OUTPUT_VARIABLE relocations)
if(relocations AND NOT relocations MATCHES "hier_block27flattenEv")
    set(CLDSP_LACKS_interposing "GNU Radio is linked with -Bsymbolic")
endif()

set(here "${CMAKE_CURRENT_SOURCE_DIR}")
cldsp_add_test(NAME compiled FLAVOURS mapped staged in_place NEEDS interposing
               COMMAND "${PYTHON_EXECUTABLE}" "${here}/qa_compiled.py" "${CMAKE_CURRENT_BINARY_DIR}")
cldsp_add_test(NAME gqrx FLAVOURS in_place QUICK none NEEDS interposing
               COMMAND "${PYTHON_EXECUTABLE}" "${here}/qa_gqrx.py")

set(preloaded env "LD_PRELOAD=$<TARGET_FILE:${target}>" "${PYTHON_EXECUTABLE}")
cldsp_add_test(NAME stand_ins FLAVOURS staged QUICK none NEEDS interposing
               COMMAND ${preloaded} "${here}/qa_stand_ins.py")
cldsp_add_test(NAME preloaded_graphs FLAVOURS staged QUICK none NEEDS interposing
               COMMAND ${preloaded} "${PROJECT_SOURCE_DIR}/python/tests/qa_stock_graphs.py")
