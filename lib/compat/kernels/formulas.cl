// SPDX-License-Identifier: GPL-3.0-or-later
// Functions for operations.cl that only gr-clenabled's blocks have.

#define zero(a, b) 0

// k holds the factor and the term.
INLINE float unfloored_log10(float x, float2 k) { return k.x * log10(x) + k.y; }

// A function of two inputs is not passed the constant, so this takes the kernel's own.
#define level_gap(a, b) fabs(unfloored_log10((a) / (b), k))
