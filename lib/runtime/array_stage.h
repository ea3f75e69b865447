// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "pipeline/pipeline.h"
#include "runtime/chain_ports.h"
#include "runtime/runner.h"

#include <gnuradio/cldsp/pipeline.h>

namespace gr::cldsp {

//! An array on the heap for each of some ports.
class port_arrays
{
public:
    explicit port_arrays(std::vector<size_t> item_sizes);

    size_t items(size_t port) const { return d_arrays[port].items; }
    size_t room() const { return d_capacity - longest(); } //!< In each of them
    void* at(size_t port, size_t item) const;

    //! Makes room for so many more. It may move the arrays.
    void make_room(size_t items);

    void add_items(size_t port, size_t count) { d_arrays[port].items += count; }
    void clear();

    //! Hands the arrays out, and goes on with none.
    std::vector<pipeline::array> release();

private:
    size_t longest() const;
    void resize(size_t capacity);

    std::vector<size_t> d_item_sizes;
    std::vector<pipeline::array> d_arrays;
    size_t d_capacity = 0;
};

//! A chain of blocks in one context, run as one device_pipeline from arrays to arrays.
class array_stage
{
public:
    //! The members' nodes must have been told of their `ports`.
    array_stage(std::vector<runner*> members, std::vector<port_sizes> ports);
    array_stage(const array_stage&) = delete;
    array_stage& operator=(const array_stage&) = delete;
    ~array_stage();

    //! A guess, on the high side, of what so many inputs will yield.
    size_t likely_outputs(size_t items) const;

    //! Appends all that the inputs yield to `outputs`. A source makes so many `items`.
    void run(const std::vector<const void*>& inputs, size_t items, port_arrays& outputs);

private:
    void offer(const std::vector<const void*>& inputs, size_t items,
               const std::vector<uint64_t>& before, const port_arrays& outputs);
    void drain();
    void build(double scale, bool& scalable);

    const std::vector<runner*> d_members;
    const std::vector<port_sizes> d_ports;
    std::unique_ptr<device_pipeline> d_pipeline;
    bool d_has_ended = false; //!< As a `head` ends it. Further inputs are then dropped.

    //! For each edge. The inputs come first, and the outputs last.
    std::vector<device_pipeline::offer> d_offers;
};

} // namespace gr::cldsp
