// SPDX-License-Identifier: GPL-3.0-or-later
#include "ops/arrays/array_ports.h"

#include "ops/recordings/packing.h"

namespace gr::cldsp::ops {

sample_format parse_sample_format(const std::string& name)
{
    const size_t bits = packing::one_of({ "cf32", "ci8", "ci4" }, "sample_format", name).bits;
    return bits == 32 ? sample_format::cf32 : bits == 8 ? sample_format::ci8 : sample_format::ci4;
}

port_group array_inputs(size_t antennas, size_t polarizations, size_t channels,
                        sample_format format)
{
    if (format == sample_format::ci4) {
        return { channels * polarizations, antennas, 0, "uchar" };
    }
    return { channels * (format == sample_format::ci8 ? 2 : sizeof(complex)),
             antennas * polarizations, 0, format == sample_format::ci8 ? "char" : "float2" };
}

} // namespace gr::cldsp::ops
