// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "ops/elementwise/elementwise.h"

#include <array>
#include <optional>

namespace gr::cldsp::ops {

//! A number of kernels/recurrences/fine.cl.
inline cl_float2 fine_of(long double value)
{
    const auto high = float(value);
    return { { high, std::isfinite(high) ? float(value - high) : 0 } };
}

//! A file of kernels/recurrences that scan.cl can run, and what the host must know of it.
struct recurrence {
    const char* file;
    element_type in;
    element_type out;
    size_t state_bytes;
    size_t node_bytes;    //!< At least those of a map; if partial, of a state and a uint too
    bool partial = false; //!< Whether some maps do not fit some states
    size_t lookback = 0;
    size_t least_chunk = 32; //!< A power of two whose steps cost more than the jumps to its start
    opencl::defines defines;
};

//! Runs a recurrence on each of `channels`, and carries their states from launch to launch.
class scan
{
public:
    scan(const opencl::queue& owner, const recurrence& what, size_t channels);

    //! The most items that one launch can bear, if it may be `walking` or if not.
    size_t longest_launch(bool walking) const;

    void reserve(size_t items);

    //! `rule` has the values of RULE_PARAMETERS. The states stay as they are until advance().
    void run(const opencl::argument& in, const opencl::argument& out, size_t items,
             const std::vector<opencl::argument>& rule, bool all_maps_fit = false);
    void advance();

    //! The first channel's state. It waits.
    template <class State>
    State state() const
    {
        State first{};
        d_states[0].load(&first, sizeof(first));
        return first;
    }

    //! What advance() will make the states.
    const opencl::buffer& states_after_run() const { return d_states[1]; }

    template <class State>
    std::vector<State> states() const
    {
        std::vector<State> all(d_channels);
        d_states[0].load(all.data(), d_states[0].size());
        return all;
    }

    //! Changes nothing if it throws.
    template <class State>
    void set_states(const std::vector<State>& all)
    {
        d_states[1].store(all.data(), all.size() * sizeof(State));
        std::swap(d_states[0], d_states[1]);
        const auto* const bytes = reinterpret_cast<const char*>(all.data());
        d_given.assign(bytes, bytes + all.size() * sizeof(State));
    }

    //! Goes back to the states that were last set, or to zeros, with no inputs to look back at.
    void forget();

    //! Enqueues copies of another's states, and of the inputs that it would look back at.
    void continue_from(const opencl::buffer& states, const opencl::buffer& before);

    size_t channels() const { return d_channels; }

private:
    opencl::kernel kernel_named(const std::string& name) const;
    size_t chunk_length(size_t items) const;
    size_t least_chunk() const { return d_what.least_chunk * (d_on_cpu ? 32 : 1); }
    size_t most_chunks() const;
    size_t group_for(const opencl::kernel& which) const;

    const opencl::queue& d_queue;
    const recurrence d_what;
    const size_t d_channels;
    const bool d_on_cpu;
    const std::string d_source;
    const opencl::defines d_defines;
    opencl::kernel d_summarise;
    opencl::kernel d_climb;
    opencl::kernel d_run;
    std::optional<opencl::kernel> d_walk;
    bool d_has_announced = false; //!< Its kernels, to a batcher
    opencl::buffer d_tree;
    std::array<opencl::buffer, 2> d_states; //!< Before and after the next launch
    std::array<opencl::buffer, 2> d_before; //!< Likewise, the inputs to look back at
    std::vector<char> d_given;              //!< To set_states()
};

//! An op that is one scan, with values for its RULE_PARAMETERS.
class scanned : public op
{
public:
    scanned(const opencl::queue& owner, const recurrence& what, size_t channels,
            std::vector<opencl::argument> rule);

    void set_rule(std::vector<opencl::argument> rule) { d_rule = std::move(rule); }
    scan& states() { return d_scan; }

    void reserve(amount capacity) override { d_scan.reserve(capacity.inputs); }
    void run(const job& work) override;
    void advance(amount /*done*/) override { d_scan.advance(); }
    void forget() override { d_scan.forget(); }

private:
    scan d_scan;
    std::vector<opencl::argument> d_rule;
};

//! The files of kernels/recurrences that need no more than `scanned`.
recurrence agc_recurrence(element_type samples);
recurrence modulator_recurrence();
recurrence threshold_recurrence();

} // namespace gr::cldsp::ops
