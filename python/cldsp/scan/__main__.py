# SPDX-License-Identifier: GPL-3.0-or-later
"""Lets `python3 -m gnuradio.cldsp.scan` run the program."""

import sys

from .command import main

sys.exit(main())
