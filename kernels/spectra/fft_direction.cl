// SPDX-License-Identifier: GPL-3.0-or-later
// Only forward transforms are ever run: exchanging the real and imaginary parts before and after
// one gives the inverse.

#define ENTER(value) (INVERSE ? (value).yx : (value))
#define LEAVE(value) (INVERSE || ROUND_TRIP ? (value).yx : (value))
