# SPDX-License-Identifier: GPL-3.0-or-later
include(CMakeFindDependencyMacro)
find_dependency(Gnuradio 3.10 COMPONENTS analog blocks digital fft filter)
include("${CMAKE_CURRENT_LIST_DIR}/gnuradio-cldspTargets.cmake")
