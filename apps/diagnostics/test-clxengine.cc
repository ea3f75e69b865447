// SPDX-License-Identifier: GPL-3.0-or-later
#include "harness/catalogue.h"
#include "harness/tool.h"

int main(int argc, char** argv)
{
    using namespace gr::cldsp::harness;
    int antennas = 12;
    int integration = 10000;
    bool single = false;
    bool verbose = false;
    tool program("test-clxengine", "Checks and times the X-engine in each sample format",
                 "the number of channels (256)");
    program.count("num_inputs", antennas, "the number of antennas");
    program.count("integration-time", integration, "the spectra in an integration");
    program.flag("single-polarization", single, "one polarisation, not two");
    program.flag("verbose", verbose, "show the size of each format's input");
    program.let_blocks_choose_batches();

    return program.run(argc, argv, [&] {
        const int channels = program.size_or(256);
        const int polarizations = single ? 1 : 2;
        const double streams = double(antennas) * polarizations;
        const double samples = streams * channels * integration;
        const double results = (antennas + 1.0) / 2 * streams * polarizations * channels;
        std::ostream& out = program.out();
        out << "Antennas: " << antennas << "\nPolarizations: " << polarizations
            << "\nChannels: " << channels << "\nIntegration: " << integration
            << "\nBytes in a result: " << with_commas(results * sizeof(gr_complex)) << '\n';

        std::optional<double> complex_rate;
        for (const auto& [format, bytes] :
             { std::pair{ "cf32", 8 }, std::pair{ "ci8", 2 }, std::pair{ "ci4", 1 } }) {
            const workload work =
                xengine_workload(antennas, polarizations, channels, integration, format);
            out << '\n' << work.title << std::endl;
            if (verbose) {
                out << "Bytes in an integration: " << with_commas(samples * bytes) << '\n';
            }
            const verdict found = program.measure(work);
            if (!found.rate) {
                out << "FAILED: " << found.failure << '\n';
                continue;
            }
            const double rate = *found.rate;
            out << "Check: passed\nOpenCL Run Time: " << std::to_string(samples / rate) << " s ("
                << with_commas(rate) << " sps)\nSamples per second: " << with_commas(rate)
                << " in all, " << with_commas(rate / streams)
                << " per stream\nInput bits per second: " << with_commas(8 * bytes * rate) << '\n';
            if (work.input == element::f32) {
                complex_rate = rate;
            } else if (complex_rate) {
                out << "Gain over complex: " << rate / *complex_rate << '\n';
            }
        }
    });
}
