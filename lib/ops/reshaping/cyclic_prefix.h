// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "ops/op.h"

namespace gr::cldsp::ops {

//! Makes a stream of OFDM symbols, each with a cyclic prefix (kernels/reshaping/cyclic_prefix.cl).
class cyclic_prefix : public op
{
public:
    //! The `prefixes` take turns. With a `rolloff` above 1, symbols overlap by one less than that.
    cyclic_prefix(const opencl::queue& owner, size_t length, const std::vector<int>& prefixes,
                  int rolloff);

    //! The outputs of the next so many symbols, without tails.
    uint64_t outputs_of(uint64_t symbols) const;

    //! What follows a packet's last symbol.
    size_t tail() const { return d_flank; }

    //! For the next launch, the numbers of symbols after which packets end. It waits if they
    //! matter.
    void end_packets(const std::vector<size_t>& after);

    //! The output of the next launch at which a symbol starts.
    size_t start_of(size_t symbol) const;

    amount fit(amount limit) const override;
    void run(const job& work) override;
    void advance(amount done) override;
    void restart() override { d_has_ends = false; }

private:
    const opencl::queue& d_queue;
    const size_t d_length;
    size_t d_flank;
    size_t d_widest = 0;
    std::vector<cl_uint> d_starts{ 0 };
    opencl::buffer d_device_starts;
    opencl::kernel d_kernel;
    size_t d_turn = 0;

    std::vector<cl_uint> d_ends; //!< It begins with 0 if the last launch has ended a packet.
    opencl::buffer d_device_ends;
    bool d_has_ends = false; //!< Those of the next launch
};

} // namespace gr::cldsp::ops
