# SPDX-License-Identifier: GPL-3.0-or-later
# The flavours `asan` (AddressSanitizer with UBSan) and `tsan`. Each preloads an instrumented copy
# of the library, which has the real one's name and so takes its place under the ordinary Python
# module and programs. Nothing else is compiled again. Include this where the library is defined.

function(cldsp_add_sanitized_library flavour sanitizers)
    set(target gnuradio-cldsp-${flavour})
    add_library(${target} SHARED)
    foreach(original cldsp-core gnuradio-cldsp)
        get_target_property(sources ${original} SOURCES)
        target_sources(${target} PRIVATE ${sources})
        target_include_directories(${target} PRIVATE
            $<TARGET_PROPERTY:${original},INCLUDE_DIRECTORIES>)
        target_compile_definitions(${target} PRIVATE
            $<TARGET_PROPERTY:${original},COMPILE_DEFINITIONS>)
    endforeach()
    add_dependencies(${target} gnuradio-cldsp) # The two generate sources.
    get_target_property(libraries gnuradio-cldsp LINK_LIBRARIES)
    list(FILTER libraries EXCLUDE REGEX cldsp-core)
    target_link_libraries(${target} PRIVATE ${libraries} $<TARGET_PROPERTY:cldsp-core,LINK_LIBRARIES>)
    target_compile_options(${target} PRIVATE
        -O0 -g1 -w -fsanitize=${sanitizers} -fno-sanitize-recover=all)
    target_link_options(${target} PRIVATE -fsanitize=${sanitizers})

    get_target_property(soversion gnuradio-cldsp SOVERSION)
    set_target_properties(${target} PROPERTIES
        OUTPUT_NAME gnuradio-cldsp SOVERSION ${soversion} LIBRARY_OUTPUT_DIRECTORY ${flavour}
        EXPORT_COMPILE_COMMANDS OFF UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
endfunction()

cldsp_add_sanitized_library(asan address,undefined)
cldsp_add_sanitized_library(tsan thread)
