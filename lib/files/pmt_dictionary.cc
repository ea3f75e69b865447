// SPDX-License-Identifier: GPL-3.0-or-later
#include "files/pmt_dictionary.h"

#include "files/values.h"

#include <pmt/pmt_serial_tags.h>

#include <cstring>

namespace gr::cldsp::files {

namespace {

class pmt_reader
{
public:
    explicit pmt_reader(std::string_view bytes) : d_rest(bytes) {}

    //! A dictionary is a list of pairs. Before GNU Radio 3.9 its cells were plain pairs too.
    bool read_entry(pmt_numbers& all)
    {
        const uint64_t cell = integer(1);
        if ((cell != PST_DICT && cell != PST_PAIR) || integer(1) != PST_PAIR ||
            integer(1) != PST_SYMBOL) {
            return false;
        }
        const std::string key(take(integer(2)));
        std::vector<double> numbers;
        read_value(numbers, 0);
        if (d_good) {
            all.emplace(key, std::move(numbers));
        }
        return d_good;
    }

private:
    std::string_view take(uint64_t count)
    {
        d_good = d_good && count <= d_rest.size();
        const std::string_view taken = d_rest.substr(0, d_good ? count : 0);
        d_rest.remove_prefix(taken.size());
        return taken;
    }

    uint64_t integer(size_t bytes) { return integer_at(take(bytes), 0, bytes, true); }

    void skip_uniform_vector()
    {
        constexpr std::array<uint64_t, 12> widths{ 1, 1, 2, 2, 4, 4, 8, 8, 4, 8, 8, 16 };
        const uint64_t type = integer(1) & UVI_SUBTYPE_MASK;
        const uint64_t count = integer(4);
        take(integer(1)); // Padding
        d_good = d_good && type < widths.size();
        take(d_good ? count * widths[type] : 0);
    }

    void read_value(std::vector<double>& numbers, int depth)
    {
        constexpr int deepest = 100;
        uint64_t type = integer(1);
        d_good = d_good && depth < deepest;
        for (std::vector<double> unused; d_good && (type == PST_PAIR || type == PST_DICT);) {
            read_value(unused, depth + 1);
            type = integer(1);
        }
        switch (type) {
        case PST_TRUE:
        case PST_FALSE:
            numbers.push_back(type == PST_TRUE ? 1 : 0);
            break;
        case PST_INT32:
            numbers.push_back(int32_t(integer(4)));
            break;
        case PST_INT64:
            numbers.push_back(double(int64_t(integer(8))));
            break;
        case PST_UINT64:
            numbers.push_back(double(integer(8)));
            break;
        case PST_DOUBLE: {
            const uint64_t bits = integer(8);
            std::memcpy(&numbers.emplace_back(), &bits, sizeof(bits));
            break;
        }
        case PST_TUPLE:
        case PST_VECTOR:
            for (uint64_t count = integer(4); d_good && count > 0; --count) {
                read_value(numbers, depth + 1);
            }
            break;
        case PST_SYMBOL:
            take(integer(2));
            break;
        case PST_COMPLEX:
            take(16);
            break;
        case PST_UNIFORM_VECTOR:
            skip_uniform_vector();
            break;
        default:
            d_good = d_good && type == PST_NULL;
        }
    }

    std::string_view d_rest;
    bool d_good = true;
};

} // namespace

pmt_numbers read_pmt_dictionary(std::string_view bytes)
{
    pmt_numbers all;
    for (pmt_reader reader(bytes); reader.read_entry(all);) {
    }
    return all;
}

} // namespace gr::cldsp::files
