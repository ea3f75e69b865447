// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "ops/filters/general_form.h"

#include <memory>
#include <optional>
#include <vector>

namespace gr::cldsp::ops {

constexpr size_t max_taps = size_t{ 1 } << 20;
constexpr size_t max_polyphase_taps = size_t{ 1 } << 25; //!< Over all phases of an interpolator
constexpr size_t max_bank_taps = size_t{ 1 } << 24;      //!< Over all channels
constexpr int max_rate_change = 1 << 24;

//! A filter as its user describes it.
struct fir_design {
    enum method_type { cheapest, direct_form, overlap_save, nufft };

    samples kind = samples::complex;
    std::vector<complex> taps;
    int64_t decimation = 1;
    int64_t interpolation = 1;

    /*!
     * GNU Radio's resampler differs from its filters at both ends of the stream: the first output
     * waits until real samples fill the taps, and an output does not wait for the rest of its
     * decimation period.
     */
    bool resampler = false;

    //! In cycles a sample. Each gets an output, mixed down to zero. None means a plain filter.
    std::vector<long double> centres;

    method_type method = cheapest;

    bool real_input = false;    //!< Although `kind`, that of the outputs, is complex
    int64_t vlen = 1;           //!< Independent streams in an item
    bool vector_output = false; //!< Whether the outputs of the centres make one item
    bool needs_taps = true;     //!< Otherwise a filter without any gives zeros.

    //! Whether a second run goes on from the samples of the first, unless the taps are new.
    bool keeps_history = false;
};

//! Every FIR filter: decimating, resampling, frequency-translating, and banks of tuners.
class fir : public op
{
public:
    //! Where a channel is tuned to, and its mixer at the next output. 2^64 is one turn.
    struct tuning {
        cl_ulong centre;
        cl_ulong phase;
        cl_ulong step;
    };

    fir(const opencl::queue& owner, const fir_design& design);

    const fir_design& design() const { return d_design; }

    //! The method that `cheapest` stands for.
    static fir_design::method_type cheaper_method(const filter_bank& bank,
                                                  opencl::kernel_style style);

    //! Gives the channels other centres, with continuous phases. The next launch moves the taps of
    //! those that have changed, so this waits for nothing.
    void retune(const std::vector<long double>& centres);

    //! All three numbers are 0 for a plain filter.
    tuning tuning_of(size_t channel) const;

    //! Has a channel of a tuner go on as another tuner would. It waits for nothing.
    void set_tuning(size_t channel, const tuning& next);

    amount fit(amount limit) const override;
    void reserve(amount capacity) override { d_convolver->reserve(capacity); }
    void run(const job& work) override;
    void advance(amount done) override;
    void restart() override { d_offset %= d_shape.interpolation; } // A resampler keeps its phase.
    void forget() override;
    void inherit_state(const op& previous) override;
    std::optional<chain_host> as_chain_host() override;

private:
    //! A channel's mixer. The phases are in the integer turns of kernels/common.cl.
    struct oscillator {
        cl_ulong phase;
        cl_ulong step;
    };

    void update_channels();
    oscillator retuned(size_t channel, long double centre, const stream_shape& next) const;

    const opencl::queue& d_queue;
    fir_design d_design;
    std::vector<cl_ulong> d_centres; //!< Those of the design, unless set_tuning() has moved them
    std::vector<oscillator> d_oscillators;
    opencl::buffer d_device_oscillators;
    std::vector<bool> d_stale; //!< For each channel, whether the device lacks its centre
    std::optional<tap_shifter> d_shifter;
    std::unique_ptr<convolver> d_convolver;
    size_t d_offset = 0;
    cl_ulong d_elapsed = 0; //!< The outputs that this op has made
};

} // namespace gr::cldsp::ops
