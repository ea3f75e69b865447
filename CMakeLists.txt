# SPDX-License-Identifier: GPL-3.0-or-later
cmake_minimum_required(VERSION 3.18)
project(gr-cldsp VERSION 0.1.0 LANGUAGES CXX C)

option(ENABLE_PYTHON "Build the Python module and install the GRC blocks" ON)
option(ENABLE_APPS "Build the diagnostics and the benchmark" ON)
option(ENABLE_TESTING "Build the tests" ON)
option(ENABLE_RPATH "Let installed programs find the library by a relative path" ON)
set(CLDSP_OPENCL_TARGET 120 CACHE STRING "OpenCL version that the headers declare: 120, 200 or 300")

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
list(APPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/cmake")

include(GNUInstallDirs)
include(dependencies)

# Kernels do the heavy work, so more than -O1 would only make the build slower.
set(CMAKE_CXX_FLAGS_RELEASE "-O1 -DNDEBUG")
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -Wno-ignored-attributes)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
if(ENABLE_RPATH)
    file(RELATIVE_PATH to_libraries "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")
    set(CMAKE_INSTALL_RPATH "$ORIGIN/${to_libraries}")
endif()

if(ENABLE_TESTING)
    enable_testing()
    include(testing)
endif()

add_subdirectory(lib)
if(ENABLE_PYTHON)
    add_subdirectory(python)
endif()
