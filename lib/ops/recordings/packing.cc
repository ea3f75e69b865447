// SPDX-License-Identifier: GPL-3.0-or-later
#include "ops/recordings/packing.h"

#include "opencl/text.h"

#include <cmath>
#include <regex>
#include <stdexcept>

namespace gr::cldsp::ops {

namespace {

std::optional<packing> parse_format(const std::string& name)
{
    static const std::regex form("([cr])(?:f(32|64)|([siu])(4|8|16|24|32))(_[lb]e)?");
    const std::string text = opencl::normalised(name.substr(0, 100));
    std::smatch parts;
    if (!std::regex_match(text, parts, form)) {
        return {};
    }
    packing found{ parts[1] == "c",
                   parts[2].matched  ? 'f'
                   : parts[3] == "u" ? 'u'
                                     : 's',
                   std::stoul(parts.str(2) + parts.str(4)) };
    found.big_endian = parts[5] == "_be" && found.bits > 8;
    if (found.kind != 'f') {
        // An RTL-SDR's bytes are centred between 127 and 128.
        found.full_scale = found.kind == 'u' && found.bits == 8 ? 127.5 : std::exp2(found.bits - 1);
        found.zero = found.kind == 'u' ? found.full_scale : 0;
    }
    return found;
}

} // namespace

std::optional<packing> packing::named(const std::string& name)
{
    const std::optional<packing> found = parse_format(name);
    return found && found->bits >= 8 ? found : std::nullopt; // Only arrays send samples of 4 bits.
}

packing packing::one_of(const std::vector<std::string>& allowed, const std::string& argument,
                        const std::string& value)
{
    const std::optional<packing> found = parse_format(value);
    std::string choices;
    for (const std::string& each : allowed) {
        if (found && found->name() == parse_format(each).value_or(packing()).name()) {
            return *found;
        }
        choices += (choices.empty() ? "" : each == allowed.back() ? " or " : ", ") + each;
    }
    throw std::invalid_argument(argument + " is \"" + value + "\", but must be " + choices);
}

std::string packing::name() const
{
    return std::string{ complex ? 'c' : 'r', kind } + std::to_string(bits) +
           (big_endian ? "_be" : "");
}

} // namespace gr::cldsp::ops
