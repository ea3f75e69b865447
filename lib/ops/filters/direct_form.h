// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "ops/filters/convolver.h"

namespace gr::cldsp::ops {

//! How kernels/filters/fir_direct.cl spreads its work. The outputs of a work-group are a tile.
struct direct_layout {
    //! A shorter period would leave most of each cache line that a load touches unused.
    static constexpr size_t least_period = 8;

    bool wide;
    size_t group;
    size_t share;
    size_t lanes = 1;
    size_t apart;  //!< Outputs from one of a work-item's to its next
    size_t period; //!< The same in inputs

    direct_layout(const opencl::context& where, const filter_bank& bank, size_t most_group);

    size_t sub_groups() const { return group / lanes; }
    size_t stretch() const { return share * apart; }
    size_t tiles(size_t outputs, size_t vlen) const;
};

//! The numbers of some tiles. Only the device knows how many.
struct tile_list {
    opencl::argument entries;
    opencl::argument lengths;
    cl_uint which_length; //!< The one of `lengths` that is this list's
};

//! Applies a bank as plain sums of products.
class direct_form : public convolver
{
public:
    //! One that is `listed` has run_listed() in place of run().
    direct_form(const opencl::queue& owner, const filter_bank& bank, bool listed = false);

    const direct_layout& layout() const { return d_layout; }

    void tune(size_t channel, tap_shifter& taps, cl_ulong step) override;
    void run(const job& work, const filter_position& at) override;
    std::optional<chain_host> as_chain_host() override
    {
        return chain_host{ &d_kernel, d_layout.group, {}, {} };
    }

    //! Makes the outputs of the listed tiles, and leaves the others as they are.
    void run_listed(const job& work, const filter_position& at, const tile_list& list);

private:
    opencl::kernel build(const filter_bank& bank, bool listed) const;
    std::vector<opencl::argument> arguments(const job& work, const filter_position& at) const;

    const opencl::queue& d_queue;
    size_t d_decimation;
    size_t d_interpolation;
    size_t d_history;
    size_t d_vlen;
    opencl::buffer d_taps;
    direct_layout d_layout;
    opencl::kernel d_kernel;
};

} // namespace gr::cldsp::ops
