// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "ops/loops/carried_state.h"
#include "ops/samples.h"

#include <any>
#include <deque>

namespace gr::cldsp::ops {

//! A file of kernels/loops that loop.cl can run, and what the host must know of it.
struct loop_design {
    //! For a loop that decides for itself where its outputs lie. All are in inputs.
    struct clock_facts {
        double period;       //!< For each output
        double least_period; //!< The shortest that its limits allow on average
        double symbol;
        size_t reach; //!< What a step may read or look for cues in, from its position on
        size_t lead;  //!< The zeros before the stream at which it starts
    };

    const char* file;
    opencl::defines defines;
    samples in;
    samples out;
    size_t traces; //!< Its optional outputs, of floats
    size_t steps;  //!< For each input or output, the rounds of all loops in the kernel
    std::array<float, 8> rule;
    cl_float4 first_state{};
    std::vector<float> table;
    size_t memory = 0;
    size_t delay = 0; //!< Of a carrier loop's outputs
    std::optional<clock_facts> clock;
};

//! A feedback loop, which is serial in time. It is fast only as one of a batch.
class loop : public op
{
public:
    //! What a tag tells the loop. Inputs are counted from the next launch's first.
    struct cue {
        cl_int at;
        float value;
        float second_value;
    };

    loop(const opencl::queue& owner, const loop_design& design);

    void set_rule(const std::array<float, 8>& rule) { d_rule = rule; }
    carried_state& state() { return d_state; }

    //! Those of the next launch's inputs, in order. It waits, unless the loop has no cues.
    void set_cues(const std::vector<cue>& fresh);

    //! Has a value ride to the output of an input, which is counted as for a cue.
    void carry(int64_t input, std::any value) { d_riders.emplace_back(input, std::move(value)); }

    //! The values whose outputs the last launch of a clock loop has made. It waits if any ride.
    std::vector<std::pair<size_t, std::any>> take_arrivals();

    void connect(size_t inputs, size_t outputs) override;
    amount fit(amount limit) const override;
    void reserve(amount capacity) override;
    void run(const job& work) override;
    std::optional<summary> summarise(amount launched) override;
    void advance(amount done) override;
    void restart() override;
    void forget() override;
    void inherit_state(const op& previous) override;

private:
    void set_rates();

    const opencl::queue& d_queue;
    const std::optional<loop_design::clock_facts> d_clock;
    const size_t d_traces;
    std::array<float, 8> d_rule;
    cl_float2 d_pace{};
    const bool d_staged;
    opencl::kernel d_kernel;
    carried_state d_state;
    opencl::buffer d_table;
    opencl::buffer d_marks;
    bool d_starting = true;
    amount d_last; //!< The last launch

    std::vector<cue> d_cues; //!< With those that a clock loop may not have come to yet
    opencl::buffer d_device_cues;
    bool d_device_has_cues = false;
    std::deque<std::pair<int64_t, std::any>> d_riders;
};

} // namespace gr::cldsp::ops
