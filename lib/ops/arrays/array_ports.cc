// SPDX-License-Identifier: GPL-3.0-or-later
#include "ops/arrays/array_ports.h"

#include "opencl/text.h"

#include <stdexcept>

namespace gr::cldsp::ops {

sample_format parse_sample_format(const std::string& name)
{
    const std::string wanted = opencl::normalised(name);
    if (wanted != "cf32" && wanted != "ci8" && wanted != "ci4") {
        throw std::invalid_argument("sample_format is \"" + name +
                                    "\", but must be cf32, ci8 or ci4");
    }
    return wanted == "cf32"  ? sample_format::cf32
           : wanted == "ci8" ? sample_format::ci8
                             : sample_format::ci4;
}

port_group array_inputs(size_t antennas, size_t polarizations, size_t channels,
                        sample_format format)
{
    if (format == sample_format::ci4) {
        return { channels * polarizations, antennas };
    }
    return { channels * (format == sample_format::ci8 ? 2 : sizeof(complex)),
             antennas * polarizations };
}

} // namespace gr::cldsp::ops
