// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/block.h>

namespace gr::cldsp {

//! \brief A sink that keeps the latest item. Only that item is downloaded.
template <class T>
class CLDSP_API probe_signal : public block
{
public:
    using sptr = std::shared_ptr<probe_signal>;

    static sptr make(const std::string& device = "", int max_batch = 0);

    virtual T level() const = 0;

protected:
    using block::block;
};

using probe_signal_c = probe_signal<gr_complex>;
using probe_signal_f = probe_signal<float>;
using probe_signal_i = probe_signal<int32_t>;
using probe_signal_s = probe_signal<int16_t>;
using probe_signal_b = probe_signal<uint8_t>;

} // namespace gr::cldsp
