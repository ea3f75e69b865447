# SPDX-License-Identifier: GPL-3.0-or-later
"""cldsp-scan: finds every transmission in many recordings, and cuts each one out."""
