# SPDX-License-Identifier: GPL-3.0-or-later
"""cldsp-survey: the spectrum and waterfall of a recording, and its delay against a second one."""
