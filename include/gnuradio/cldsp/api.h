// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/attributes.h>

// Exceptions and blocks cross library boundaries, so their type information is always visible.
#define CLDSP_API __GR_ATTR_EXPORT
