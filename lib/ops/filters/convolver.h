// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "ops/samples.h"

#include <memory>
#include <vector>

namespace gr::cldsp::ops {

//! A bank of FIR filters on one input, as the methods of convolution take it.
struct filter_bank {
    samples kind;
    bool complex_taps;
    bool tuned; //!< Whether each channel's output is mixed with an oscillator
    size_t decimation;
    size_t interpolation;
    size_t length;             //!< Taps of one channel, a multiple of the interpolation
    std::vector<complex> taps; //!< Those of every channel, before it is tuned
    bool real_input;           //!< Although the outputs are complex
    size_t vlen;               //!< Streams in an item, if there is one channel
    bool vector_output;        //!< Whether the channels make one item
    size_t channels = 1;

    size_t history() const { return length / interpolation - 1; }

    //! The defines of kernels/filters/fir_common.cl.
    opencl::defines defines() const
    {
        return defines_for(kind)
            .set("TUNED", tuned)
            .set("REAL_INPUT", real_input)
            .set("VECTORS", vlen > 1 || vector_output);
    }
};

//! Where a launch stands in the stream.
struct filter_position {
    size_t offset; //!< Of the first output, in units of 1 / interpolation inputs
    size_t channels;
    size_t out_pitch;                   //!< From one channel's outputs to the next's
    std::vector<opencl::argument> bank; //!< BANK_PARAMETERS of kernels/filters/fir_common.cl

    //! A kernel's `own` arguments, and then those.
    std::vector<opencl::argument> after(std::vector<opencl::argument> own) const
    {
        own.insert(own.end(), bank.begin(), bank.end());
        return own;
    }
};

class tap_shifter;

//! One method of applying a filter bank.
class convolver
{
public:
    virtual ~convolver() = default;
    virtual void reserve(amount /*capacity*/) {}

    //! Enqueues the move of one channel's taps to the centre `step`. It follows reserve().
    virtual void tune(size_t channel, tap_shifter& taps, cl_ulong step) = 0;

    virtual void run(const job& work, const filter_position& at) = 0;

    //! The kernel whose stores steps can join, if there is one. The types are left open.
    virtual std::optional<chain_host> as_chain_host() { return {}; }
};

//! For banks that do not interpolate.
std::unique_ptr<convolver> make_overlap_save(const opencl::queue& owner, const filter_bank& bank);

//! For tuned banks that do not interpolate.
std::unique_ptr<convolver> make_nufft(const opencl::queue& owner, const filter_bank& bank);

//! The length of that one's transforms.
size_t nufft_points(size_t taps);

} // namespace gr::cldsp::ops
