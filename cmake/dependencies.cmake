# SPDX-License-Identifier: GPL-3.0-or-later
# Finds everything that the build needs.

# GNU Radio's Python is often not the first on the path, which may be pyenv's or conda's.
function(imports_gnuradio result candidate)
    execute_process(COMMAND "${candidate}" -c "import gnuradio.gr" RESULT_VARIABLE status
                    OUTPUT_QUIET ERROR_QUIET)
    if(status EQUAL 0)
        set(${result} TRUE PARENT_SCOPE)
    else()
        set(${result} FALSE PARENT_SCOPE)
    endif()
endfunction()

# Modules see each other's classes only if their pybind11s agree, which minor versions may not.
function(compare_pybind11)
    find_program(GNURADIO_CONFIG_INFO gnuradio-config-info)
    execute_process(COMMAND "${GNURADIO_CONFIG_INFO}" --pybind OUTPUT_VARIABLE theirs
                    OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
    string(REGEX MATCH "^[0-9]+\\.[0-9]+" series "${theirs}")
    if(series AND NOT series VERSION_EQUAL "${pybind11_VERSION_MAJOR}.${pybind11_VERSION_MINOR}")
        message(WARNING "GNU Radio was built with pybind11 ${theirs}, but ${pybind11_VERSION} was "
                        "found, so the module may not import. Name another with -Dpybind11_DIR=.")
    endif()
endfunction()

# Some builds of GNU Radio, such as conda-forge's, blank the compiler's part of the tag under which
# pybind11 shares classes. Their macro for modules does the same, and so must we.
function(copy_pybind11_tag)
    file(STRINGS "${Gnuradio_DIR}/GrPybind.cmake" lines REGEX PYBIND11_)
    string(REGEX MATCHALL "PYBIND11_[A-Z_]+=\"[^\"]*\"" definitions "${lines}")
    list(REMOVE_DUPLICATES definitions)
    set_property(TARGET pybind11::module APPEND PROPERTY INTERFACE_COMPILE_DEFINITIONS ${definitions})
endfunction()

if(ENABLE_PYTHON AND NOT PYTHON_EXECUTABLE)
    string(REPLACE ":" ";" folders "$ENV{PATH}:/usr/bin")
    foreach(folder IN LISTS folders)
        if(EXISTS "${folder}/python3")
            imports_gnuradio(suitable "${folder}/python3")
            if(suitable)
                set(PYTHON_EXECUTABLE "${folder}/python3" CACHE FILEPATH "GNU Radio's Python")
                break()
            endif()
        endif()
    endforeach()
    if(NOT PYTHON_EXECUTABLE)
        message(FATAL_ERROR "No python3 on the path can import gnuradio. Install GNU Radio, "
                            "name its Python with -DPYTHON_EXECUTABLE=, or pass -DENABLE_PYTHON=OFF.")
    endif()
endif()

# What follows from the table of blocks is written by GNU Radio's Python, or else by any.
set(CLDSP_PYTHON python3)
if(PYTHON_EXECUTABLE)
    set(CLDSP_PYTHON "${PYTHON_EXECUTABLE}")
endif()

find_package(Gnuradio 3.10 REQUIRED COMPONENTS analog blocks digital fft filter)
if(NOT Gnuradio_VERSION MATCHES "^3\\.10\\.")
    message(FATAL_ERROR "This is GNU Radio ${Gnuradio_VERSION}, and gr-cldsp has been tried only with "
                        "3.10. lib/scheduler depends on the internals of GNU Radio's scheduler.")
endif()
find_package(OpenCL 1.2 REQUIRED)
find_package(Threads REQUIRED)
find_package(nlohmann_json REQUIRED)
find_path(UNISTRING_INCLUDE_DIR uniconv.h REQUIRED)
find_library(UNISTRING_LIBRARY unistring REQUIRED)
find_package(LibArchive REQUIRED)
find_package(ZLIB REQUIRED)
find_path(SNDFILE_INCLUDE_DIR sndfile.h REQUIRED)
find_library(SNDFILE_LIBRARY sndfile REQUIRED)
find_path(VKFFT_INCLUDE_DIR vkFFT.h PATH_SUFFIXES vkFFT VkFFT REQUIRED)
find_path(CLHPP_INCLUDE_DIR NAMES CL/opencl.hpp CL/cl2.hpp REQUIRED)
if(ENABLE_PYTHON)
    find_package(pybind11 REQUIRED)
    compare_pybind11()
    copy_pybind11_tag()
endif()
if(ENABLE_APPS)
    find_package(Boost REQUIRED COMPONENTS program_options)
endif()
