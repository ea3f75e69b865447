// SPDX-License-Identifier: GPL-3.0-or-later
#include "ops/spectra/fft.h"

#include "ops/numbers.h"

namespace gr::cldsp::ops {

fft::fft(const opencl::queue& owner, samples input, int size, bool forward,
         const std::vector<float>& window, bool shift)
    : d_input(input),
      d_plan(owner, in_range("fft_size", size, 1, max_fft_size)),
      d_window(owner, sizeof(float)),
      d_shift(shift ? size / 2 : 0)
{
    set_window(window); // Before the pass, so that a wrong length is refused at once.
    d_pass.emplace(d_plan, forward ? fft_pass::forward : fft_pass::inverse,
                   std::vector<std::string>{ "chain_points", "fft" }, defines_for(input),
                   fft_pass::plain);
    d_shape.inputs = { { d_plan.size() * size_of(input) } };
    d_shape.outputs = { { d_plan.size() * sizeof(complex) } };
    d_shape.work = size * transform_work(size);
}

void fft::set_window(const std::vector<float>& window)
{
    if (!window.empty()) {
        check_window_length(window.size(), d_plan.size());
        d_window = opencl::buffer(d_plan.queue(), window);
    }
    d_windowed = !window.empty();
}

void fft::run(const job& work)
{
    const size_t count = work.size.outputs;
    d_pass->run(count, { work.inputs.front().reach(count),
                         opencl::reach<float>(d_window, d_windowed ? d_plan.size() : 0),
                         cl_uint{ d_windowed }, d_shift, work.outputs.front().reach(count) });
}

std::optional<chain_host> fft::as_chain_host()
{
    std::optional<chain_host> host = d_pass->as_chain_host();
    if (host) {
        host->loads = element_of(d_input);
        host->stores = type_of<complex>;
    }
    return host;
}

plain_fft::plain_fft(fft_plan& plan)
    : d_size(plan.size()),
      d_pass(plan, fft_pass::forward, { "chain_points", "fft" }, defines_for(samples::complex))
{
}

void plain_fft::run(const opencl::buffer& in, const opencl::buffer& out, size_t count)
{
    const cl_uint none = 0;
    d_pass.run(count, { opencl::reach<complex>(in, count * d_size),
                        { in, 0 },
                        none,
                        none,
                        opencl::reach<complex>(out, count * d_size) });
}

opencl::buffer fft::spectra_of(fft_plan& plan, const std::vector<complex>& values)
{
    const opencl::buffer in(plan.queue(), values);
    opencl::buffer out(plan.queue(), in.size());
    plain_fft transform(plan);
    transform.run(in, out, values.size() / plan.size());
    plan.queue().finish();
    return out;
}

} // namespace gr::cldsp::ops
