// SPDX-License-Identifier: GPL-3.0-or-later
#include "blocks/filters/filter_block.h"

#include <gnuradio/cldsp/dc_blocker.h>
#include <gnuradio/cldsp/hilbert_fc.h>
#include <gnuradio/cldsp/moving_average.h>
#include <gnuradio/filter/firdes.h>

// Blocks that are FIR filters, though their users give no taps.

namespace gr::cldsp {

namespace {

template <class T>
struct average_settings {
    int length;
    T scale;
    unsigned vlen;

    std::unique_ptr<ops::op> make_op(const opencl::queue& queue) const
    {
        const std::vector<T> taps(ops::in_range("length", length, 1, ops::max_taps), scale);
        return std::make_unique<ops::fir>(
            queue, design_of<T>(1, taps, int(ops::in_range("vlen", vlen, 1, ops::max_vlen))));
    }
};

template <class T>
class moving_average_impl : public settings_block<moving_average<T>, ops::fir, average_settings<T>>
{
    using settings = average_settings<T>;

public:
    using settings_block<moving_average<T>, ops::fir, settings>::settings_block;

    int length() const override { return this->read(&settings::length); }
    T scale() const override { return this->read(&settings::scale); }

    void set_length_and_scale(int length, T scale) override
    {
        this->change([&](settings& next) { next = { length, scale, next.vlen }; });
    }
    void set_length(int length) override
    {
        this->change([&](settings& next) { next.length = length; });
    }
    void set_scale(T scale) override
    {
        this->change([&](settings& next) { next.scale = scale; });
    }
};

//! An impulse less its moving average over `length`, taken so many times.
std::vector<float> dc_blocking_taps(size_t length, size_t averages)
{
    std::vector<long double> smooth(averages * (length - 1) + 1);
    smooth.front() = 1;
    for (size_t pass = 0; pass < averages; ++pass) {
        const std::vector<long double> before = smooth;
        long double sum = 0;
        for (size_t i = 0; i < smooth.size(); ++i) {
            sum += before[i] - (i >= length ? before[i - length] : 0);
            smooth[i] = sum / length;
        }
    }
    std::vector<float> taps(smooth.size());
    for (size_t i = 0; i < taps.size(); ++i) {
        taps[i] = float((i == taps.size() / 2 ? 1 : 0) - smooth[i]);
    }
    return taps;
}

template <class T>
class dc_blocker_impl : public op_block<dc_blocker<T>, ops::fir>
{
public:
    using op_block<dc_blocker<T>, ops::fir>::op_block;

    int group_delay() const override { return int(this->get_runner().shape().history / 2); }
};

} // namespace

template <class T>
auto moving_average<T>::make(int length, T scale, int /*max_iter*/, unsigned vlen,
                             const std::string& device, int max_batch) -> sptr
{
    return gnuradio::make_block_sptr<moving_average_impl<T>>(
        typed_name<T, T>("moving_average"), device, max_batch,
        average_settings<T>{ length, scale, vlen });
}

template <class T>
auto dc_blocker<T>::make(int D, bool long_form, const std::string& device, int max_batch,
                         int channels) -> sptr
{
    const std::string name = typed_name<T, T>("dc_blocker");
    const size_t averages = long_form ? 4 : 2;
    const size_t length = runner::naming_errors(
        name, [&] { return ops::in_range("D", D, 1, int64_t(ops::max_taps / averages)); });
    ops::fir_design design = design_of<T>(1, dc_blocking_taps(length, averages), channels);
    design.keeps_history = true;
    return gnuradio::make_block_sptr<dc_blocker_impl<T>>(name, device, max_batch, design);
}

auto hilbert_fc::make(unsigned ntaps, gr::fft::window::win_type window, double param,
                      const std::string& device, int max_batch) -> sptr
{
    const std::vector<float> shifting = runner::naming_errors("hilbert_fc", [&] {
        try {
            return gr::filter::firdes::hilbert(
                ops::in_range("ntaps", ntaps, 2, ops::max_taps - 1) | 1, window, param);
        } catch (const std::out_of_range& error) {
            throw std::invalid_argument(std::string("the window is refused: ") + error.what());
        }
    });
    std::vector<gr_complex> taps(shifting.size());
    for (size_t i = 0; i < taps.size(); ++i) {
        taps[i] = { i == taps.size() / 2 ? 1.0F : 0.0F, shifting[i] };
    }
    return make_plain_block<hilbert_fc>(
        make_runner<ops::fir>("hilbert_fc", device, max_batch, design_of<float>(1, taps)));
}

template class moving_average<gr_complex>;
template class moving_average<float>;
template class dc_blocker<gr_complex>;
template class dc_blocker<float>;

} // namespace gr::cldsp
