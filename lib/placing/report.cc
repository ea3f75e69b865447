// SPDX-License-Identifier: GPL-3.0-or-later
// Gathers what a plan has decided, and what its blocks have done since.
#include "placing/report.h"

#include "placing/plan.h"
#include "runtime/runner.h"
#include "scheduler/topology.h"

#include <gnuradio/cldsp/file_source.h>
#include <gnuradio/high_res_timer.h>

#include <boost/pending/disjoint_sets.hpp>
#include <nlohmann/json.hpp>

namespace gr::cldsp {

namespace {

using json = nlohmann::ordered_json;

//! The share of the time that a block must be at work to count as holding its flowgraph back.
constexpr double holds_back = 0.5;

std::string kind_of(const plan::node& each)
{
    return each.notes.offer ? each.notes.offer->kind : each.members.front()->name();
}

std::string name_of(const plan::node& each)
{
    const std::string& given = each.notes.name;
    return !given.empty() && given.back() != '/'
               ? given
               : given + kind_of(each) + "(" + std::to_string(each.members.front()->unique_id()) +
                     ")";
}

json in_nanoseconds(std::optional<double> seconds)
{
    return seconds ? json(*seconds * 1e9) : json();
}

//! The share of the time that its busiest block spent in work(), if GNU Radio has counted that.
json busy_share(const plan::node& each, double seconds)
{
    double ticks = 0;
    for (const gr::block_sptr& worker : each.workers()) {
        // The counter of a block that has never been called holds no time, but may hold anything.
        if (seconds > 0 &&
            scheduler::items_moved(*worker, 0, true) + scheduler::items_moved(*worker, 0, false) >
                0) {
            ticks = std::max<double>(ticks, worker->pc_work_time_total());
        }
    }
    return ticks > 0 ? json(std::min(ticks / double(gr::high_res_timer_tps()) / seconds, 1.0))
                     : json();
}

//! Over the blocks of a twin that is a chain.
block_stats stats_of(const plan::node& each, std::string& error)
{
    block_stats sum;
    for (const gr::block_sptr& worker : each.workers()) {
        if (const auto ours = std::dynamic_pointer_cast<block>(worker)) {
            const block_stats one = ours->stats();
            sum.bytes_to_device += one.bytes_to_device;
            sum.bytes_from_device += one.bytes_from_device;
            sum.kernel_seconds += one.kernel_seconds;
            sum.transfer_seconds += one.transfer_seconds;
            sum.fused = std::max(sum.fused, one.fused);
            sum.batched = std::max(sum.batched, one.batched);
            sum.shared = std::max(sum.shared, one.shared);
            error = error.empty() ? ours->last_error() : error;
        } else if (const auto file = std::dynamic_pointer_cast<file_source>(worker)) {
            error = file->last_error();
        }
    }
    return sum;
}

bool is_linked(const plan& made, const plan::stream& each)
{
    const plan::node& writer = made.nodes[each.writer];
    const plan::node& reader = made.nodes[each.reader];
    if (!writer.on_device() || !reader.on_device()) {
        return false;
    }
    runner* const from = runner::of(*writer.workers().back());
    runner* const to = runner::of(*reader.workers().front());
    if (from == nullptr || to == nullptr) { // A twin has not been made yet.
        const runner* const other = from != nullptr ? from : to;
        return writer.device == reader.device &&
               (other == nullptr || (from != nullptr ? from : to)->ops().context().shared());
    }
    return &from->ops().context() == &to->ops().context() && from->multiple() == 1 &&
           to->multiple() == 1;
}

//! An output crosses once each way, however many read it.
json crossings_of(const plan& made, const json& blocks)
{
    std::map<std::tuple<size_t, int, bool>, json> found;
    for (const plan::stream& each : made.streams) {
        for (const bool up : { true, false }) {
            const plan::node& ours = made.nodes[up ? each.reader : each.writer];
            if (!ours.on_device() || is_linked(made, each)) {
                continue;
            }
            const uint64_t items =
                up ? scheduler::items_moved(*ours.workers().front(), each.input, true)
                   : scheduler::items_moved(*ours.workers().back(), each.output, false);
            found
                .try_emplace({ each.writer, each.output, up },
                             json{ { "from", blocks[each.writer]["name"] },
                                   { "port", each.output },
                                   { "to", json::array() },
                                   { "way", up ? "to_device" : "from_device" },
                                   { "bytes", items * each.item_size } })
                .first->second["to"]
                .push_back(blocks[each.reader]["name"]);
        }
    }
    std::vector<json> all;
    all.reserve(found.size());
    for (auto& [key, crossing] : found) {
        all.push_back(std::move(crossing));
    }
    std::stable_sort(all.begin(), all.end(), [](const json& a, const json& b) {
        return std::pair(a["bytes"], a["way"]) > std::pair(b["bytes"], b["way"]);
    });
    return all;
}

json estimates_of(const plan& made, const json& blocks)
{
    json all = json::array();
    for (const plan::part& each : made.parts) {
        const auto figures = [](const placing::estimate& one) {
            return json{ { "ns", one.seconds * 1e9 }, { "core_ns", one.core_seconds * 1e9 } };
        };
        if (each.before && each.after) {
            all.push_back(
                { { "for_each_item_of", blocks[each.reference]["name"] },
                  { "pace", each.job.pace > 0 ? json(each.job.pace) : json() },
                  { "length", std::isfinite(each.job.length) ? json(each.job.length) : json() },
                  { "stock", figures(*each.before) },
                  { "placed", figures(*each.after) } });
        }
    }
    return all;
}

} // namespace

std::string headline(const plan& made)
{
    std::map<std::string, size_t> moved;
    std::map<std::string, size_t> reasons;
    size_t stayed = 0;
    for (const plan::node& each : made.nodes) {
        if (each.moved && each.on_device()) {
            ++moved[each.device];
        } else if (each.notes.offer && !each.moved) {
            ++reasons[each.reason];
            ++stayed;
        }
    }
    if (moved.empty()) {
        const auto commonest =
            std::max_element(reasons.begin(), reasons.end(),
                             [](const auto& a, const auto& b) { return a.second < b.second; });
        return "0 blocks moved to a device: " +
               (stayed > 0 ? commonest->first : "none has a twin that runs there");
    }
    std::string line;
    for (const auto& [device, count] : moved) {
        line += (line.empty() ? "" : " and ") + std::to_string(count) +
                (count > 1 ? " blocks" : " block") + " moved to " + device;
    }
    return stayed > 0 ? line + "; " + std::to_string(stayed) + " with twins stayed stock" : line;
}

std::string report_of(const plan& made, const std::string& flowgraph, double seconds)
{
    boost::disjoint_sets_with_storage<> linked(made.nodes.size());
    for (const plan::stream& each : made.streams) {
        if (is_linked(made, each)) {
            linked.union_set(each.writer, each.reader);
        }
    }
    std::map<size_t, size_t> regions;
    json blocks = json::array();
    json held_back_by;
    double most_busy = holds_back;
    double device_seconds = 0;
    for (size_t index = 0; index < made.nodes.size(); ++index) {
        const plan::node& each = made.nodes[index];
        const bool gave_way = each.moved && !each.swapped();
        const std::string reason = gave_way ? each.notes.offer->stock->objection() : each.reason;
        std::string error = gave_way && reason.rfind(device_failed, 0) == 0 ? reason : "";
        const block_stats stats = stats_of(each, error);
        device_seconds += stats.kernel_seconds + stats.transfer_seconds;
        const json busy = each.on_device() ? json() : busy_share(each, seconds);
        if (!busy.is_null() && busy >= most_busy) {
            most_busy = busy;
            held_back_by = name_of(each);
        }
        blocks.push_back(
            { { "name", name_of(each) },
              { "kind", kind_of(each) },
              { "swapped", each.swapped() },
              { "device", each.on_device() ? json(each.device) : json() },
              { "region",
                each.on_device()
                    ? json(regions.emplace(linked.find_set(index), regions.size()).first->second)
                    : json() },
              { "has_twin", each.notes.offer.has_value() },
              { "sets_pace",
                scheduler::stock_role_of(*each.members.front()) != graph::role::stock },
              { "reason", reason },
              { "bytes_to_device", stats.bytes_to_device },
              { "bytes_from_device", stats.bytes_from_device },
              { "fused", stats.fused },
              { "batched", stats.batched },
              { "shared", stats.shared },
              { "error", error },
              { "busy", busy },
              { "stock_ns", in_nanoseconds(each.stock_seconds) },
              { "device_ns", in_nanoseconds(each.device_seconds) } });
    }
    json streams = json::array();
    for (const plan::stream& each : made.streams) {
        streams.push_back({ each.writer, each.reader });
    }
    const json whole{ { "flowgraph", flowgraph },
                      { "seconds", seconds },
                      { "blocks", blocks },
                      { "streams", streams },
                      { "crossings", crossings_of(made, blocks) },
                      { "estimates", estimates_of(made, blocks) },
                      { "device_busy", seconds > 0 ? std::min(device_seconds / seconds, 1.0) : 0 },
                      { "held_back_by", held_back_by } };
    return whole.dump(-1, ' ', false, json::error_handler_t::replace);
}

} // namespace gr::cldsp
