# SPDX-License-Identifier: GPL-3.0-or-later
# Helpers that register each test under the drivers and transfer strategies that it should see.

# CLDSP_LACKS_<tool> says why the tests that need a tool, or have it as their flavour, are skipped.
find_program(OCLGRIND oclgrind)
if(NOT OCLGRIND)
    set(CLDSP_LACKS_oclgrind "the system has no Oclgrind")
endif()
find_program(MICROMAMBA micromamba)
if(NOT MICROMAMBA)
    set(CLDSP_LACKS_micromamba "the system has no micromamba")
endif()
if(NOT EXISTS /etc/OpenCL/vendors/rusticl.icd)
    set(CLDSP_LACKS_rusticl "the system has no rusticl")
endif()
file(STRINGS ${OpenCL_LIBRARY} knows_layers REGEX OPENCL_LAYERS LIMIT_COUNT 1)
if(knows_layers)
    # Under these variables, any finding of the checking layer fails the process.
    set(CLDSP_CHECKED "OPENCL_LAYERS=$<TARGET_FILE:cldsp-checker>" CLDSP_CHECKER_ON_FINDING=fail)
else()
    set(CLDSP_LACKS_layers "the OpenCL loader is too old for layers")
    set(CLDSP_LACKS_intel ${CLDSP_LACKS_layers})
endif()

# Some tests make PoCL pose as a GPU and provoke Intel's crash, so they must never see a real GPU.
if(EXISTS /etc/OpenCL/vendors/pocl.icd)
    set(CLDSP_POCL_ALONE OCL_ICD_VENDORS=/etc/OpenCL/vendors/pocl.icd)
else()
    set(CLDSP_LACKS_layers "the system has no pocl.icd, to keep other drivers out")
    set(CLDSP_LACKS_intel ${CLDSP_LACKS_layers})
endif()
set(CLDSP_ON_POCL "CLDSP_DEVICE=portable computing" ${CLDSP_POCL_ALONE})

# A flavour is a name and the variables that set it up. `direct` runs the kernels meant for GPUs,
# and `intel` the layouts for Intel's, both on PoCL.
set(CLDSP_FLAVOUR_mapped ${CLDSP_ON_POCL} CLDSP_TRANSFER=mapped ${CLDSP_CHECKED})
set(CLDSP_FLAVOUR_staged ${CLDSP_ON_POCL} CLDSP_TRANSFER=staged ${CLDSP_CHECKED})
set(CLDSP_FLAVOUR_direct ${CLDSP_ON_POCL} CLDSP_TRANSFER=direct CLDSP_KERNELS=gpu
                         ${CLDSP_CHECKED} CLDSP_CHECKER_IGNORE=neo)
set(CLDSP_FLAVOUR_in_place ${CLDSP_ON_POCL} CLDSP_TRANSFER=in_place
                           ${CLDSP_CHECKED} CLDSP_CHECKER_IGNORE=neo)
set(CLDSP_FLAVOUR_intel CLDSP_DEVICE=gpu ${CLDSP_POCL_ALONE}
                        ${CLDSP_CHECKED} CLDSP_CHECKER_POSE=intel CLDSP_TEST_SIZE=medium)
set(CLDSP_FLAVOUR_rusticl CLDSP_DEVICE=rusticl RUSTICL_ENABLE=llvmpipe CLDSP_TEST_SIZE=medium)
set(CLDSP_FLAVOUR_oclgrind CLDSP_DEVICE=oclgrind CLDSP_KERNELS=gpu CLDSP_TEST_SIZE=small)

# These flavours run inside a script that fetches their driver.
set(CLDSP_WITHIN_neo20 ${PROJECT_SOURCE_DIR}/scripts/with-neo ${PROJECT_BINARY_DIR} 20.44)
set(CLDSP_WITHIN_neo22 ${PROJECT_SOURCE_DIR}/scripts/with-neo ${PROJECT_BINARY_DIR} 22.43)
set(CLDSP_FLAVOUR_neo20 ${CLDSP_CHECKED})
set(CLDSP_FLAVOUR_neo22 ${CLDSP_CHECKED})
if(ENABLE_RUNTIMES)
    set(CLDSP_runtimes intel_cpu pocl6)
    foreach(flavour IN LISTS CLDSP_runtimes)
        set(CLDSP_WITHIN_${flavour}
            ${PROJECT_SOURCE_DIR}/scripts/with-runtime ${PROJECT_BINARY_DIR} ${flavour})
        set(CLDSP_FLAVOUR_${flavour} CLDSP_DEVICE=cpu CLDSP_TEST_SIZE=medium)
    endforeach()
    set(CLDSP_FLAVOUR_amdgcn CLDSP_DEVICE=gpu ${CLDSP_POCL_ALONE} ${CLDSP_CHECKED}
                             CLDSP_CHECKER_POSE=amd)
    # Mesa compiles with ACO for the first, an integrated GPU, and with LLVM for the second.
    foreach(chip renoir navi21)
        set(CLDSP_WITHIN_${chip}
            ${PROJECT_SOURCE_DIR}/scripts/with-radeonsi ${PROJECT_BINARY_DIR} ${chip})
        set(CLDSP_FLAVOUR_${chip} ${CLDSP_CHECKED} CLDSP_CHECKER_ECHO=1)
    endforeach()
