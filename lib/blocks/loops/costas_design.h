// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "blocks/loops/carrier_block.h"

namespace gr::cldsp {

struct costas_design : carrier_rule {
    costas_design(unsigned points, bool uses_snr) : order(points), soft(uses_snr)
    {
        more[0] = 1; // The noise's power
    }

    unsigned order;
    bool soft;

    ops::loop_design design() const
    {
        if (order != 2 && order != 4 && order != 8) {
            throw std::invalid_argument("order is " + std::to_string(order) +
                                        ", but must be 2, 4 or 8");
        }
        return { "costas",
                 opencl::defines().set("ORDER", order).set("SOFT", soft),
                 ops::samples::complex,
                 ops::samples::complex,
                 3,
                 1,
                 rule() };
    }
};

} // namespace gr::cldsp
