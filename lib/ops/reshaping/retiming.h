// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "ops/reshaping/gather.h"

// Gathers that have no frame, so that their rate or delay can change by any amount on any item.

namespace gr::cldsp::ops {

//! Makes streams later, with zeros, or earlier, by dropping items.
class shifter : public gather
{
public:
    //! With `many_ports`, there are as many outputs as the flowgraph connects inputs.
    shifter(const opencl::queue& owner, size_t item_size, int64_t later, bool many_ports);

    int64_t shift() const { return d_shape.shift; }
    void set_shift(int64_t later);

    void connect(size_t inputs, size_t outputs) override;
    amount fit(amount limit) const override;
    bool has_pending_output() const override { return d_pending > 0; }
    tag_map tag_places() const override { return { d_pending }; }
    void advance(amount done) override;
    void restart() override { d_pending = shift() >= 0 ? shift() : d_pending; }
    void forget() override { d_pending = shift(); }

private:
    pattern pattern_for(const job& work) const override;

    int64_t d_pending = 0; //!< Zeros still to make, or if negative, items still to drop
};

//! Keeps the last item of each `period`.
class thinner : public gather
{
public:
    thinner(const opencl::queue& owner, size_t item_size, int64_t period);

    amount fit(amount limit) const override;
    tag_map tag_places() const override { return { int64_t(d_seen), 1, d_shape.decimation }; }
    void advance(amount done) override { d_seen = (d_seen + done.inputs) % d_shape.decimation; }
    void forget() override { d_seen = 0; }

private:
    pattern pattern_for(const job& work) const override;

    size_t d_seen = 0; //!< Of the present period
};

//! Keeps the last item of each launch.
class sampler : public gather
{
public:
    sampler(const opencl::queue& owner, size_t item_size);

    amount fit(amount limit) const override;

private:
    pattern pattern_for(const job& work) const override;
};

//! Makes `times` outputs of each item.
class repeater : public gather
{
public:
    repeater(const opencl::queue& owner, size_t item_size, int64_t times);

    amount fit(amount limit) const override;
    bool has_pending_output() const override { return d_owed > 0; }
    tag_map tag_places() const override { return { int64_t(d_owed), d_shape.interpolation, 1 }; }
    void advance(amount done) override;
    void restart() override { d_owed = 0; }
    void inherit_state(const op& previous) override;

private:
    pattern pattern_for(const job& work) const override;

    size_t d_owed = 0; //!< Of the item in the history
};

} // namespace gr::cldsp::ops
