// SPDX-License-Identifier: GPL-3.0-or-later
// A report in words and as a drawing.
#include "placing/report.h"

#include <boost/algorithm/string.hpp>
#include <boost/format.hpp>
#include <nlohmann/json.hpp>

#include <map>
#include <set>

namespace gr::cldsp {

namespace {

using json = nlohmann::ordered_json;

//! Fewer like blocks than this keep their own names.
constexpr size_t least_group = 3;

//! A stage that is at work for this share of the time sets the pace, whatever the others add up to.
constexpr double saturated = 0.8;
constexpr double busy_enough = 0.5;

template <class... Values>
std::string printed(const std::string& form, const Values&... values)
{
    return (boost::format(form) % ... % values).str();
}

double number_or_zero(const json& value) { return value.is_number() ? value.get<double>() : 0; }

//! Blocks of one kind that are on the same side for the same reason, or one block.
struct row {
    std::vector<const json*> blocks;

    const json& operator[](const char* key) const { return blocks.front()->at(key); }
    std::string text(const char* key) const { return (*this)[key]; }
    bool on_device() const { return !(*this)["device"].is_null(); }

    std::string label() const
    {
        return blocks.size() == 1 ? text("name") : printed("%d x %s", blocks.size(), text("kind"));
    }

    double sum(const char* key) const
    {
        double total = 0;
        for (const json* each : blocks) {
            total += number_or_zero(each->at(key));
        }
        return total;
    }
};

std::vector<row> rows_of(const json& blocks)
{
    const auto key_of = [](const json& each) {
        return json{ each["kind"], each["device"], each["reason"], each["error"] }.dump();
    };
    std::map<std::string, size_t> counts;
    for (const json& each : blocks) {
        ++counts[key_of(each)];
    }
    std::map<std::string, size_t> places;
    std::vector<row> rows;
    for (const json& each : blocks) {
        const std::string key = key_of(each);
        const size_t place = counts[key] < least_group
                                 ? rows.size()
                                 : places.emplace(key, rows.size()).first->second;
        rows.resize(std::max(rows.size(), place + 1));
        rows[place].blocks.push_back(&each);
    }
    return rows;
}

std::map<std::string, const row*> rows_by_name(const std::vector<row>& rows)
{
    std::map<std::string, const row*> found;
    for (const row& each : rows) {
        for (const json* block : each.blocks) {
            found[block->at("name")] = &each;
        }
    }
    return found;
}

std::string what_moved(const json& report, bool ran)
{
    std::set<std::string> devices;
    size_t count = 0;
    for (const json& each : report["blocks"]) {
        if (each["device"].is_string()) {
            devices.insert(each["device"].get<std::string>());
            ++count;
        }
    }
    return count == 0 ? printed("None of %d blocks %s on a device.", report["blocks"].size(),
                                ran ? "ran" : "would run")
                      : printed("%d of %d blocks %s on %s.", count, report["blocks"].size(),
                                ran ? "ran" : "would run", boost::join(devices, " and "));
}

//! The host's block that sends the most bytes back to the device after taking them from there.
std::string splitter_of(const json& report)
{
    std::set<std::string> fed;
    for (const json& each : report["crossings"]) {
        if (each["way"] == "from_device") {
            fed.insert(each["to"].begin(), each["to"].end());
        }
    }
    for (const json& each : report["crossings"]) {
        if (each["way"] == "to_device" && fed.count(each["from"]) > 0) {
            return each["from"];
        }
    }
    return "";
}

std::string help_with(const row& slowest, const json& report)
{
    const auto is_reader = [&](const json& stream) {
        return &report["blocks"][stream[1].get<size_t>()] == slowest.blocks.front();
    };
    if (slowest["sets_pace"]) {
        return "Nothing would speed it up, since the flowgraph keeps up with that pace.";
    }
    if (std::none_of(report["streams"].begin(), report["streams"].end(), is_reader) &&
        (slowest["swapped"] || !slowest["has_twin"] || slowest.text("kind") == "file_source")) {
        return "A faster source would help, or one with fewer bytes for each sample.";
    }
    if (!slowest["has_twin"]) {
        return printed("A twin for %s would help. cldsp.register_twin() adds one.",
                       slowest.text("kind"));
    }
    return printed("Its twin might help, but it stayed stock: %s.", slowest.text("reason"));
}

//! Two lines: what sets the pace, and what would help.
std::vector<std::string> pace_and_help(const json& report, const std::vector<row>& rows)
{
    const auto rank = [](const row& each) {
        double most = 0;
        for (const json* block : each.blocks) {
            most = std::max(most, number_or_zero(block->at("busy")));
        }
        return std::pair(most >= saturated, each.sum("busy"));
    };
    const auto slowest = std::max_element(
        rows.begin(), rows.end(), [&](const row& a, const row& b) { return rank(a) < rank(b); });
    const double host = slowest != rows.end() ? slowest->sum("busy") : 0;
    const double device = report["device_busy"];
    if (host >= busy_enough && (rank(*slowest).first || device < saturated)) {
        return {
            slowest->blocks.size() == 1
                ? printed("%s sets the pace: it is at work %.0f%% of the time.", slowest->label(),
                          100 * host)
                : printed(
                      "%s set the pace: together they are at work for %.1f times the run's length.",
                      slowest->label(), host),
            help_with(*slowest, report)
        };
    }
    if (device >= busy_enough) {
        const std::string splitter = splitter_of(report);
        return { printed("The device sets the pace: it is at work %.0f%% of the time.",
                         100 * device),
                 splitter.empty()
                     ? "A faster device would help."
                     : printed("A twin for %s would help, since its samples cross the bus twice.",
                               splitter) };
    }
    return { "No block is known to be at work for half the time, so none sets the pace.",
             "A longer run would tell more, unless the flowgraph waits for its input." };
}

std::vector<std::string> estimates_in_words(const json& report)
{
    std::vector<std::string> lines;
    for (const json& each : report["estimates"]) {
        const double pace = number_or_zero(each["pace"]);
        const auto figures = [&](const json& side) {
            return printed("%.3g M items/s", 1e3 / side["ns"].get<double>()) +
                   (pace > 0
                        ? printed(" and %.2g cores", side["core_ns"].get<double>() * 1e-9 * pace)
                        : "");
        };
        lines.push_back(printed("Estimate for %s%s: stock can do %s, and this plan %s.",
                                each["for_each_item_of"].get<std::string>(),
                                pace > 0 ? printed(", paced at %.3g M items/s", pace / 1e6) : "",
                                figures(each["stock"]), figures(each["placed"])));
    }
    return lines;
}

//! How the work of a row's blocks was merged, as a sentence to append, or "".
std::string merging_of(const row& each)
{
    std::vector<std::string> ways;
    for (const auto& [key, form] : { std::pair("shared", "%d tuners shared one filter bank"),
                                     std::pair("fused", "%d blocks were fused into one kernel"),
                                     std::pair("batched", "%d like ones ran in one launch") }) {
        unsigned most = 1;
        for (const json* block : each.blocks) {
            most = std::max(most, block->at(key).get<unsigned>());
        }
        if (most > 1) {
            ways.push_back(printed(form, most));
        }
    }
    return ways.empty() ? "" : ". Merged: " + boost::join(ways, ", and ");
}

std::vector<std::string> table_of(const std::vector<row>& rows, bool ran)
{
    size_t width = 5;
    for (const row& each : rows) {
        width = std::max(width, each.label().size());
    }
    const std::string form = "%-" + std::to_string(width) + "s  %-6s  %s  %s";
    std::vector<std::string> lines{ ran ? printed(form, "Block", "Ran on", " Busy", "Why")
                                        : printed(form, "Block", "Side", "Stock, ns  Device, ns",
                                                  "Why") };
    for (const row& each : rows) {
        const auto cell = [&](const char* key, const char* shape, double scale) {
            const bool known =
                std::any_of(each.blocks.begin(), each.blocks.end(),
                            [&](const json* one) { return one->at(key).is_number(); });
            return known ? printed(shape, each.sum(key) * scale) : "";
        };
        const std::string error = each.text("error");
        lines.push_back(printed(
            form, each.label(), each.on_device() ? "device" : "host",
            ran ? printed("%5s", cell("busy", "%.0f%%", 100))
                : printed("%9s  %10s", cell("stock_ns", "%.3g", 1), cell("device_ns", "%.3g", 1)),
            each.text("reason") + merging_of(each) +
                (error.empty() || error == each["reason"] ? "" : ". It failed: " + error)));
    }
    return lines;
}

std::vector<std::string> crossings_in_words(const json& report, const std::vector<row>& rows,
                                            bool ran)
{
    const std::map<std::string, const row*> named = rows_by_name(rows);
    std::map<std::string, std::pair<double, size_t>> sums;
    for (const json& each : report["crossings"]) {
        std::set<std::string> readers;
        for (const json& name : each["to"]) {
            readers.insert(named.at(name)->label());
        }
        auto& [bytes, count] =
            sums[printed("%-4s  %s -> %s", each["way"] == "to_device" ? "up" : "down",
                         named.at(each["from"])->label(), boost::join(readers, ", "))];
        bytes += each["bytes"].get<double>();
        ++count;
    }
    std::multimap<double, std::string, std::greater<>> by_size;
    for (const auto& [text, sum] : sums) {
        by_size.emplace(sum.first,
                        (ran ? printed("%12.3f MB ", sum.first / 1e6) : "  ") + text +
                            (sum.second > 1 ? printed(", in %d streams", sum.second) : ""));
    }
    std::vector<std::string> lines{ !sums.empty() ? "Across the bus:"
                                    : ran         ? "Nothing crossed the bus."
                                                  : "Nothing would cross the bus." };
    for (const auto& [bytes, line] : by_size) {
        lines.push_back(line);
    }
    return lines;
}

//! Graphviz reads backslashes and entities in a label.
std::string quoted(std::string text)
{
    boost::replace_all(text, "\\", "\\\\");
    boost::replace_all(text, "\"", "\\\"");
    boost::replace_all(text, "&", "&amp;");
    return '"' + text + '"';
}

std::string report_as_text(const std::string& text)
{
    const json report = json::parse(text);
    const bool ran = report["seconds"] > 0;
    const std::vector<row> rows = rows_of(report["blocks"]);
    const std::string name = report["flowgraph"];
    std::vector<std::string> lines{ (ran ? printed("cldsp: %s ran for %.3g s. ", name,
                                                   report["seconds"].get<double>())
                                         : printed("cldsp: %s has not run. ", name)) +
                                    what_moved(report, ran) };
    for (const std::vector<std::string>& more :
         { ran ? pace_and_help(report, rows) : estimates_in_words(report),
           { "" },
           table_of(rows, ran),
           { "" },
           crossings_in_words(report, rows, ran) }) {
        lines.insert(lines.end(), more.begin(), more.end());
    }
    return boost::join(lines, "\n");
}

} // namespace

std::string reports_as_text(const std::vector<std::string>& reports)
{
    std::vector<std::string> texts(reports.size());
    std::transform(reports.begin(), reports.end(), texts.begin(), report_as_text);
    return texts.empty() ? "cldsp: no flowgraph was started" : boost::join(texts, "\n\n");
}

std::string report_as_graph(const std::string& text)
{
    const json report = json::parse(text);
    const std::vector<row> rows = rows_of(report["blocks"]);
    const std::map<std::string, const row*> named = rows_by_name(rows);
    const auto row_of = [&](const json& index) {
        return named.at(report["blocks"][index.get<size_t>()]["name"]);
    };
    std::map<json, std::string> regions;
    for (const row& each : rows) {
        regions[each["region"]] += printed("    n%d [label=%s, tooltip=%s];\n", &each - rows.data(),
                                           quoted(each.label()), quoted(each.text("reason")));
    }
    std::string drawing =
        "digraph " + quoted(report["flowgraph"]) +
        " {\n    rankdir=LR;\n    node [shape=box, style=filled, fillcolor=white];\n" +
        regions[json()];
    std::set<json> drawn{ json() };
    for (const row& each : rows) {
        if (drawn.insert(each["region"]).second) {
            drawing += printed("subgraph cluster%d {\n    label=%s;\n    bgcolor=palegreen;\n%s}\n",
                               drawn.size(), quoted(each.text("device")), regions[each["region"]]);
        }
    }
    std::map<std::pair<const row*, const row*>, size_t> arrows;
    for (const json& each : report["streams"]) {
        ++arrows[{ row_of(each[0]), row_of(each[1]) }];
    }
    for (const auto& [ends, count] : arrows) {
        const bool crosses = (*ends.first)["region"] != (*ends.second)["region"];
        drawing += printed("    n%d -> n%d [label=\"%s\", color=%s];\n", ends.first - rows.data(),
                           ends.second - rows.data(), count > 1 ? std::to_string(count) : "",
                           crosses ? "red" : "black");
    }
    return drawing + "}\n";
}

} // namespace gr::cldsp
