// SPDX-License-Identifier: GPL-3.0-or-later
#include "ops/analog/oscillators.h"

#include "ops/elementwise/elementwise.h"
#include "ops/kernel_source.h"

#include <cmath>

namespace gr::cldsp::ops {

using opencl::to_uint;

namespace {

constexpr long double turn = 6.283185307179586476925286766559L;

template <class T>
T high_level(double amplitude, T offset)
{
    if constexpr (std::is_integral_v<T>) {
        using limits = std::numeric_limits<T>;
        const double whole = between("the amplitude", amplitude, limits::min(), limits::max());
        return T(uint32_t(T(whole)) + uint32_t(offset));
    } else {
        finite("the offset", std::abs(offset));
        return float(amplitude) + offset;
    }
}

} // namespace

double oscillator::radians() const
{
    return double(std::ldexp(static_cast<long double>(int64_t(d_phase)), -64) * turn);
}

void oscillator::set_radians(double radians)
{
    d_given_phase = d_phase = phase_of_turns(finite("the phase", radians) / turn);
}

rotator::rotator(const opencl::queue& owner, double radians_per_item)
    : d_layout(owner.context()),
      d_kernel(owner, kernel_source({ "elements", "operations", "rotator" }), d_layout.defines(),
               "rotator")
{
    d_shape.inputs = d_shape.outputs = { { sizeof(complex) } };
    set_radians_per_item(radians_per_item);
}

void rotator::set_radians_per_item(double radians)
{
    set_turns_per_item(finite("the phase increment", radians) / turn);
}

void rotator::run(const job& work)
{
    const size_t count = work.size.outputs;
    d_layout.launch(d_kernel, count,
                    { work.inputs.front().reach(count), work.outputs.front().reach(count),
                      to_uint(count), d_phase, d_step });
}

std::optional<element_step> rotator::as_step() const
{
    return element_step{
        type_of<complex>, type_of<complex>, "turned(x0, i, k, k1)", { "ulong", "ulong" }
    };
}

void rotator::add_step_arguments(std::vector<opencl::argument>& arguments) const
{
    arguments.insert(arguments.end(), { d_phase, d_step });
}

template <class T>
waveform<T>::waveform(const opencl::queue& owner, const signal_design<T>& design, double radians)
    : d_kernel(owner, kernel_source({ "waveform" }),
               opencl::defines()
                   .set("SAMPLE", type_of<T>.name)
                   .set("COMPLEX", std::is_same_v<T, complex>)
                   .set("INTEGER", std::is_integral_v<T>),
               "waveform")
{
    d_shape.outputs = { { sizeof(T) } };
    redesign(design);
    set_radians(radians);
}

template <class T>
void waveform<T>::redesign(const signal_design<T>& design)
{
    const long double frequency = finite("the frequency", design.frequency);
    const double rate = finite("the sample rate", design.rate);
    if (rate == 0 && design.form != wave::constant) {
        throw std::invalid_argument("the sample rate is 0, which only a constant wave may have");
    }
    d_high = high_level(finite("the amplitude", design.amplitude), design.offset);
    d_design = design;
    set_turns_per_item(rate == 0 ? 0 : frequency / rate);
}

template <class T>
void waveform<T>::run(const job& work)
{
    const size_t count = work.size.outputs;
    d_kernel.launch(count, { work.outputs.front().reach(count), to_uint(count), d_phase, d_step,
                             d_design.form, float(d_design.amplitude), d_design.offset, d_high });
}

template <class T>
void waveform<T>::advance(amount done)
{
    if (d_design.form != wave::constant) { // As in GNU Radio
        oscillator::advance(done);
    }
}

template class waveform<complex>;
template class waveform<float>;
template class waveform<int32_t>;

} // namespace gr::cldsp::ops
