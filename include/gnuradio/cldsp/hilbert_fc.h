// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/block.h>
#include <gnuradio/fft/window.h>

namespace gr::cldsp {

//! \brief Makes the analytic signal with a Hilbert filter. An even `ntaps` is raised by one.
class CLDSP_API hilbert_fc : public block
{
public:
    using sptr = std::shared_ptr<hilbert_fc>;

    static sptr make(unsigned ntaps,
                     gr::fft::window::win_type window = gr::fft::window::WIN_HAMMING,
                     double param = 6.76, const std::string& device = "", int max_batch = 0);

protected:
    using block::block;
};

} // namespace gr::cldsp
