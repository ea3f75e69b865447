// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/block.h>

namespace gr::cldsp {

/*!
 * \brief Unscaled transforms of vectors of 1 to 2^24 points.
 *
 * `window` is empty or has `fft_size` values. `shift` puts zero frequency in the middle of the
 * output of a forward transform, or expects it there in the input of an inverse one. `nthreads` is
 * kept but has no effect.
 */
template <class Sample>
class CLDSP_API fft_v : public block
{
public:
    using sptr = std::shared_ptr<fft_v>;

    static sptr make(int fft_size, bool forward, const std::vector<float>& window,
                     bool shift = false, int nthreads = 1, const std::string& device = "",
                     int max_batch = 0);

    //! Returns false, and keeps the old window, if the length is wrong.
    virtual bool set_window(const std::vector<float>& window) = 0;

    virtual int nthreads() const = 0;
    virtual void set_nthreads(int n) = 0;

protected:
    using block::block;
};

using fft_vcc = fft_v<gr_complex>;
using fft_vfc = fft_v<float>;

} // namespace gr::cldsp
