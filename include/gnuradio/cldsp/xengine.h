// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/block.h>

namespace gr::cldsp {

/*!
 * \brief Correlates every pair of 1 to 512 antennas in every frequency channel.
 *
 * An input item is one spectrum of `num_channels` samples, unscaled, in `sample_format`:
 *
 * - "cf32": complex floats. The ports are X of every antenna, then Y of every antenna.
 * - "ci8": a signed byte for the real part and one for the imaginary. Ports as for "cf32".
 * - "ci4": one port for each antenna. A channel has a byte for X and, with two polarisations, one
 *   for Y. The high nibble is the real part, both in two's complement.
 *
 * Each `integration` items give `num_channels` output vectors, one for each channel, of
 *
 *     V[a][b][p][q] = sum over time of x[a][p] conj(x[b][q])
 *
 * for the baselines (0,0), (1,0), (1,1), (2,0) ..., or with `full_matrix` for all a and b. Integer
 * formats are summed exactly and rounded to float once. The first vector of each result has the tag
 * "first_sample", the uint64 index of its first input item, and the tags that input 0 had during
 * the integration. An unfinished last integration gives no result.
 */
class CLDSP_API xengine : public block
{
public:
    using sptr = std::shared_ptr<xengine>;

    static sptr make(int num_antennas, int num_polarizations, int num_channels, int integration,
                     const std::string& sample_format = "cf32", bool full_matrix = false,
                     const std::string& device = "", int max_batch = 0);

    //! The number of spectra that are summed in each result.
    virtual int integration() const = 0;

    //! Whether NVIDIA's tensor cores do the work. They are used if they match the portable kernel
    //! in a trial.
    virtual bool uses_tensor_cores() const = 0;

protected:
    using block::block;
};

} // namespace gr::cldsp
