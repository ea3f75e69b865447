// SPDX-License-Identifier: GPL-3.0-or-later
#include "harness/catalogue.h"
#include "harness/tool.h"

int main(int argc, char** argv)
{
    using namespace gr::cldsp::harness;
    tool program("test-clfft", "Checks each bin of the FFT against stock's, and times both",
                 "the FFT size (8192)");
    program.let_blocks_choose_batches();
    return program.run(argc, argv, [&] {
        for (const bool forward : { true, false }) {
            program.report(fft_workload(program.size_or(8192), forward, false));
        }
    });
}
