// SPDX-License-Identifier: GPL-3.0-or-later
#include "harness/catalogue.h"

#include <gnuradio/blocks/add_const_ff.h>
#include <gnuradio/blocks/multiply_const.h>
#include <gnuradio/blocks/stream_to_vector.h>
#include <gnuradio/blocks/uchar_to_float.h>
#include <gnuradio/cldsp/interleaved_uchar_to_complex.h>

namespace gr::cldsp::harness {

workload rtl_bytes_workload()
{
    const auto in_four_steps = [] { // Two floats in a row are a complex sample.
        return chain({ blocks::uchar_to_float::make(), blocks::add_const_ff::make(-127.5F),
                       blocks::multiply_const_ff::make(1 / 127.5F),
                       blocks::stream_to_vector::make(sizeof(float), 2) });
    };
    workload work{
        "interleaved_uchar_to_complex",
        "Unsigned bytes to complex",
        [](const target& on) {
            return chain({ interleaved_uchar_to_complex::make(on.device, on.max_batch) });
        },
        { in_four_steps },
    };
    work.input = element::i8;
    work.sample_bytes = 2;
    return work;
}

std::vector<workload> elementwise_workloads()
{
    std::vector<workload> all = table_workloads();
    all.push_back(rtl_bytes_workload());
    return all;
}

} // namespace gr::cldsp::harness
