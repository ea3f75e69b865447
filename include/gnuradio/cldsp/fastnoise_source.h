// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/analog/noise_type.h>
#include <gnuradio/cldsp/block.h>

namespace gr::cldsp {

//! \brief As noise_source, but it picks at random among so many `samples`.
template <class T>
class CLDSP_API fastnoise_source : public block
{
public:
    using sptr = std::shared_ptr<fastnoise_source>;

    static sptr make(gr::analog::noise_type_t type, float ampl, int64_t seed = 0,
                     int64_t samples = 16384, const std::string& device = "", int max_batch = 0);

    virtual gr::analog::noise_type_t type() const = 0;

    //! Of each part, and so for complex noise 1 / sqrt(2) of what was set.
    virtual float amplitude() const = 0;

    virtual void set_type(gr::analog::noise_type_t type) = 0;
    virtual void set_amplitude(float amplitude) = 0;

    virtual std::vector<T> samples() const = 0;

    //! One of those. The stream does not miss it.
    virtual T sample() = 0;

    //! The same, with a random sign.
    virtual T sample_unbiased() = 0;

protected:
    using block::block;
};

using fastnoise_source_c = fastnoise_source<gr_complex>;
using fastnoise_source_f = fastnoise_source<float>;

} // namespace gr::cldsp
