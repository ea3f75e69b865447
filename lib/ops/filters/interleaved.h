// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "ops/reshaping/gather.h"

#include <memory>

namespace gr::cldsp::ops {

//! Runs an op of one input on a stream that has been dealt out to several ports.
class interleaved : public op
{
public:
    //! The op sees each item `lead` items early. It must not use the last so many of a launch.
    interleaved(const opencl::queue& owner, size_t ports, std::unique_ptr<op> inner,
                size_t lead = 0);

    op& inner() const { return *d_inner; }

    void connect(size_t inputs, size_t outputs) override;
    void reserve(amount capacity) override;
    void run(const job& work) override;
    void advance(amount done) override { d_inner->advance(inside(done)); }
    void restart() override { d_inner->restart(); }
    void forget() override { d_inner->forget(); }
    void inherit_state(const op& previous) override;

private:
    class merger;

    amount inside(amount size) const { return { size.inputs * d_ports, size.outputs }; }

    const opencl::queue& d_queue;
    const size_t d_ports;
    const size_t d_lead;
    const std::unique_ptr<op> d_inner;
    std::unique_ptr<gather> d_merger;
    opencl::buffer d_stream;
};

} // namespace gr::cldsp::ops
