# SPDX-License-Identifier: GPL-3.0-or-later
"""python3 -m gnuradio.cldsp.swapping is cldsp-run."""

from gnuradio.cldsp.swapping.command import main

main()
