// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/block.h>

namespace gr::cldsp {

//! \brief A sink that keeps the latest vector of `size` values. Only that is downloaded.
template <class T>
class CLDSP_API probe_signal_v : public block
{
public:
    using sptr = std::shared_ptr<probe_signal_v>;

    static sptr make(size_t size, const std::string& device = "", int max_batch = 0);

    virtual std::vector<T> level() const = 0;

protected:
    using block::block;
};

using probe_signal_vc = probe_signal_v<gr_complex>;
using probe_signal_vf = probe_signal_v<float>;
using probe_signal_vi = probe_signal_v<int32_t>;
using probe_signal_vs = probe_signal_v<int16_t>;
using probe_signal_vb = probe_signal_v<uint8_t>;

} // namespace gr::cldsp
