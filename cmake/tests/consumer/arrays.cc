// SPDX-License-Identifier: GPL-3.0-or-later
// A chain without a flowgraph: it prints the sums of neighbours among 1, 2 and 3, each times 7.
#include <gnuradio/cldsp/fir_filter.h>
#include <gnuradio/cldsp/multiply_const.h>
#include <gnuradio/cldsp/pipeline.h>

#include <iostream>

int main()
{
    using namespace gr::cldsp;
    pipeline chain({ multiply_const_ff::make(7), fir_filter_fff::make(1, { 1, 1 }) });
    for (const auto& part : { std::vector<float>{ 1, 2 }, std::vector<float>{ 3 } }) {
        for (const float value : chain.run<float>(part)) {
            std::cout << value << '\n';
        }
    }
}
