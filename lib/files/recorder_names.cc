// SPDX-License-Identifier: GPL-3.0-or-later
#include "files/recorder_names.h"

#include "opencl/text.h"

#include <algorithm>
#include <climits>
#include <cmath>
#include <map>
#include <mutex>
#include <regex>

namespace gr::cldsp::files {

namespace {

//! The number may have any mark for its decimal point.
double scaled_number(std::string digits, const std::string& prefix = "")
{
    std::replace_if(
        digits.begin(), digits.end(), [](char each) { return each == '_' || each == ','; }, '.');
    const char* const exponent = prefix == "k"   ? "e3"
                                 : prefix == "m" ? "e6"
                                 : prefix == "g" ? "e9"
                                                 : "";
    return plain_number(digits + exponent).value_or(0);
}

//! Compiling a pattern takes far longer than searching a name with it.
const std::regex& compiled(const std::string& pattern)
{
    static std::mutex mutex;
    static std::map<std::string, std::regex> all;
    const std::lock_guard lock(mutex);
    return all.try_emplace(pattern, pattern).first->second;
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

    bool has(const std::string& pattern) const
    {
        return std::regex_search(d_rest, compiled(pattern));
    }

    //! If the pattern is there, its groups are kept and it leaves a gap.
    bool take(const std::string& pattern)
    {
        std::smatch found;
        if (!std::regex_search(d_rest, found, compiled(pattern))) {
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
            all.insert(scaled_number(std::regex_replace(group(1), compiled("[_,]"), "")));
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

const std::string unitless = R"((?:^|[-_ ])(\d+(?:\.\d+)?))";

//! A figure above this is taken for a centre, since radios seldom record at such a rate.
constexpr double highest_usual_rate = 65e6;

//! Recorders whose numbers are told apart by their places. Returns whether it was one.
bool read_fixed_name(name_reader name, name_facts& facts)
{
    const std::string decimal = R"((\d+(?:[_,.]\d+)?)([kmg]?))";
    const std::string urh = "-" + decimal + "hz-" + decimal + "sps";
    const std::string scientific = R"((\d+(?:\.\d+)?e[-+]?\d+))";
    const auto set = [&](double centre, double rate) {
        facts.centres = { centre };
        facts.centre_is_named = true;
        facts.sample_rate = rate;
    };
    const auto number = [&](size_t group) { return scaled_number(name.group(group)); };
    if (name.take("gqrx_" + compact_time + R"(_(\d+)_(\d+)_fc)")) {
        set(number(7), number(8));
    } else if (name.take("sigdigger_" + compact_time + R"(z_(\d+)_(\d+)_float32_iq)")) {
        set(number(8), number(7));
    } else if (name.take("-f" + scientific + "-s" + scientific)) { // osmocom_fft's time is local.
        set(number(1), number(2));
        return true;
    } else if (name.take(R"(\d{8}_\d{6})" + urh) || name.take(urh + R"(.*\.complex)")) {
        set(scaled_number(name.group(1), name.group(2)),
            scaled_number(name.group(3), name.group(4)));
        return true;
    } else {
        return false;
    }
    facts.start_time = name.time();
    facts.format = facts.format.value_or(ops::packing());
    return true;
}

void read_time(name_reader& name, const std::string& suffix, name_facts& facts)
{
    // These recorders put no figure in hertz into a name but the centre. The last is SDR Console.
    facts.centre_is_named =
        name.has(R"(^(sdrsharp|hdsdr|sdruno|sdrconnect)_|^baseband_\d+hz_\d\d-\d\d-\d\d|)"
                 R"(\d\d-[a-z]{3}-\d{4} \d{6})");
    const std::string iso_time = R"((\d{4})(\d\d)(\d\d)t(\d\d)(\d\d)(\d\d)z)";
    if (name.take(iso_time + R"(_(\d+)(?=(?:_.*)?_iq(?![a-z0-9])))")) { // KiwiSDR
        facts.start_time = name.time();
        facts.centres = { scaled_number(name.group(7)) };
        facts.centre_is_named = true;
    } else if (name.take(compact_time + "z") || name.take(iso_time)) {
        facts.start_time = name.time();
    } else if (name.take(dashed_time + R"((?:-[\d.]+)?(?=_\d+sps_\d+hz))")) { // SatDump
        facts.start_time = name.time();
        facts.format = format_by_suffix(suffix, true);
        facts.centre_is_named = true;
    } else if (name.take(R"((\d{4})-(\d\d)-(\d\d)t(\d\d)_(\d\d)_(\d\d)_(\d{3})(?!\d))")) {
        if (const auto time = name.time()) {
            facts.start_time = time->after(scaled_number(name.group(7)) / 1e3);
        }
        facts.is_sdrangel = true;
    }
    while (name.take(R"(\d{4}-\d\d-\d\d|\d\d-\d\d-\d\d(?=[-_ ]))")) { // They are not decimals.
    }
}

//! Figures in hertz after a word that says what they are, as in "fs_4MHz".
void read_labels(name_reader& name, std::set<double>& rates, name_facts& facts)
{
    const auto take = [&](const std::string& labels) {
        return name.take("(?:^|[-_ (])(?:" + labels + R"()[-_ =]?(\d+(?:\.\d+)?) ?([kmg]?)hz)");
    };
    const auto value = [&] { return scaled_number(name.group(1), name.group(2)); };
    while (take("fs|sr|rate|samplerate")) {
        rates.insert(value());
    }
    while (take("bw|bandwidth")) {
    }
    if (take("fc|cf|freq|centre|center")) {
        facts.centres.insert(value());
        facts.centre_is_named = true;
    }
}

//! rtl_433 leaves the units out: "M" marks the centre, and "k" the rate.
void read_rtl_433(name_reader& name, std::set<double>& rates, std::set<double>& centres)
{
    const bool own_name = name.has(R"(^g_?\d+_)");
    if (rates.empty() && centres.empty() &&
        name.take(unitless + R"(([mg])_(\d+(?:\.\d+)?)k(?![a-z0-9]))")) {
        centres = { scaled_number(name.group(1), name.group(2)) };
        rates = { scaled_number(name.group(3), "k") };
    } else if (rates.empty() && name.take(unitless + "k(?![a-z0-9])")) {
        const double rate = scaled_number(name.group(1), "k");
        const bool rtl_sdr = name.has(R"(\.cu8$)") &&
                             ((rate > 225e3 && rate <= 300e3) || (rate > 900e3 && rate <= 3.2e6));
        if (own_name || rtl_sdr || !centres.empty()) {
            rates = { rate };
        }
    }
    if ((own_name || !centres.empty() || !rates.empty()) && name.take(unitless + "m(?![a-z0-9])")) {
        centres.insert(scaled_number(name.group(1), "m"));
    }
}

void read_units(name_reader& name, name_facts& facts)
{
    std::set<double> rates = name.values("(?:sps|s-s)");
    read_labels(name, rates, facts);
    if (facts.centres.empty()) {
        facts.centres = name.values("hz");
        read_rtl_433(name, rates, facts.centres);
    }
    if (rates.size() == 1 && *rates.begin() > 0) {
        facts.sample_rate = *rates.begin();
    }
}

} // namespace

void name_facts::complete(dataset& found) const
{
    capture& first = found.captures.front();
    first.sample_rate = first.sample_rate ? first.sample_rate : sample_rate;
    first.start_time = first.start_time ? first.start_time : start_time;
    if (first.center_freq) {
        return;
    }
    std::vector<double> left;
    const double rate = first.sample_rate.value_or(0);
    // People write 2MHz for 2.048 MS/s.
    std::copy_if(centres.begin(), centres.end(), std::back_inserter(left), [&](double each) {
        return centre_is_named || std::abs(each - rate) > 0.05 * rate;
    });
    if (left.size() > 1) {
        found.note("has a name that can be read as more than one centre frequency");
    } else if (!left.empty() && !centre_is_named && rate == 0 && left[0] <= highest_usual_rate) {
        found.note("has a figure in its name that may be the sample rate or the centre frequency");
    } else if (!left.empty()) {
        for (capture& each : found.captures) {
            each.center_freq = each.center_freq.value_or(left[0]);
        }
    }
}

std::string suffix_of(const std::filesystem::path& path)
{
    return opencl::normalised(path.extension().native());
}

name_facts facts_in_name(const std::filesystem::path& path)
{
    if (path.filename().native().size() > NAME_MAX) {
        refuse(path, "its name is too long");
    }
    name_facts facts{ format_by_suffix(suffix_of(path), false) };
    if (name_reader name(path); !read_fixed_name(name, facts)) {
        read_time(name, suffix_of(path), facts);
        read_units(name, facts);
    }
    return facts;
}

} // namespace gr::cldsp::files
