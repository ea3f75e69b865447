// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "ops/reshaping/gather.h"

// Ops that decide whether and where items go on, and that need no launch to pass them.

namespace gr::cldsp::ops {

//! Passes each input to its output while it is open, and drops the items while it is shut.
class valve : public op
{
public:
    valve(const opencl::queue& owner, size_t item_size);

    bool is_open() const { return d_open; }
    void set_open(bool open) { d_open = open; }

    void connect(size_t inputs, size_t outputs) override;
    amount fit(amount limit) const override;
    void run(const job& /*work*/) override {}
    tag_map tag_places() const override;

private:
    bool d_open = true;
};

//! A valve from one of its inputs to one of its outputs.
class switchover : public valve
{
public:
    switchover(const opencl::queue& owner, size_t item_size, size_t input, size_t output);

    //! Until the ports are known, it takes any.
    void choose(size_t input, size_t output);

    void connect(size_t inputs, size_t outputs) override;

private:
    amount d_ports{ max_ports, max_ports };
};

//! Passes so many items, if it has an output, and then ends the stream.
class quota : public op
{
public:
    quota(const opencl::queue& owner, size_t item_size, uint64_t items);

    uint64_t passed() const { return d_passed; }
    void reset() { d_passed = 0; }
    void set_length(uint64_t items) { d_length = items; }

    void connect(size_t inputs, size_t outputs) override;
    amount fit(amount limit) const override;
    void run(const job& /*work*/) override {}
    bool has_finished() const override { return d_passed >= d_length; }
    void advance(amount done) override { d_passed += done.inputs; }
    void forget() override { reset(); }

private:
    uint64_t d_length;
    uint64_t d_passed = 0;
};

//! Takes the items of any number of inputs, and does nothing with them.
class drain : public op
{
public:
    drain(const opencl::queue& owner, size_t item_size);

    amount fit(amount limit) const override { return { limit.inputs, 0 }; }
    void run(const job& /*work*/) override {}
};

//! Passes items, or zeros in their place.
class muter : public gather
{
public:
    muter(const opencl::queue& owner, size_t item_size, bool muted);

    void set_muted(bool muted) { d_shape.route.zeros = muted; }

private:
    pattern pattern_for(const job& work) const override
    {
        return { d_item_size, work.size.outputs };
    }
};

} // namespace gr::cldsp::ops
