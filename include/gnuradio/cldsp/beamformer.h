// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/block.h>

namespace gr::cldsp {

/*!
 * \brief Weighted sums of an array's spectra. It has an xengine's inputs, and a port for each beam.
 *
 * An item is y[p][c] = sum over a of w[beam][a][p][c] x[a][p][c], for each polarisation and
 * channel. If `integration` is above 0, an item holds powers, each summed over that many spectra:
 * XX of every channel, and with two polarisations then YY, and the real and the imaginary parts of
 * X conj(Y).
 */
class CLDSP_API beamformer : public block
{
public:
    using sptr = std::shared_ptr<beamformer>;

    static sptr make(int num_antennas, int num_polarizations, int num_channels, int num_beams,
                     int integration = 0, const std::string& sample_format = "cf32",
                     const std::string& device = "", int max_batch = 0);

    //! All weights, ordered by beam, antenna, polarisation and channel. They are 1 at first.
    virtual void set_weights(const std::vector<gr_complex>& w) = 0;

    //! The lengths of those four axes.
    virtual std::vector<size_t> weights_shape() const = 0;

protected:
    using block::block;
};

} // namespace gr::cldsp
