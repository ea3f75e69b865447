// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/analog/noise_type.h>
#include <gnuradio/cldsp/block.h>

namespace gr::cldsp {

//! \brief Like noise_source, but it draws from a pool of `samples` precomputed values.
template <class T>
class CLDSP_API fastnoise_source : public block
{
public:
    using sptr = std::shared_ptr<fastnoise_source>;

    static sptr make(gr::analog::noise_type_t type, float ampl, int64_t seed = 0,
                     int64_t samples = 16384, const std::string& device = "", int max_batch = 0);

    virtual gr::analog::noise_type_t type() const = 0;

    //! The amplitude of I or Q alone. For complex noise that is 1 / sqrt(2) of the value that was
    //! set.
    virtual float amplitude() const = 0;

    virtual void set_type(gr::analog::noise_type_t type) = 0;
    virtual void set_amplitude(float amplitude) = 0;

    virtual std::vector<T> samples() const = 0;

    //! A random value from the pool. This does not affect the stream.
    virtual T sample() = 0;

    //! A random value from the pool, with a random sign.
    virtual T sample_unbiased() = 0;

protected:
    using block::block;
};

using fastnoise_source_c = fastnoise_source<gr_complex>;
using fastnoise_source_f = fastnoise_source<float>;

} // namespace gr::cldsp
