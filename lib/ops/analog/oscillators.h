// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "ops/elementwise/element_layout.h"

#include <cstdint>

namespace gr::cldsp::ops {

//! An op with a phase that moves by a fixed step for each output, and never drifts.
class oscillator : public op
{
public:
    //! The phase of the next output, from -pi to pi.
    double radians() const;
    void set_radians(double radians);

    void set_turns_per_item(long double turns) { d_step = phase_of_turns(turns); }

    // The same as integers, in which 2^64 is one turn
    cl_ulong phase() const { return d_phase; }
    cl_ulong step() const { return d_step; }
    void set_phase_and_step(cl_ulong phase, cl_ulong step)
    {
        d_phase = phase;
        d_step = step;
    }

    void advance(amount done) override { d_phase += done.outputs * d_step; }
    void forget() override { d_phase = d_given_phase; }

protected:
    cl_ulong d_phase = 0;
    cl_ulong d_given_phase = 0; //!< By set_radians()
    cl_ulong d_step = 0;
};

//! Multiplies a stream by the oscillator.
class rotator : public oscillator
{
public:
    rotator(const opencl::queue& owner, double radians_per_item);

    void set_radians_per_item(double radians);

    void run(const job& work) override;
    std::optional<element_step> as_step() const override;
    void add_step_arguments(std::vector<opencl::argument>& arguments) const override;

private:
    element_layout d_layout;
    opencl::kernel d_kernel;
};

//! In the order of gr::analog::gr_waveform_t.
enum class wave : cl_uint { constant, sine, cosine, square, triangle, saw };

template <class T>
struct signal_design {
    double rate;
    wave form;
    double frequency;
    double amplitude;
    T offset;
};

//! A source of complex, float or int32_t samples.
template <class T>
class waveform : public oscillator
{
public:
    waveform(const opencl::queue& owner, const signal_design<T>& design, double radians);

    const signal_design<T>& design() const { return d_design; }

    //! The phase goes on from where it is.
    void redesign(const signal_design<T>& design);

    void run(const job& work) override;
    void advance(amount done) override;

private:
    signal_design<T> d_design{};
    T d_high{};
    opencl::kernel d_kernel;
};

} // namespace gr::cldsp::ops
