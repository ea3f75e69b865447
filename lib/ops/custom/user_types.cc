// SPDX-License-Identifier: GPL-3.0-or-later
#include "ops/custom/user_types.h"

#include <cmath>
#include <limits>
#include <map>
#include <sstream>
#include <stdexcept>

namespace gr::cldsp::ops {

namespace {

[[noreturn]] void refuse(const std::string& what, const scalar& value, const std::string& why)
{
    std::ostringstream text;
    text.imbue(std::locale::classic());
    text << what << " cannot be ";
    std::visit([&](auto number) { text << number; }, value);
    throw std::invalid_argument(text.str() + ": " + why);
}

std::complex<double> as_complex(const scalar& value)
{
    return std::visit([](auto number) { return std::complex<double>(number); }, value);
}

//! The bits of `value` if it is a whole number that `type` can hold.
std::optional<uint64_t> integer_bits(const scalar& value, const builtin_type& type)
{
    bool negative = false;
    uint64_t bits = 0;
    if (const auto* const whole = std::get_if<int64_t>(&value)) {
        negative = *whole < 0;
        bits = *whole;
    } else if (const auto* const large = std::get_if<uint64_t>(&value)) {
        bits = *large;
    } else if (const double real = as_complex(value).real();
               real == std::trunc(real) && real >= -0x1p63 && real < 0x1p64) {
        negative = real < 0;
        bits = negative ? uint64_t(int64_t(real)) : uint64_t(real);
    } else {
        return {};
    }
    const bool has_sign = type.kind == builtin_type::signed_integer;
    const uint64_t most = ~uint64_t{ 0 } >> (64 - 8 * type.part_size + (has_sign ? 1 : 0));
    const bool fits = negative ? has_sign && ~bits <= most : bits <= most;
    return fits ? std::optional(bits) : std::nullopt;
}

} // namespace

std::optional<builtin_type> builtin_type::find(const std::string& name)
{
    static const std::vector<builtin_type> parts{
        { "char", signed_integer, 1 },  { "uchar", unsigned_integer, 1 },
        { "short", signed_integer, 2 }, { "ushort", unsigned_integer, 2 },
        { "int", signed_integer, 4 },   { "uint", unsigned_integer, 4 },
        { "long", signed_integer, 8 },  { "ulong", unsigned_integer, 8 },
        { "float", floating, 4 },       { "double", floating, 8 },
    };
    for (const builtin_type& part : parts) {
        for (const size_t width : { 1, 2, 4, 8, 16 }) {
            if (name == part.name + (width == 1 ? "" : std::to_string(width))) {
                return builtin_type{ name, part.kind, part.part_size, width };
            }
        }
    }
    return {};
}

builtin_type builtin_type::of_port(const std::string& name)
{
    static const std::map<std::string, std::string> aliases{
        { "complex", "float2" }, { "complex64", "float2" }, { "complex128", "double2" },
        { "float32", "float" },  { "float64", "double" },   { "byte", "uchar" },
        { "int8", "char" },      { "uint8", "uchar" },      { "int16", "short" },
        { "uint16", "ushort" },  { "int32", "int" },        { "uint32", "uint" },
        { "int64", "long" },     { "uint64", "ulong" },
    };
    const auto alias = aliases.find(name);
    if (const auto found = find(alias == aliases.end() ? name : alias->second)) {
        return *found;
    }
    throw std::invalid_argument("'" + name +
                                "' is not a port type. Use complex, float, int, short, byte, a "
                                "NumPy name such as uint16, or an OpenCL name such as short2.");
}

bool builtin_type::stands_for(const builtin_type& other) const
{
    return (kind == floating) == (other.kind == floating) && part_size == other.part_size &&
           width == other.width;
}

opencl::argument builtin_type::encode(const scalar& value, const std::string& what) const
{
    const std::complex<double> number = as_complex(value);
    if (width > (kind == floating ? 2 : 1)) {
        throw std::invalid_argument(what + " is a vector; pass its parts one by one");
    }
    if (width == 1 && number.imag() != 0) {
        refuse(what, value, "it is not complex");
    }
    if (kind != floating) {
        const std::optional<uint64_t> bits = integer_bits(value, *this);
        if (!bits) {
            refuse(what, value, "it takes whole numbers within its range");
        }
        using opencl::argument;
        return part_size == 1   ? argument(uint8_t(*bits))
               : part_size == 2 ? argument(uint16_t(*bits))
               : part_size == 4 ? argument(uint32_t(*bits))
                                : argument(*bits);
    }
    if (part_size == sizeof(double)) {
        return width == 1 ? opencl::argument(std::array{ number.real() }) : number;
    }
    for (const double part : { number.real(), number.imag() }) {
        if (std::isfinite(part) && std::fabs(part) > std::numeric_limits<float>::max()) {
            refuse(what, value, "that is too large for it");
        }
    }
    return width == 1 ? opencl::argument(float(number.real())) : std::complex<float>(number);
}

} // namespace gr::cldsp::ops
