# SPDX-License-Identifier: GPL-3.0-or-later
# Only Clang builds this, in a tree of its own: see `./bootstrap fuzz`. The linter reads it in any.
set(lib ${PROJECT_SOURCE_DIR}/lib)
file(GLOB parsers CONFIGURE_DEPENDS ${lib}/files/*.cc)
list(FILTER parsers EXCLUDE REGEX "/(output_file|sidecar|visibility_writer)[.]cc$")
add_executable(cldsp-fuzz EXCLUDE_FROM_ALL recordings.cc ${parsers} ${lib}/opencl/thread_pool.cc
               ${lib}/opencl/text.cc ${lib}/ops/numbers.cc
               ${lib}/ops/recordings/packing.cc)
set_source_files_properties(recordings.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_include_directories(cldsp-fuzz PRIVATE ${lib} ${PROJECT_SOURCE_DIR}/include)
target_include_directories(cldsp-fuzz SYSTEM PRIVATE ${SNDFILE_INCLUDE_DIR} ${UNISTRING_INCLUDE_DIR}
    $<TARGET_PROPERTY:gnuradio::gnuradio-runtime,INTERFACE_INCLUDE_DIRECTORIES>)
target_link_libraries(cldsp-fuzz PRIVATE nlohmann_json::nlohmann_json LibArchive::LibArchive
                      ZLIB::ZLIB Threads::Threads ${SNDFILE_LIBRARY} ${UNISTRING_LIBRARY})
set(sanitizers -fsanitize=fuzzer,address,undefined,float-cast-overflow -fno-sanitize-recover=all)
target_compile_options(cldsp-fuzz PRIVATE -O1 -g1 -D_GLIBCXX_ASSERTIONS ${sanitizers})
target_link_options(cldsp-fuzz PRIVATE ${sanitizers})
