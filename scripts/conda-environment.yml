# SPDX-License-Identifier: GPL-3.0-or-later
# What `./bootstrap conda` builds against.
channels:
  - conda-forge
dependencies:
  - gnuradio-core=3.10.12
  - gnuradio-grc
  - gnuradio-zeromq
  # The compiler that built GNU Radio, and a pybind11 that shares types with its own.
  - gxx_linux-64=14
  - pybind11
  - pybind11-abi
  - cmake
  - ninja
  - pkg-config
  - libboost-devel
  - nlohmann_json
  - libunistring
  - libarchive
  - libsndfile
  - zlib
  - help2man
  - cppunit
  - mypy
  - matplotlib-base
  - pillow
  - distributed
  - clhpp
  - opencl-headers
  - ocl-icd
  # Shows the system's OpenCL drivers to conda's loader.
  - ocl-icd-system
