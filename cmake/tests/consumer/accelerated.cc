// SPDX-License-Identifier: GPL-3.0-or-later
// A program of stock blocks with one call of ours. It prints 1, 2 and 3, each times 7, and its
// report.
#include <gnuradio/blocks/multiply_const.h>
#include <gnuradio/blocks/vector_sink.h>
#include <gnuradio/blocks/vector_source.h>
#include <gnuradio/cldsp/accelerate.h>

#include <iostream>

int main()
{
    gr::cldsp::accelerate();
    const auto graph = gr::make_top_block("accelerated");
    const auto multiply = gr::blocks::multiply_const_ff::make(7);
    const auto sink = gr::blocks::vector_sink_f::make();
    graph->connect(gr::blocks::vector_source_f::make({ 1, 2, 3 }), 0, multiply, 0);
    graph->connect(multiply, 0, sink, 0);
    graph->run();
    for (const float value : sink->data()) {
        std::cout << value << '\n';
    }
    std::cout << gr::cldsp::acceleration::report_of(*graph) << '\n';
}
