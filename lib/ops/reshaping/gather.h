// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "ops/op.h"

#include <optional>

namespace gr::cldsp::ops {

constexpr size_t max_item_bytes = size_t{ 1 } << 30;
constexpr size_t max_ports = 65535;

inline size_t checked_item_size(size_t bytes)
{
    return count_in_range("itemsize", bytes, 1, max_item_bytes);
}

//! An op that only moves items, whatever they hold.
class gather : public op
{
public:
    void run(const job& work) final;

protected:
    //! As in kernels/reshaping/gather.cl, but the width, the start and the steps are in bytes.
    struct pattern {
        size_t width;
        size_t zeros = 0;
        size_t phase = 0;
        size_t group = 1;
        size_t first = 0;
        size_t group_step = 0;
        size_t piece_step = 0;
        size_t port_step = 0;
        size_t gap_at = 0;
        size_t gap = 0;
    };

    //! Items and pieces must be multiples of `item_size`.
    gather(const opencl::queue& owner, size_t item_size);

    virtual pattern pattern_for(const job& work) const = 0;

    const size_t d_item_size;

private:
    size_t d_unit;
    size_t d_run;
    opencl::kernel d_kernel;
};

//! The same bytes as items of another size: `count` to one, or with `splitting` one to `count`.
class regroup : public op
{
public:
    regroup(const opencl::queue& owner, size_t item_size, size_t count, bool splitting);

    void run(const job& /*work*/) override {}
};

//! Between one port and many, each of which has every n-th block of items.
class commutator : public gather
{
public:
    struct design {
        bool dealing; //!< From the one port to the many
        size_t item_size;
        std::optional<size_t> ports; //!< Unless the flowgraph decides
        bool vectors;                //!< Whether an item of the one port is a whole round
        size_t block = 1;            //!< Items
    };

    commutator(const opencl::queue& owner, const design& wanted);

    void connect(size_t inputs, size_t outputs) override;

private:
    pattern pattern_for(const job& work) const override;
    void set_rates(size_t ports);

    design d_design;
};

//! Keeps `kept` items of each `period`, from `offset` on and round its end.
class excerpt : public gather
{
public:
    struct design {
        size_t item_size;
        int64_t kept;
        int64_t period;
        int64_t offset;
    };

    excerpt(const opencl::queue& owner, const design& wanted);

private:
    pattern pattern_for(const job& work) const override;

    size_t d_offset;
};

} // namespace gr::cldsp::ops
