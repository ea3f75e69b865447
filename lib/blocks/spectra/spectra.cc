// SPDX-License-Identifier: GPL-3.0-or-later
#include "ops/spectra/fft.h"
#include "ops/spectra/power_spectrum.h"
#include "runtime/runner.h"

#include <gnuradio/cldsp/fft_v.h>
#include <gnuradio/cldsp/power_spectrum_cf.h>

#include <atomic>

namespace gr::cldsp {

namespace {

template <class Sample>
class fft_impl : public fft_v<Sample>
{
public:
    fft_impl(int fft_size, bool forward, const std::vector<float>& window, bool shift, int nthreads,
             const std::string& device, int max_batch)
        : fft_v<Sample>(make_runner<ops::fft>(std::string("fft_v") + type_letter<Sample> + "c",
                                              device, max_batch, ops::samples_of<Sample>, fft_size,
                                              forward, window, shift)),
          d_nthreads(nthreads)
    {
    }

    bool set_window(const std::vector<float>& window) override
    {
        try {
            this->get_runner().template with_op<ops::fft>(
                [&](ops::fft& op) { op.set_window(window); });
            return true;
        } catch (const std::invalid_argument& error) {
            this->d_logger->warn("{}", error.what());
            return false;
        }
    }

    int nthreads() const override { return d_nthreads; }
    void set_nthreads(int n) override { d_nthreads = n; }

private:
    std::atomic<int> d_nthreads;
};

} // namespace

template <class Sample>
auto fft_v<Sample>::make(int fft_size, bool forward, const std::vector<float>& window, bool shift,
                         int nthreads, const std::string& device, int max_batch) -> sptr
{
    return gnuradio::make_block_sptr<fft_impl<Sample>>(fft_size, forward, window, shift, nthreads,
                                                       device, max_batch);
}

auto power_spectrum_cf::make(int fft_size, const std::vector<float>& window, int overlap,
                             int average, bool db, bool peak_hold, const std::string& device,
                             int max_batch) -> sptr
{
    return make_plain_block<power_spectrum_cf>(make_runner<ops::power_spectrum>(
        "power_spectrum_cf", device, max_batch, fft_size, window, overlap, average, db, peak_hold));
}

template class fft_v<gr_complex>;
template class fft_v<float>;

} // namespace gr::cldsp
