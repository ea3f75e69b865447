# SPDX-License-Identifier: GPL-3.0-or-later
"""The survey's one exception."""


class SurveyError(Exception):
    """A fault in the files or options, in words that the user can act on."""
