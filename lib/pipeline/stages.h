// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "graph/merging.h"
#include "ops/op.h"

// The passes that merge a pipeline's work. They change its speed, and nothing else.

namespace gr::cldsp {

//! An op and its inputs. Ops are numbered so that each comes after those that feed it.
struct wired_op {
    static constexpr size_t host = SIZE_MAX;

    struct input {
        size_t edge;
        size_t writer; //!< An op, or `host`
        bool sole;     //!< Whether nothing else, here or on the host, takes any output of that op
    };

    ops::op* op;
    ops::amount capacity;
    std::vector<input> inputs;
};

//! Work that is enqueued together.
struct stage_plan {
    enum kind_type {
        single, //!< One unit. If that has several ops, they are fused.
        batch,  //!< Like units that do not depend on each other, with one launch for each kernel
        bank,   //!< Tuners on one edge. Each is a filter, or a rotator and a filter.
    };

    kind_type kind;

    //! A unit is a tree of ops, in their order. Only the last has readers outside it.
    std::vector<std::vector<size_t>> units;
};

//! Each op is in one stage, and each stage comes after those that feed it.
std::vector<stage_plan> find_stages(const std::vector<wired_op>& all, const merging& passes,
                                    const opencl::device& target);

} // namespace gr::cldsp
