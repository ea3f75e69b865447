// SPDX-License-Identifier: GPL-3.0-or-later
// A pipeline's life, and that of its rounds.
#include "pipeline/pipeline.h"

#include "ops/port_buffers.h"

#include <gnuradio/cldsp/error.h>

namespace gr::cldsp {

namespace {

//! Telling kernels from transfers takes extra waits, so only one round in so many is timed.
constexpr uint64_t timing_interval = 32;
constexpr uint64_t overlapped_timing_interval = 256;

template <class Duration>
double in_seconds(Duration time)
{
    return std::chrono::duration<double>(time).count();
}

//! The first rounds show which launches can be batched, and the stream waits for those kernels.
constexpr uint64_t learning_rounds = 32;

} // namespace

size_t device_pipeline::rounds_in_flight(const opencl::context& where)
{
    // One round uploads while the other computes and downloads. A third gains nothing on an H100.
    return where.shared() ? 2 : 1;
}

device_pipeline::device_pipeline(std::vector<member> members, std::vector<edge> edges,
                                 const merging& passes)
    : d_kernels(members.front().ops->d_home)
{
    const std::lock_guard held(*d_lock);
    try {
        for (const member& given : members) {
            given.ops->enter(*this, d_members.size());
            d_members.push_back({ given });
        }
        wire(std::move(edges));
        form_stages(passes);
        for (member_state& each : d_members) {
            const stage& work = d_stages[each.stage];
            each.ops->begin(each.capacity, work.kind == stage_plan::batch ? work.units.size() : 1,
                            each.resume,
                            work.kind == stage_plan::bank &&
                                work.units[each.unit].members.back() == each.ops->d_place);
        }
        order_merged_kernels();
        open_crossings(passes.batch && d_kernels.context().shared());
        d_batches = std::any_of(d_packs.begin(), d_packs.end(),
                                [](const pack& each) { return each.thin; }) ||
                    std::any_of(d_stages.begin(), d_stages.end(),
                                [](const stage& each) { return each.kind != stage_plan::single; });
        d_copier.emplace(d_kernels, d_batches);
        assign_memory();
        d_merged.wait_for_first();
        d_kernels.finish();
    } catch (...) {
        close();
        throw;
    }
    for (member_state& each : d_members) {
        block_stats& stats = each.ops->d_stats;
        stats.transfer = to_string(d_strategy);
        for (const size_t index : each.input_edges) {
            stats.linked_inputs.push_back(d_edges[index].writer.has_value());
        }
        for (const size_t index : each.output_edges) {
            if (index != none) {
                stats.linked_outputs.push_back(!d_edges[index].readers.empty());
            }
        }
    }
}

void device_pipeline::wire(std::vector<edge> edges)
{
    for (member_state& each : d_members) {
        const ops::stream_shape& shape = each.ops->shape();
        each.capacity = { std::max(each.capacity.inputs,
                                   shape.frame), // A setter may have changed it.
                          std::max(each.capacity.outputs, shape.least_outputs()) };
        const size_t inputs = ops::port_count(shape.inputs);
        each.input_edges.resize(inputs);
        each.ports.resize(inputs);
        each.taken.resize(inputs);
        each.output_edges.resize(ops::port_count(shape.outputs), none);
    }
    for (edge& given : edges) {
        edge_state each{ std::move(given) };
        for (const endpoint reader : each.readers) {
            member_state& own = d_members[reader.member];
            own.input_edges.at(reader.port) = d_edges.size();
            each.item_size = ops::item_size_of(own.ops->shape().inputs, reader.port);
            each.capacity = std::max(each.capacity, own.capacity.inputs);
        }
        if (each.writer) {
            member_state& own = d_members[each.writer->member];
            own.output_edges.at(each.writer->port) = d_edges.size();
            each.item_size = ops::item_size_of(own.ops->shape().outputs, each.writer->port);
            each.capacity = own.capacity.outputs;
        }
        d_edges.push_back(std::move(each));
    }
}

void device_pipeline::form_stages(const merging& passes)
{
    std::vector<wired_op> all;
    for (const member_state& each : d_members) {
        wired_op& next = all.emplace_back(wired_op{ &each.ops->op(), each.capacity });
        for (const size_t index : each.input_edges) {
            const edge_state& edge = d_edges[index];
            next.inputs.push_back({ index, edge.writer ? edge.writer->member : wired_op::host,
                                    edge.writer && !edge.to_host && edge.readers.size() == 1 &&
                                        d_members[edge.writer->member].output_edges.size() == 1 });
        }
    }
    for (const stage_plan& plan : find_stages(all, passes, d_kernels.device())) {
        stage work{ plan.kind };
        for (const std::vector<size_t>& members : plan.units) {
            for (const size_t index : members) {
                d_members[index].stage = d_stages.size();
                d_members[index].unit = work.units.size();
                work.members.push_back(index);
                d_order.push_back(index);
                if (index != members.back()) {
                    d_edges[d_members[index].output_edges.front()].inner = true;
                }
            }
            work.units.push_back({ members });
        }
        d_stages.push_back(std::move(work));
    }
}

void device_pipeline::order_merged_kernels()
{
    for (stage& work : d_stages) {
        std::vector<tuner_bank::tuner> tuners;
        for (unit& each : work.units) {
            if (work.kind == stage_plan::bank) {
                tuners.push_back(
                    { each.members.size() > 1 ? d_members[each.members.front()].ops : nullptr,
                      d_members[each.members.back()].ops });
            } else if (each.members.size() > 1) {
                order_chain(each);
            }
        }
        if (!tuners.empty()) {
            work.bank = std::make_unique<tuner_bank>(d_kernels, d_merged, tuners);
        }
    }
}

void device_pipeline::order_chain(unit& work)
{
    std::vector<ops::fused_chain::link> links;
    for (const size_t index : work.members) {
        ops::fused_chain::link& next =
            links.emplace_back(ops::fused_chain::link{ &d_members[index].ops->op() });
        for (const size_t input : d_members[index].input_edges) {
            const edge_state& edge = d_edges[input];
            next.feeders.push_back(edge.inner
                                       ? size_t(std::find(work.members.begin(), work.members.end(),
                                                          edge.end().member) -
                                                work.members.begin())
                                       : ops::fused_chain::outside);
        }
    }
    work.chain.reset();
    work.chain = std::make_unique<ops::fused_chain>(d_kernels, d_merged, std::move(links));
}

//! The op's tags are moved by its present rate, and a tuner needs its history.
void device_pipeline::before_replacing(const node& ops)
{
    catch_up();
    const member_state& each = d_members[ops.d_place];
    if (const std::unique_ptr<tuner_bank>& bank = d_stages[each.stage].bank) {
        bank->release(each.unit);
    }
}

void device_pipeline::after_replacing(const node& ops)
{
    const member_state& each = d_members[ops.d_place];
    if (unit& own = d_stages[each.stage].units[each.unit]; own.chain) {
        d_merged.keep_aside();
        order_chain(own);
    }
}

device_pipeline::~device_pipeline()
{
    const std::lock_guard held(*d_lock);
    close();
}

void device_pipeline::close() noexcept
{
    for (const stage& work : d_stages) {
        for (size_t place = 0; work.bank && place < work.units.size(); ++place) {
            try {
                work.bank->retire(place);
            } catch (const std::exception&) { // It will begin a new stream.
                d_members[work.units[place].members.back()].ops->d_held.clear();
            }
        }
    }
    d_kernels.drain();
    for (const slot& each : d_slots) {
        each.queue->drain();
    }
    d_postponed.clear();
    d_last_arrival = {};
    d_slots.clear();
    d_rounds.clear();
    d_stages.clear();
    d_packs.clear();
    d_buffers.clear();
    for (member_state& each : d_members) {
        each.input_buffers.clear();
        each.output_buffers.clear();
        each.ops->leave();
    }
}

bool device_pipeline::ready() const
{
    // A timed round has the device to itself.
    const bool next_is_timed = d_submitted % overlapped_timing_interval == 0;
    return in_flight() == 0 ||
           (in_flight() < d_slots.size() && !next_is_timed && !d_rounds.back().timed);
}

void device_pipeline::add_tag(endpoint input, item_tag tag)
{
    d_members[input.member].ports[input.port].tags.emplace(tag.offset, std::move(tag.value));
}

void device_pipeline::submit(const std::vector<offer>& offers)
{
    const bool timed =
        d_submitted % (overlaps() ? overlapped_timing_interval : timing_interval) == 0;
    round& next = d_rounds.emplace_back(round{ d_submitted % d_slots.size(), timed, clock::now() });
    const opencl::queue& transfers = *current_slot().queue;

    current_slot().scratch->reset();
    if (d_submitted == learning_rounds) {
        d_merged.keep_aside();
    }

    upload(offers);
    if (timed) {
        transfers.finish();
    }
    {
        std::optional<opencl::batcher::recording> recording;
        if (d_batches) {
            recording.emplace(d_batcher, *current_slot().scratch);
        }
        for (stage& work : d_stages) {
            const auto began = timed ? clock::now() : clock::time_point();
            run_stage(work, offers);
            if (timed) {
                d_kernels.finish();
                const double each = in_seconds(clock::now() - began) / double(work.members.size());
                for (const size_t index : work.members) {
                    d_members[index].kernel_seconds += each;
                }
            }
        }
        d_batcher.flush();
    }
    if (overlaps()) {
        next.computed = d_kernels.mark();
    }
    start_download(overlaps() ? &next.computed : nullptr);
    transfers.flush();

    for (member_state& each : d_members) {
        next.outcome.taken.push_back(each.taken);
        next.outcome.used.push_back(each.ops->used());
        note_merging(each);
    }
    for (const edge_state& each : d_edges) {
        next.outcome.counts.push_back(each.count);
    }
    ++d_submitted;
}

//! Scraps, as at the end of a stream, say little of how a member runs.
void device_pipeline::note_merging(member_state& each)
{
    block_stats& stats = each.ops->d_stats;
    if (each.size.inputs > 0 && 4 * each.size.inputs * stats.calls >= each.ops->used()) {
        const unit& own = d_stages[each.stage].units[each.unit];
        stats.fused = own.fused;
        stats.batched = own.batched;
        stats.shared = own.shared;
    }
}

device_pipeline::result device_pipeline::collect()
{
    const auto& transfers = d_slots[d_rounds.front().slot].transfers;
    std::for_each(transfers.rbegin(), transfers.rend(),
                  [](const auto& each) { each->finish_download(); });
    if (overlaps()) { // There may have been nothing to download.
        d_kernels.wait(d_rounds.front().computed);
    }
    const auto waiting_began = clock::now();
    if (d_submitted <= learning_rounds) {
        d_merged.wait_for_first();
    }
    const auto compiling = clock::now() - waiting_began;
    const std::lock_guard held(*d_lock);
    catch_up(&d_rounds.front().outcome);
    for (round& each : d_rounds) {
        each.began += compiling;
    }
    round done = std::move(d_rounds.front());
    d_rounds.pop_front();
    done.outcome.seconds = in_seconds(clock::now() - done.began);
    account_for(done);
    return std::move(done.outcome);
}

//! Shares the pipeline's time among its members as the timed rounds have found it to go.
void device_pipeline::account_for(const round& done)
{
    const auto now = clock::now();
    d_busy_seconds += in_seconds(now - std::max(done.began, std::exchange(d_last_collected, now)));
    d_timed_seconds += done.timed ? done.outcome.seconds : 0;
    const double scale = d_busy_seconds / d_timed_seconds;
    double in_transfers = d_timed_seconds;
    for (const member_state& each : d_members) {
        in_transfers -= each.kernel_seconds;
    }
    for (const member_state& each : d_members) {
        each.ops->d_stats.kernel_seconds = scale * each.kernel_seconds;
        each.ops->d_stats.transfer_seconds = scale * in_transfers / double(d_members.size());
    }
}

} // namespace gr::cldsp
