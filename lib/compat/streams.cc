// SPDX-License-Identifier: GPL-3.0-or-later
#include "blocks/filters/filter_block.h"
#include "blocks/loops/costas_design.h"
#include "compat/adapters.h"
#include "compat/each_stream.h"
#include "ops/analog/oscillators.h"
#include "ops/custom/user_kernel.h"
#include "ops/filters/channelizer.h"
#include "ops/spectra/fft.h"

#include <gnuradio/io_signature.h>

namespace gr::cldsp::compat {

namespace {

constexpr int max_streams = 1024;

template <class T>
std::unique_ptr<ops::op> wave_of(const opencl::queue& queue, double rate, bool sine,
                                 double frequency, double amplitude)
{
    const ops::signal_design<T> design{ rate, sine ? ops::wave::sine : ops::wave::cosine, frequency,
                                        amplitude, T(0) };
    return std::make_unique<ops::waveform<T>>(queue, design, 0.0);
}

//! Shows the channelizer's vectors as runs of single items.
class interleaved_channelizer : public ops::channelizer
{
public:
    interleaved_channelizer(const opencl::queue& owner, const ops::channelizer_design& design)
        : ops::channelizer(owner, design), d_width(design.map.size())
    {
        d_shape.outputs = { { sizeof(ops::complex) } };
        d_shape.interpolation = d_shape.output_frame = d_width;
    }

    void reserve(ops::amount capacity) override
    {
        ops::channelizer::reserve({ capacity.inputs, capacity.outputs / d_width });
    }

    void run(const ops::job& work) override
    {
        ops::job vectors = work;
        vectors.size.outputs /= d_width;
        vectors.outputs.front().item_size *= d_width;
        ops::channelizer::run(vectors);
    }

private:
    size_t d_width;
};

} // namespace

template <class Tap>
auto filter<Tap>::make(int decimation, const std::vector<Tap>& taps, const std::string& device,
                       int max_batch) -> sptr
{
    return gnuradio::make_block_sptr<filter_block<filter, Tap>>(
        std::is_same_v<Tap, float> ? "clFilter" : "clComplexFilter",
        design_of<gr_complex>(decimation, taps), device, max_batch);
}

auto signal_source::make(int type, double rate, bool sine, double frequency, double amplitude,
                         const std::string& device, int max_batch) -> sptr
{
    const auto make_wave = type == complex_items ? wave_of<gr_complex>
                           : type == float_items ? wave_of<float>
                                                 : wave_of<int32_t>;
    return make_plain_block<signal_source>(
        runner::make("clSignalSource", device, max_batch, [&](const opencl::queue& queue) {
            return make_wave(queue, rate, sine, frequency, amplitude);
        }));
}

auto costas_loop::make(float bandwidth, unsigned order, const std::string& device, int max_batch)
    -> sptr
{
    struct one_output : costas_loop {
        explicit one_output(std::unique_ptr<runner> made) : costas_loop(std::move(made))
        {
            set_output_signature(gr::io_signature::make(1, 1, sizeof(gr_complex)));
        }
    };
    return gnuradio::make_block_sptr<one_output>(
        runner::make("clCostasLoop", device, max_batch, [&](const opencl::queue& queue) {
            costas_design loop(order, false);
            loop.bandwidth = bandwidth;
            loop.derive_gains();
            return std::make_unique<ops::loop>(queue, loop.design());
        }));
}

auto kernel::make(int inputs, const std::string& type, const std::string& function,
                  const std::string& path, const std::string& device, int max_batch) -> sptr
{
    const std::string name = "clKernel" + std::to_string(inputs) + "To1";
    return make_plain_block<kernel>(
        runner::make(name, device, max_batch, [&](const opencl::queue& queue) {
            ops::user_kernel_design design{ ops::user_source::from_file(path),
                                            function,
                                            std::vector<std::string>(inputs, type),
                                            { type } };
            design.loose_types = true;
            return std::make_unique<ops::user_kernel>(queue, design);
        }));
}

auto fft::make(bool real, int size, bool forward, const std::vector<float>& window, bool shift,
               int streams, const std::string& device, int max_batch) -> sptr
{
    const auto make_op = [&](const opencl::queue& queue) -> std::unique_ptr<ops::op> {
        const size_t count = ops::in_range("num_streams", streams, 1, max_streams);
        auto one = std::make_unique<ops::fft>(
            queue, real ? ops::samples::real : ops::samples::complex, size, forward, window, shift);
        if (count == 1) {
            return one;
        }
        return std::make_unique<each_stream>(queue, std::move(one), count);
    };
    return make_plain_block<fft>(runner::make("clFFT", device, max_batch, make_op));
}

auto channelizer::make(const std::vector<float>& taps, int channels, int hop,
                       const std::vector<int>& map, const std::string& device, int max_batch)
    -> sptr
{
    return make_plain_block<channelizer>(
        runner::make("clPolyphaseChannelizer", device, max_batch, [&](const opencl::queue& queue) {
            ops::count_in_range("the length of ch_map", map.size(), 1, ops::max_channels);
            const ops::channelizer_design design{
                ops::in_range("num_channels", channels, 1, ops::max_channels),
                ops::in_range("ninputs_per_iter", hop, 1, ops::max_channels), taps, map, true
            };
            return std::make_unique<interleaved_channelizer>(queue, design);
        }));
}

template class filter<float>;
template class filter<gr_complex>;

} // namespace gr::cldsp::compat