endif()

# These two preload a copy of the library from sanitizers.cmake. The driver, GNU Radio and Python
# are not instrumented. The checking layer's own lock would hide races, so `tsan` runs without it.
# Only PoCL is loaded: on AMD processors Mesa leaks from a module that it unloads, and so has no name.
# Up to GCC 13 the runtimes take a library's thread-local block for an old glibc's if it happens to
# lie 16 bytes into a page, and the leak check then crashes. Unintercepted, it is a plain allocation.
if(ENABLE_SANITIZERS)
    foreach(flavour asan tsan)
        execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=lib${flavour}.so
                        OUTPUT_VARIABLE runtime OUTPUT_STRIP_TRAILING_WHITESPACE)
        set(CLDSP_FLAVOUR_${flavour} ${CLDSP_ON_POCL} CLDSP_TRANSFER=staged
            "LD_PRELOAD=${runtime}:$<TARGET_FILE:gnuradio-cldsp-${flavour}>")
        set(CLDSP_${flavour} ${flavour})
    endforeach()
    list(APPEND CLDSP_FLAVOUR_asan ${CLDSP_CHECKED} CLDSP_TEST_SIZE=medium
         ASAN_OPTIONS=intercept_tls_get_addr=0 UBSAN_OPTIONS=print_stacktrace=1
         "LSAN_OPTIONS=malloc_context_size=2:print_suppressions=0:suppressions=${CMAKE_CURRENT_LIST_DIR}/leaks.supp")
    list(APPEND CLDSP_FLAVOUR_tsan
         TSAN_OPTIONS=intercept_tls_get_addr=0:ignore_noninstrumented_modules=1)
endif()

function(cldsp_add_flavoured_test name flavour label)
    foreach(tool IN LISTS flavour test_NEEDS)
        string(APPEND lack "${CLDSP_LACKS_${tool}}")
    endforeach()
    if(lack)
        add_test(NAME ${name} COMMAND sh -c "echo Skipped: ${lack} && exit 77")
    elseif(flavour STREQUAL oclgrind)
        add_test(NAME ${name} COMMAND ${OCLGRIND} --data-races ${ARGN})
        # Oclgrind reports faults in words and leaves the exit status alone.
        set_tests_properties(${name} PROPERTIES FAIL_REGULAR_EXPRESSION
            "data race;Invalid (read|write);divergence detected;Unaligned;OCLGRIND FATAL")
    else()
        add_test(NAME ${name} COMMAND ${CLDSP_WITHIN_${flavour}} ${ARGN})
    endif()
    set(environment
        ${CLDSP_FLAVOUR_${flavour}}
        "PYTHONPATH=${PROJECT_BINARY_DIR}/site:${PROJECT_SOURCE_DIR}/python/tests:${PROJECT_SOURCE_DIR}"
        "PATH=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}:$ENV{PATH}"
        PYTHONDONTWRITEBYTECODE=1
        CLDSP_PATIENCE=100000
        CLDSP_SHARE_CONTEXT=0)
    if(name MATCHES "[.]quick$" AND NOT flavour STREQUAL oclgrind)
        list(APPEND environment CLDSP_TEST_SIZE=quick)
    endif()
    set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}" LABELS ${label}
                                            TIMEOUT 2400 SKIP_RETURN_CODE 77)
endfunction()

# cldsp_add_test(NAME name [FLAVOURS flavour...] [QUICK flavour...] COMMAND command...) adds
# name.flavour for each of FLAVOURS, labelled with the flavour: the whole matrix. For each of QUICK
# it adds name.flavour.quick, labelled `quick`, which does less. Both are `mapped` by default, and
# QUICK may be `none`. NEEDS names tools that a system may lack.
function(cldsp_add_test)
    cmake_parse_arguments(test "" NAME "FLAVOURS;QUICK;NEEDS;COMMAND" ${ARGN})
    foreach(list test_FLAVOURS test_QUICK)
        if(NOT ${list})
            set(${list} mapped)
        endif()
    endforeach()
    list(REMOVE_ITEM test_QUICK none)
    foreach(flavour IN LISTS test_FLAVOURS)
        cldsp_add_flavoured_test(${test_NAME}.${flavour} ${flavour} ${flavour} ${test_COMMAND})
    endforeach()
    foreach(flavour IN LISTS test_QUICK)
        set(label quick)
        if(flavour MATCHES "san$")
            set(label ${flavour}) # ./bootstrap sanitize runs these.
        endif()
        cldsp_add_flavoured_test(${test_NAME}.${flavour}.quick ${flavour} ${label} ${test_COMMAND})
    endforeach()
endfunction()
