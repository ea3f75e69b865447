// SPDX-License-Identifier: GPL-3.0-or-later
#include "files/recorder_names.h"

#include "opencl/text.h"

#include <algorithm>
#include <climits>
#include <map>
#include <regex>
#include <set>
#include <sstream>

namespace gr::cldsp::files {

namespace {

//! The number may have any mark for its decimal point.
double scaled_number(std::string digits, const std::string& prefix = "")
{
    std::replace_if(
        digits.begin(), digits.end(), [](char each) { return each == '_' || each == ','; }, '.');
    std::istringstream text(digits + (prefix == "k"   ? "e3"
                                      : prefix == "m" ? "e6"
                                      : prefix == "g" ? "e9"
                                                      : ""));
    text.imbue(std::locale::classic());
    double value = 0;
    text >> value;
    return value;
}

std::optional<ops::packing> format_by_suffix(const std::string& suffix, bool satdump)
{
    static const std::map<std::string, std::string> others{
        { ".fc32", "cf32" },      { ".cfile", "cf32" },     { ".fc64", "cf64" },
        { ".sc32", "cs32" },      { ".sc16", "cs16" },      { ".sc8", "cs8" },
        { ".c16", "cs16" },       { ".c8", "cs8" },         { ".complex", "cf32" },
        { ".complex16u", "cu8" }, { ".complex16s", "cs8" }, { ".complex32u", "cu16" },
        { ".complex32s", "cs16" }
    };
    if (others.count(suffix) > 0) {
        return ops::packing::named(others.at(suffix));
    }
    // SatDump's .s16 is complex, and that of other programs real.
    const std::string name = suffix.empty() ? "" : suffix.substr(1);
    const auto format = ops::packing::named(name);
    return format || !satdump ? format : ops::packing::named("c" + name);
}

//! A name in lower case, from which facts are taken out one after another.
class name_reader
{
public:
    explicit name_reader(const std::filesystem::path& path)
        : d_rest(opencl::normalised(path.filename().native()))
    {
    }

    //! If the pattern is there, its groups are kept and it leaves a gap.
    bool take(const std::string& pattern)
    {
        std::smatch found;
        if (!std::regex_search(d_rest, found, std::regex(pattern))) {
            return false;
        }
        d_groups.assign(found.begin(), found.end());
        d_rest = found.prefix().str() + " | " + found.suffix().str();
        return true;
    }

    const std::string& group(size_t index) const { return d_groups.at(index); }

    std::optional<instant> time() const
    {
        std::array<int, 6> parts{};
        for (size_t i = 0; i < parts.size(); ++i) {
            parts[i] = std::stoi(group(i + 1));
        }
        return instant::of(parts);
    }

    //! Every reading of the numbers with this unit. That of "2_4Msps" may be 4 or 2.4.
    std::set<double> values(const std::string& unit)
    {
        std::set<double> all;
        while (take(R"((?:^|[-_ (])(\d{1,3}(?:[_,]\d{3})*(?:[_,]\d{3}[_,]\d{3}|[_,]0\d\d)))" +
                    unit + "(?![a-z0-9])")) {
            all.insert(scaled_number(std::regex_replace(group(1), std::regex("[_,]"), "")));
        }
        while (take(R"((?:^|[-_ ,(])(?:(\d{1,3})[-_ ,])?(\d+(\.\d+)?) ?([kmg]?))" + unit +
                    "(?![a-z0-9])")) {
            all.insert(scaled_number(group(2), group(4)));
            if (!group(1).empty() && group(3).empty() && !group(4).empty()) {
                all.insert(scaled_number(group(1) + "." + group(2), group(4)));
            } else if (!group(1).empty() && group(3).empty() && group(2).size() == 3) {
                all.insert(scaled_number(group(1) + group(2), group(4)));
            }
        }
        return all;
    }

private:
    std::string d_rest;
    std::vector<std::string> d_groups;
};

const std::string compact_time = R"((\d{4})(\d\d)(\d\d)_(\d\d)(\d\d)(\d\d))";
const std::string dashed_time = R"((\d{4})-(\d\d)-(\d\d)_(\d\d)-(\d\d)-(\d\d))";

//! Recorders whose numbers are told apart by their places. Returns whether it was one.
bool read_fixed_name(name_reader name, dataset& found)
{
    capture& first = found.captures.front();
    if (name.take("gqrx_" + compact_time + R"(_(\d+)_(\d+)_fc)")) {
        first = { 0, 0, scaled_number(name.group(8)), scaled_number(name.group(7)), name.time() };
    } else if (name.take("sigdigger_" + compact_time + R"(z_(\d+)_(\d+)_float32_iq)")) {
        first = { 0, 0, scaled_number(name.group(7)), scaled_number(name.group(8)), name.time() };
    } else {
        return false;
    }
    found.format = found.format.value_or(ops::packing());
    return true;
}

void read_units(name_reader name, dataset& found)
{
    capture& first = found.captures.front();
    const std::string decimal = R"((\d+(?:[_,.]\d+)?)([kmg]?))";
    const std::string urh = "-" + decimal + "hz-" + decimal + "sps";
    if (name.take(R"(\d{8}_\d{6})" + urh) || name.take(urh + R"(.*\.complex)")) {
        first.center_freq = scaled_number(name.group(1), name.group(2));
        first.sample_rate = scaled_number(name.group(3), name.group(4));
        return;
    }
    if (name.take(compact_time + "z")) {
        first.start_time = name.time();
    } else if (name.take(dashed_time + R"((?:-[\d.]+)?(?=_\d+sps_\d+hz))")) { // SatDump
        first.start_time = name.time();
        found.format = format_by_suffix(suffix_of(found.file), true);
    }
    while (name.take(R"(\d{4}-\d\d-\d\d|\d\d-\d\d-\d\d(?=[-_ ]))")) { // They are not decimals.
    }

    std::set<double> rates = name.values("(?:sps|s-s)");
    std::set<double> centres = name.values("hz");
    // rtl_433 leaves the units out.
    const std::string bare = R"((?:^|[-_ ])(\d+(?:\.\d+)?))";
    if (rates.empty() && centres.empty() &&
        name.take(bare + R"(([mg])_(\d+(?:\.\d+)?)k(?![a-z0-9]))")) {
        centres = { scaled_number(name.group(1), name.group(2)) };
        rates = { scaled_number(name.group(3), "k") };
    } else if (rates.empty() && !centres.empty() && name.take(bare + "k(?![a-z0-9])")) {
        rates = { scaled_number(name.group(1), "k") };
    }
    if ((!centres.empty() || !rates.empty()) && name.take(bare + "m(?![a-z0-9])")) {
        centres.insert(scaled_number(name.group(1), "m"));
    }
    if (rates.size() == 1 && *rates.begin() > 0) {
        first.sample_rate = *rates.begin();
    }
    if (centres.size() == 1) {
        first.center_freq = *centres.begin();
    }
    found.name_has_several_centres = centres.size() > 1;
}

} // namespace

std::string suffix_of(const std::filesystem::path& path)
{
    return opencl::normalised(path.extension().native());
}

dataset dataset_by_name(const std::filesystem::path& path)
{
    dataset found{ path };
    if (path.filename().native().size() > NAME_MAX) {
        refuse(path, "its name is too long");
    }
    found.format = format_by_suffix(suffix_of(path), false);
    if (const name_reader name(path); !read_fixed_name(name, found)) {
        read_units(name, found);
    }
    return found;
}

} // namespace gr::cldsp::files
