// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/analog/noise_type.h>
#include <gnuradio/cldsp/block.h>

namespace gr::cldsp {

//! \brief Noise with GNU Radio's statistics, but another sequence, which `seed` fixes.
template <class T>
class CLDSP_API noise_source : public block
{
public:
    using sptr = std::shared_ptr<noise_source>;

    static sptr make(gr::analog::noise_type_t type, float ampl, int64_t seed = 0,
                     const std::string& device = "", int max_batch = 0);

    virtual gr::analog::noise_type_t type() const = 0;

    //! The amplitude of I or Q alone. For complex noise that is 1 / sqrt(2) of the value that was
    //! set.
    virtual float amplitude() const = 0;

    virtual void set_type(gr::analog::noise_type_t type) = 0;
    virtual void set_amplitude(float ampl) = 0;

protected:
    using block::block;
};

using noise_source_c = noise_source<gr_complex>;
using noise_source_f = noise_source<float>;

} // namespace gr::cldsp
