// SPDX-License-Identifier: GPL-3.0-or-later
#include "harness/catalogue.h"
#include "harness/tool.h"

#include <algorithm>

int main(int argc, char** argv)
{
    using namespace gr::cldsp::harness;
    int inputs = 2;
    int max_lag = 512;
    bool complex_input = false;
    bool fft_only = false;
    tool program("test-clxcorrelate", "Checks and times the delay finder and the FFT correlator",
                 "the samples in a frame (8192)");
    program.count("num_inputs", inputs, "the number of inputs");
    program.count("maxsearch", max_lag,
                  "the largest delay looked for; at most 70% of a frame, which 0 chooses", 0);
    program.flag("input_complex", complex_input, "give the delay finder complex samples");
    program.flag("fftonly", fft_only, "test only the FFT correlator");
    program.let_blocks_choose_batches();

    return program.run(argc, argv, [&] {
        const int frame = program.size_or(8192);
        if (!fft_only) {
            const int most = int(0.7 * frame);
            const int reach = max_lag > 0 ? std::min(max_lag, most) : most;
            program.report(correlator_workload(inputs, frame, reach, complex_input), inputs);
        }
        program.report(circular_correlator_workload(frame, inputs), inputs);
    });
}
