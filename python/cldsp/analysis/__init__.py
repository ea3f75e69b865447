# SPDX-License-Identifier: GPL-3.0-or-later
"""What cldsp-survey and cldsp-scan share."""
