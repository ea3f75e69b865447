# SPDX-License-Identifier: GPL-3.0-or-later
# For rattler-build. `./bootstrap conda-package` runs it, on a copy of the tree without its builds.
package:
  name: gr-cldsp
  version: 0.3.0

source:
  path: ..

build:
  number: 0
  script:
    env:
      # conda-forge has no VkFFT, which is only headers.
      VKFFT_INCLUDE_DIR: ${{ env.get("VKFFT_INCLUDE_DIR", default="/usr/include") }}
    content: |
      grep -F "project(gr-cldsp VERSION $PKG_VERSION " CMakeLists.txt
      mkdir vkfft
      cp -r "$VKFFT_INCLUDE_DIR"/vkFFT* vkfft
      cmake -S . -B build -G Ninja $CMAKE_ARGS -DCMAKE_INSTALL_PREFIX="$PREFIX" \
          -DPYTHON_EXECUTABLE="$PYTHON" -DGR_PYTHON_DIR="$SP_DIR" \
          -DVKFFT_INCLUDE_DIR="$PWD/vkfft" -DENABLE_TESTING=OFF
      cmake --build build --parallel "$CPU_COUNT"
      cmake --install build

requirements:
  build:
    # The compiler that built GNU Radio
    - gxx_linux-64 14.*
    - cmake
    - help2man
    - ninja
    - pkg-config
  host:
    - clhpp
    - cppunit
    - gnuradio-core 3.10.12.*
    - libarchive
    - libboost-devel
    - libsndfile
    - libunistring
    - matplotlib-base
    - mypy
    - nlohmann_json
    - ocl-icd
    - opencl-headers
    - pillow
    - pybind11
    - pybind11-abi
    - python
    - pyyaml
    - zlib
  run:
    - distributed
    - gnuradio-core 3.10.12.*
    - matplotlib-base
    - numpy
    # Shows the system's OpenCL drivers to conda's loader.
    - ocl-icd-system
    - pillow
    - python

tests:
  - script:
      # It fails unless it finds what it planted in its scene.
      - cldsp-survey --no-plot
      - cldsp-run --help
      - cldsp-scan --help

about:
  summary: GNU Radio blocks that run on OpenCL devices
  license: GPL-3.0-or-later
  license_file: LICENSE
