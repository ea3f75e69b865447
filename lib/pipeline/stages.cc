// SPDX-License-Identifier: GPL-3.0-or-later
#include "pipeline/stages.h"

#include "graph/sizes.h"
#include "ops/analog/oscillators.h"
#include "ops/fused_chain.h"
#include "ops/port_buffers.h"
#include "pipeline/tuner_bank.h"

#include <typeindex>

namespace gr::cldsp {

namespace {

using unit = std::vector<size_t>;

//! The banks of tuners.
std::vector<stage_plan> share(const std::vector<wired_op>& all)
{
    std::map<std::pair<size_t, size_t>, std::vector<unit>> by_edge_and_capacity;
    for (size_t index = 0; index < all.size(); ++index) {
        if (!tuner_bank::can_take(*all[index].op)) {
            continue;
        }
        const wired_op::input& input = all[index].inputs.front();
        const bool mixed =
            input.sole && dynamic_cast<ops::rotator*>(all[input.writer].op) != nullptr;
        const unit tuner = mixed ? unit{ input.writer, index } : unit{ index };
        by_edge_and_capacity[{ all[tuner.front()].inputs.front().edge, all[index].capacity.inputs }]
            .push_back(tuner);
    }
    std::vector<stage_plan> banks;
    for (const auto& [key, tuners] : by_edge_and_capacity) {
        std::vector<const ops::op*> filters;
        for (const unit& each : tuners) {
            filters.push_back(all[each.back()].op);
        }
        for (const std::vector<size_t>& like : tuner_bank::group_like(filters)) {
            stage_plan bank{ stage_plan::bank };
            bool tunes = false;
            for (const size_t place : like) {
                bank.units.push_back(tuners[place]);
                tunes |= tuners[place].size() > 1 || tuner_bank::tunes(*filters[place]);
            }
            if (like.size() > 1 && tunes) {
                banks.push_back(std::move(bank));
            }
        }
    }
    return banks;
}

//! A unit while it grows.
struct chain {
    unit members;
    bool has_host = false;
    size_t element_size = 0; //!< Of its output, or 0 if nothing can join it
    size_t argument_bytes = 0;
};

//! Each op takes in the chains that feed it alone, if they can be its operands.
chain extend(size_t index, const std::vector<wired_op>& all, std::vector<chain>& chains,
             size_t most_bytes)
{
    const wired_op& each = all[index];
    const ops::stream_shape& shape = each.op->shape();
    const std::optional<ops::element_step> step = each.op->as_step();
    const std::optional<ops::chain_host> host = each.op->as_chain_host();

    chain made;
    size_t operand_size = 0;
    if (step) {
        made = {
            {}, false, step->out.size, ops::fused_chain::argument_bytes(*step, each.inputs.size())
        };
        operand_size = step->in.size;
    } else if (host) {
        made = { {}, true, host->stores ? host->stores->size : 0 };
        operand_size = host->loads ? host->loads->size : 0;
    }
    for (const wired_op::input& input : each.inputs) {
        if (!input.sole || shape.history > 0) {
            continue;
        }
        chain& feeder = chains[input.writer];
        const bool passes =
            shape.passes_through && each.inputs.size() == 1 && ops::port_count(shape.outputs) == 1;
        if (feeder.element_size > 0 && (passes || feeder.element_size == operand_size) &&
            (!feeder.has_host || (!host && each.inputs.size() == 1)) &&
            made.argument_bytes + feeder.argument_bytes <= most_bytes) {
            made.members.insert(made.members.end(), feeder.members.begin(), feeder.members.end());
            made.has_host |= feeder.has_host;
            made.element_size = passes ? feeder.element_size : made.element_size;
            made.argument_bytes += feeder.argument_bytes;
            feeder = {};
        }
    }
    made.members.push_back(index);
    return made;
}

//! The units of the ops that are not `taken`.
std::vector<unit> fuse(const std::vector<wired_op>& all, const std::vector<bool>& taken, bool on,
                       const opencl::device& target)
{
    std::vector<chain> chains(all.size());
    for (size_t index = 0; index < all.size(); ++index) {
        if (!taken[index]) {
            chains[index] =
                on ? extend(index, all, chains, ops::fused_chain::most_argument_bytes(target))
                   : chain{ { index } };
        }
    }
    std::vector<unit> units;
    for (chain& each : chains) {
        while (each.members.size() > 1 && all[each.members.back()].op->shape().passes_through) {
            units.push_back({ each.members.back() });
            each.members.pop_back();
        }
        if (!each.members.empty()) {
            units.push_back(std::move(each.members));
        }
    }
    return units;
}

//! The most bytes on a port of a batch's member. A wider launch fills the device by itself.
double widest_lane(const std::vector<wired_op>& all, const opencl::device& target)
{
    // A small device's launches are lengthened for a stream that is split, and so are its lanes.
    constexpr size_t longest_counted = size_t{ 16 } << 20;
    size_t widest = port_bytes(target);
    for (const wired_op& each : all) {
        for (const ops::port_group& group : each.op->shape().inputs) {
            widest =
                std::max(widest, std::min(each.capacity.inputs * group.item_size, longest_counted));
        }
    }
    return merging::widest_in_batch * double(widest);
}

//! What must be equal in the units of a batch, or nothing if this one is to run by itself.
std::vector<size_t> likeness_of(const unit& members, const std::vector<wired_op>& all,
                                double most_bytes)
{
    std::vector<size_t> key;
    for (const size_t index : members) {
        const ops::op& op = *all[index].op;
        const ops::stream_shape& shape = op.shape();
        const ops::amount size = shape.usable(all[index].capacity);
        size_t bytes = 0;
        key.insert(key.end(), { std::type_index(typeid(op)).hash_code(), shape.inputs.size(),
                                shape.outputs.size(), size_t{ shape.passes_through } });
        for (const auto& [groups, items] : { std::pair(&shape.inputs, size.inputs + shape.history),
                                             std::pair(&shape.outputs, size.outputs) }) {
            for (const ops::port_group& group : *groups) {
                key.insert(key.end(), { group.item_size, group.count });
                bytes = std::max(bytes, ops::port_layout(group, items).bytes);
            }
        }
        if (shape.needs_own_inputs || double(bytes) > most_bytes) {
            return {};
        }
    }
    return key;
}

} // namespace

std::vector<stage_plan> find_stages(const std::vector<wired_op>& all, const merging& passes,
                                    const opencl::device& target)
{
    std::vector<stage_plan> found = passes.share ? share(all) : std::vector<stage_plan>();
    std::vector<bool> taken(all.size());
    std::vector<unit> units;
    for (const stage_plan& bank : found) {
        for (const unit& tuner : bank.units) {
            taken[tuner.front()] = taken[tuner.back()] = true;
            units.push_back(tuner);
        }
    }
    const std::vector<unit> fused = fuse(all, taken, passes.fuse, target);
    units.insert(units.end(), fused.begin(), fused.end());
    std::sort(units.begin(), units.end(),
              [](const unit& a, const unit& b) { return a.back() < b.back(); });

    const double most_bytes = widest_lane(all, target);

    // Units of one depth cannot depend on each other.
    std::vector<size_t> depths(all.size());
    std::map<std::pair<size_t, std::vector<size_t>>, std::vector<unit>> alike;
    for (const unit& each : units) {
        size_t& depth = depths[each.back()];
        for (const size_t index : each) {
            for (const wired_op::input& input : all[index].inputs) {
                depth = std::max(depth,
                                 1 + (input.writer == wired_op::host ? 0 : depths[input.writer]));
            }
        }
        depth = std::max<size_t>(depth, 1);
        if (!taken[each.back()]) {
            alike[{ depth, passes.batch ? likeness_of(each, all, most_bytes) : unit() }].push_back(
                each);
        }
    }
    for (auto& [key, like] : alike) {
        if (!key.second.empty() && like.size() >= merging::least_batch) {
            found.push_back({ stage_plan::batch, std::move(like) });
            continue;
        }
        for (const unit& each : like) {
            found.push_back({ stage_plan::single, { each } });
        }
    }

    // The ops' own order needs the least memory, but only that of depth keeps like units together.
    const bool by_depth = found.size() < units.size();
    const auto rank = [&](const stage_plan& each) {
        const size_t last = each.units.front().back();
        return std::pair(by_depth ? depths[last] : 0, last);
    };
    std::sort(found.begin(), found.end(),
              [&](const stage_plan& a, const stage_plan& b) { return rank(a) < rank(b); });
    return found;
}

} // namespace gr::cldsp
