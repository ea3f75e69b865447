// SPDX-License-Identifier: GPL-3.0-or-later
// Flags interference by its spectral kurtosis (Nita and Gary, 2010), which is 1 for noise, within
// 2 / sqrt(spectra), and 0 for a carrier. The inputs are sums of so many powers, and of their
// squares. Channels that `known` lists as bad are flagged in any case.
kernel void kurtosis(global const float* powers, global const float* squares,
                     global float* estimate, global float* flags, global const uchar* known,
                     uint channels, float spectra, float sigmas)
{
    const size_t i = get_global_id(0);
    const float spread = spectra * squares[i] / (powers[i] * powers[i]) - 1;
    estimate[i] = (spectra + 1) / (spectra - 1) * spread;
    flags[i] = known[i % channels] || !(fabs(estimate[i] - 1) <= sigmas * 2 / sqrt(spectra));
}
