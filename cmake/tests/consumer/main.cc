// SPDX-License-Identifier: GPL-3.0-or-later
// The smallest program that uses an installed gr-cldsp: it prints 1, 2 and 3, each times 7.
#include <gnuradio/blocks/vector_sink.h>
#include <gnuradio/blocks/vector_source.h>
#include <gnuradio/cldsp/multiply_const.h>
#include <gnuradio/top_block.h>

#include <iostream>

int main()
{
    const auto graph = gr::make_top_block("consumer");
    const auto multiply = gr::cldsp::multiply_const_ff::make(7);
    const auto sink = gr::blocks::vector_sink_f::make();
    graph->connect(gr::blocks::vector_source_f::make({ 1, 2, 3 }), 0, multiply, 0);
    graph->connect(multiply, 0, sink, 0);
    graph->run();
    for (const float value : sink->data()) {
        std::cout << value << '\n';
    }
}
