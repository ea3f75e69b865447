// SPDX-License-Identifier: GPL-3.0-or-later
#include "pipeline/tuner_bank.h"

#include "ops/port_buffers.h"

namespace gr::cldsp {

namespace {

//! A slider gives all tuners new taps in turn, and many times. The bank waits until that is over.
constexpr std::chrono::milliseconds settling_time{ 200 };

//! A tuner that has fallen out of step runs alone for so many launches.
constexpr size_t launches_apart = 4;

const ops::fir& filter_of(const ops::op& op) { return dynamic_cast<const ops::fir&>(op); }

const ops::oscillator& mixer_of(const tuner_bank::tuner& each)
{
    return static_cast<const ops::oscillator&>(each.mixer->op()); // NOLINT: it is never replaced.
}

std::optional<ops::tap_shift> shift_between(const ops::fir& model, const ops::fir& other)
{
    const bool alike = model.design().decimation == other.design().decimation &&
                       model.design().real_input == other.design().real_input;
    return alike ? ops::find_shift(model.design().taps, other.design().taps) : std::nullopt;
}

//! The items of the edge that a tuner holds back.
size_t held_by(const tuner_bank::tuner& each)
{
    return each.filter->held(0).size() + (each.mixer != nullptr ? each.mixer->held(0).size() : 0);
}

//! Until so many inputs have passed, an item from before is still in the line or among its spares.
size_t lifetime_in(const ops::delay_line& line) { return line.size() + line.spare(); }

} // namespace

bool tuner_bank::can_take(const ops::op& op)
{
    const auto* const filter = dynamic_cast<const ops::fir*>(&op);
    if (filter == nullptr) {
        return false;
    }
    const ops::fir_design& design = filter->design();
    return design.kind == ops::samples::complex && design.centres.size() <= 1 && design.vlen == 1 &&
           design.interpolation == 1 && !design.resampler && !design.taps.empty();
}

bool tuner_bank::tunes(const ops::op& filter)
{
    const ops::fir_design& design = filter_of(filter).design();
    return !design.centres.empty() || std::any_of(design.taps.begin(), design.taps.end(),
                                                  [](ops::complex tap) { return tap.imag() != 0; });
}

std::vector<std::vector<size_t>> tuner_bank::group_like(const std::vector<const ops::op*>& filters)
{
    std::vector<std::vector<size_t>> groups;
    for (size_t place = 0; place < filters.size(); ++place) {
        const ops::fir& next = filter_of(*filters[place]);
        const auto found = std::find_if(groups.begin(), groups.end(), [&](const auto& group) {
            return (group.size() + 1) * next.design().taps.size() <= ops::max_bank_taps &&
                   shift_between(filter_of(*filters[group.front()]), next);
        });
        (found != groups.end() ? *found : groups.emplace_back()).push_back(place);
    }
    return groups;
}

tuner_bank::tuner_bank(const opencl::queue& kernels, opencl::merged_kernels& compiler,
                       const std::vector<tuner>& tuners)
    : d_kernels(kernels), d_compiler(compiler)
{
    for (const tuner& given : tuners) {
        channel& each = d_channels.emplace_back(channel{ given });
        each.mixer_step = each.mixer != nullptr ? mixer_of(each).step() : 0;
        each.unsettled = each.filter->began_with_zeros() ? 0 : lifetime_in(each.filter->held(0));
    }
    order(*tuners.front().filter);
}

void tuner_bank::order(const node& model)
{
    ops::fir_design design = filter_of(model.op()).design();
    design.centres.assign(d_channels.size(), 0);
    design.method = ops::fir_design::cheapest;
    const bool mixes = std::any_of(d_channels.begin(), d_channels.end(),
                                   [](const channel& each) { return each.mixer != nullptr; });
    d_next = std::make_shared<built_bank>(d_kernels.context());
    d_next->capacity = model.capacity();
    d_compiler.run([made = d_next, design = std::move(design), mixes](opencl::build_mode mode) {
        made->queue.set_building(mode);
        ops::fir& filter = made->filter.emplace(made->queue, design);
        const ops::stream_shape& shape = filter.shape();
        filter.reserve(shape.usable(made->capacity));
        made->held.emplace(make_delay_line(made->queue, shape, shape.inputs.front().item_size));
        made->held->reset(shape.history);
        if (mixes) {
            made->mixer.emplace(made->queue, 0);
        }
        // PoCL compiles at a kernel's first launch.
        const ops::job_buffers trial(made->queue, shape, shape.launch_of(1));
        filter.run(trial.of(shape.launch_of(1)));
        made->queue.finish();
        made->queue.set_building(opencl::build_mode::compile);
        made->ready = true;
    });
}

void tuner_bank::update()
{
    if (d_next && d_next->ready) {
        for (channel& each : d_channels) {
            leave(each);
            each.compared = false;
        }
        d_kernels.finish();
        d_bank = std::move(d_next);
        d_bank->queue.run_on(d_kernels);
        d_most_inputs = shape().watchdog_limit(d_kernels.device());
        d_unsettled = d_has_run ? lifetime_in(held()) : 0;
    }
    if (!d_review || clock::now() < *d_review) {
        return;
    }
    d_review.reset();
    std::vector<const ops::op*> others;
    std::vector<const node*> owners;
    for (channel& each : d_channels) {
        compare(each);
        if (!each.shift && !each.retired && can_take(each.filter->op())) {
            others.push_back(&each.filter->op());
            owners.push_back(each.filter);
        }
    }
    const auto fitting =
        size_t(std::count_if(d_channels.begin(), d_channels.end(),
                             [](const channel& each) { return each.shift.has_value(); }));
    for (const std::vector<size_t>& like : group_like(others)) {
        if (like.size() > std::max<size_t>(fitting, d_channels.size() / 2)) {
            order(*owners[like.front()]);
        }
    }
}

void tuner_bank::compare(channel& each) const
{
    if (d_bank && !each.retired && !std::exchange(each.compared, true)) {
        each.shift = shift_between(d_bank->filter.value(), filter_of(each.filter->op()));
    }
}

//! The bank goes with the most of those that it serves, or else of those that it could.
std::optional<tuner_bank::position> tuner_bank::vote(const std::vector<position>& positions,
                                                     size_t fresh)
{
    std::map<position, size_t> votes;
    for (size_t index = 0; index < d_channels.size(); ++index) {
        const channel& each = d_channels[index];
        if (each.inside || (d_served == 0 && each.shift && positions[index].second > 0)) {
            ++votes[positions[index]];
        }
    }
    if (!votes.empty()) {
        const auto has_fewer = [](const auto& a, const auto& b) { return a.second < b.second; };
        return std::max_element(votes.begin(), votes.end(), has_fewer)->first;
    }
    if (!d_bank) {
        return {};
    }
    const size_t usable = held().size() + fresh - shape().history;
    return position(held().size(), usable - usable % shape().frame);
}

//! Takes a tuner in or lets it go, as its place in the stream allows.
void tuner_bank::admit(size_t index, bool in_step, size_t inputs)
{
    channel& each = d_channels[index];
    if (each.shift && each.unsettled == 0 && d_unsettled == 0 && in_step) {
        each.filter->doze();
        d_served += std::exchange(each.inside, true) ? 0 : 1;
        d_bank->filter.value().set_tuning(index, tuning_of(each));
        return;
    }
    if (each.inside) { // Its readers may well hold it up again.
        leave(each);
        each.unsettled = launches_apart * each.filter->capacity().inputs;
    }
    if (inputs > 0) {
        each.filter->wake();
    }
    each.unsettled -= std::min(each.unsettled, inputs);
}

std::optional<ops::amount> tuner_bank::choose(const std::vector<ops::amount>& launches,
                                              size_t fresh)
{
    d_has_run = true;
    std::vector<position> positions;
    for (channel& each : d_channels) {
        compare(each);
        if (each.mixer != nullptr && mixer_of(each).step() != each.mixer_step) {
            leave(each); // Its history has been turned at the old rate.
            each.mixer_step = mixer_of(each).step();
            each.unsettled = lifetime_in(each.filter->held(0));
        }
        positions.emplace_back(held_by(each), launches[positions.size()].inputs);
    }
    const std::optional<position> chosen = vote(positions, fresh);
    if (chosen && chosen->first != held().size()) {
        held().reset(chosen->first);
        d_unsettled = lifetime_in(held());
    }
    for (size_t index = 0; index < d_channels.size(); ++index) {
        admit(index, positions[index] == chosen, launches[index].inputs);
    }
    if (!chosen) {
        return {};
    }
    d_unsettled -= std::min(d_unsettled, chosen->second);
    return ops::amount{ chosen->second, chosen->second / shape().decimation };
}

//! A rotator ahead of a filter is the same as taps that are turned back, and a rotator behind them.
ops::fir::tuning tuner_bank::tuning_of(const channel& each) const
{
    ops::fir::tuning found = static_cast<const ops::fir&>(each.filter->op()).tuning_of(0); // NOLINT
    found.centre += each.shift.value().step;
    found.phase += each.shift.value().phase;
    if (each.mixer != nullptr) {
        const size_t waiting = each.filter->held(0).size() - shape().history;
        found.centre -= each.mixer_step;
        found.phase += mixer_of(each).phase() - waiting * each.mixer_step;
        found.step += each.mixer_step * shape().decimation;
    }
    return found;
}

void tuner_bank::run(const ops::job& work)
{
    d_bank->filter->run(work);
    d_bank->filter->advance(work.size);
}

//! If it throws, the tuner stays.
void tuner_bank::leave(channel& each)
{
    if (each.inside) {
        give_history_to(each);
        each.inside = false;
        --d_served;
    }
}

void tuner_bank::give_history_to(const channel& each)
{
    const size_t items = held().kept();
    const size_t item_size = shape().inputs.front().item_size;
    const opencl::buffer history(d_kernels, (items + 1) * item_size);
    held().copy_out(history);
    const ops::strided_view all{ &history, item_size, 1, items };
    if (each.mixer == nullptr) {
        each.filter->held(0).refill(all, items);
        return;
    }
    const size_t mixed = items - each.mixer->held(0).size();
    const opencl::buffer turned(d_kernels, history.size());
    const ops::strided_view result{ &turned, item_size, 1, mixed };
    ops::rotator& mixer = d_bank->mixer.value();
    mixer.set_phase_and_step(mixer_of(each).phase() - mixed * each.mixer_step, each.mixer_step);
    mixer.run({ { all }, { result }, { mixed, mixed } });
    each.mixer->held(0).refill(all, items);
    each.filter->held(0).refill(result, mixed);
}

void tuner_bank::release(size_t index)
{
    channel& each = d_channels[index];
    leave(each);
    each.compared = false;
    each.shift.reset();
    each.unsettled = 2 * lifetime_in(each.filter->held(0)); // Its history may double.
    d_review = clock::now() + settling_time;
}

void tuner_bank::retire(size_t index)
{
    channel& each = d_channels[index];
    leave(each);
    each.retired = true;
    each.shift.reset();
}

} // namespace gr::cldsp
