// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "ops/recurrences/linear.h"

namespace gr::cldsp::ops {

//! Passes a channel while its smoothed power is above a threshold, with ramps at the edges.
class squelch : public op
{
public:
    //! The start or the end of a burst, at an output of the launch whose summary was read last.
    struct event {
        size_t output;
        bool end;
    };

    squelch(const opencl::queue& owner, samples kind, double threshold_db, double alpha,
            int64_t ramp, bool gate, size_t channels);

    linear& power() { return d_power; }

    size_t ramp() const { return d_ramp; }

    //! A ramp that is under way ends at once. Changes nothing if it throws.
    void set_ramp(int64_t ramp);

    //! With a gate, items are dropped while it is shut. That needs a single channel.
    bool gate() const { return d_gate; }
    void set_gate(bool gate);

    //! Whether the first channel is open or opening. It waits.
    bool open() const;

    //! Only a single channel has any.
    std::vector<event> take_events() { return std::exchange(d_found, {}); }

    amount fit(amount limit) const override;
    void reserve(amount capacity) override;
    void run(const job& work) override;
    std::optional<summary> summarise(amount launched) override;
    void advance(amount done) override;
    void forget() override;

private:
    //! Whether it tells of bursts, which several channels would have on different items.
    bool reports() const { return d_stages.channels() == 1; }

    //! As in kernels/recurrences/squelch.cl.
    struct state {
        cl_uint stage;
        cl_uint passed;
        cl_uint events;
    };

    const opencl::queue& d_queue;
    linear d_power;
    scan d_stages;
    size_t d_ramp = 0;
    bool d_gate = false;
    opencl::buffer d_flags;
    std::array<opencl::buffer, 2> d_events; //!< One launch's may be unread during the next.
    size_t d_turn = 0;                      //!< The one that the next launch takes
    size_t d_usual_events = 0;
    std::vector<event> d_found;
};

} // namespace gr::cldsp::ops
