# SPDX-License-Identifier: GPL-3.0-or-later
"""The body of cldsp-run, which loads the library of stand-ins first."""

from gnuradio.cldsp.swapping.command import main

main()
