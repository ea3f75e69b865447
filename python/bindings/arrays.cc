// SPDX-License-Identifier: GPL-3.0-or-later
#include "binding.h"

#include <gnuradio/cldsp/pfb_channelizer.h>
#include <gnuradio/cldsp/xengine.h>

namespace gr::cldsp::bindings {

void bind_arrays(py::module& module)
{
    bind_block<pfb_channelizer>(
        module, "pfb_channelizer",
        "Splits a stream into equally spaced channels, with the values of pfb.channelizer_ccf. "
        "There is a port, or a vector element, for each entry of channel_map; empty means all.",
        "num_channels"_a, "taps"_a, "oversample_rate"_a = 1.0, "channel_map"_a = std::vector<int>(),
        "vector_output"_a = false)
        .def("taps", &pfb_channelizer::taps, without_gil(), "The taps, in the order given.")
        .def("set_taps", &pfb_channelizer::set_taps, "taps"_a, without_gil(),
             "Changes the taps, and their number, while running.")
        .def("channel_map", &pfb_channelizer::channel_map, without_gil(),
             "The channel of each output.")
        .def("set_channel_map", &pfb_channelizer::set_channel_map, "channel_map"_a, without_gil(),
             "Chooses other channels for the same number of outputs.");

    bind_block<xengine>(module, "xengine",
                        "Correlates every pair of antennas. Each `integration` spectra give one "
                        "vector of baselines "
                        "for each channel. sample_format is 'cf32', 'ci8' or 'ci4'.",
                        "num_antennas"_a, "num_polarizations"_a, "num_channels"_a, "integration"_a,
                        "sample_format"_a = "cf32", "full_matrix"_a = false)
        .def("uses_tensor_cores", &xengine::uses_tensor_cores, without_gil(),
             "Whether NVIDIA's tensor cores do the work.");
}

} // namespace gr::cldsp::bindings
