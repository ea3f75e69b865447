// SPDX-License-Identifier: GPL-3.0-or-later
#include "placing/candidate.h"

#include "runtime/failures.h"

#include <boost/algorithm/string/case_conv.hpp>

#include <iostream>
#include <thread>

namespace gr::cldsp {

namespace {

thread_local const candidate* in_call = nullptr;

class call_scope
{
public:
    explicit call_scope(const candidate* called) : d_outer(std::exchange(in_call, called)) {}
    call_scope(const call_scope&) = delete;
    call_scope& operator=(const call_scope&) = delete;
    ~call_scope() { in_call = d_outer; }

private:
    const candidate* d_outer;
};

//! The caller may be a block's own thread, which cannot wait for its flowgraph to pause.
void place_again(const std::weak_ptr<gr::top_block>& flowgraph)
{
    std::thread([flowgraph] {
        try {
            if (const gr::top_block_sptr alive = flowgraph.lock()) {
                alive->lock();
                alive->unlock();
            }
        } catch (const std::exception& error) {
            std::cerr << "cldsp: stock blocks could not take over: " << error.what() << '\n';
        }
    }).detach();
}

std::any apply_to(gr::block& twin, const method_call& setter)
{
    if (!setter.on_twin) {
        throw std::invalid_argument("its twin has no " + setter.name + "()");
    }
    return setter.on_twin(twin);
}

//! "fir_filter" for "fir_filter_ccf", and "add_const" for "add_const_vcc".
std::string without_types(const std::string& name)
{
    const size_t joint = name.rfind('_');
    if (joint == std::string::npos) {
        return name;
    }
    const std::string letters = name.substr(joint + (name[joint + 1] == 'v' ? 2 : 1));
    const bool are_types = !letters.empty() && letters.size() <= 3 &&
                           letters.find_first_not_of("bcdfis") == std::string::npos;
    return are_types ? name.substr(0, joint) : name;
}

} // namespace

bool is_kept(const std::vector<std::string>& names, const std::vector<std::string>& keep)
{
    for (const std::string& each : keep) {
        const std::string wanted = boost::to_lower_copy(each.substr(each.find_last_of(".:") + 1));
        for (std::string name : names) {
            boost::to_lower(name);
            if (!name.empty() && (wanted == name || wanted == without_types(name))) {
                return true;
            }
        }
    }
    return false;
}

candidate::candidate(const gr::block_sptr& stock, twin_recipe recipe,
                     std::shared_ptr<const acceleration_scope> scope)
    : d_block(*stock),
      d_stock(std::make_shared<substitution>(stock, scope->require_device)),
      d_recipe(std::move(recipe)),
      d_scope(std::move(scope)),
      d_length(d_recipe.length)
{
}

bool candidate::is_in_call() const { return in_call == this; }

std::any candidate::call(const method_call& made, const std::function<std::any()>& on_stock)
{
    const call_scope calling(this);
    if (!made.is_setter) {
        std::any answer = ask(made);
        return answer.has_value() ? answer : on_stock();
    }
    // A stock block that is at work may call a setter while it holds a lock that `on_stock` needs.
    std::unique_lock lock(d_mutex, std::defer_lock);
    if (d_stock->uses_twin()) {
        lock.lock();
        d_stock->catch_up();
    }
    std::any answer = on_stock();
    if (!lock) {
        lock.lock();
    }
    if (made.on_length) {
        made.on_length(d_block, d_length);
    }
    const std::string refusal = d_recipe.make ? pass_on(made, answer) : "";
    const std::weak_ptr<gr::top_block> flowgraph = d_flowgraph;
    lock.unlock();
    if (!refusal.empty() && !d_stock->give_way(refusal)) {
        place_again(flowgraph);
    }
    return answer;
}

std::any candidate::ask(const method_call& getter)
{
    if (!d_stock->uses_twin()) {
        return {};
    }
    const std::lock_guard lock(d_mutex);
    const gr::block_sptr twin = d_twin.lock();
    std::any answer;
    try {
        answer = twin && getter.on_twin ? getter.on_twin(*twin) : std::any();
    } catch (const std::exception&) { // The stock block answers.
        answer.reset();
    }
    if (!answer.has_value()) {
        d_stock->catch_up();
    }
    return answer;
}

//! Returns why the twin has refused, if it has. Hold the mutex.
std::string candidate::pass_on(const method_call& setter, std::any& answer)
{
    const gr::block_sptr twin = d_stock->uses_twin() ? d_twin.lock() : nullptr;
    try {
        if (std::any twins = twin ? apply_to(*twin, setter) : std::any(); twins.has_value()) {
            answer = std::move(twins);
        }
    } catch (const std::exception& error) {
        return first_line(error.what());
    }
    // These return false for a value that they leave aside.
    const bool may_refuse = setter.name.rfind("set_", 0) == 0 || setter.name == "seek";
    if (const bool* const taken = std::any_cast<bool>(&answer);
        may_refuse && taken != nullptr && !*taken) {
        return "";
    }
    d_changes.note({ setter.name, "", setter }, twin != nullptr);
    return "";
}

std::variant<std::string, std::vector<gr::block_sptr>> candidate::make_twin()
{
    try {
        const gr::block_sptr twin = d_recipe.make();
        const std::lock_guard lock(d_mutex);
        d_changes.require_repeatable();
        for (const auto& each : d_changes.entries()) {
            apply_to(*twin, each.call);
        }
        d_twin = twin;
        return std::vector{ twin };
    } catch (const device_error&) {
        throw; // Placing knows whether the device is required.
    } catch (const std::exception& error) {
        return first_line(error.what());
    }
}

void candidate::describe(block_notes& notes, const std::vector<std::string>& names,
                         const std::weak_ptr<gr::top_block>& flowgraph)
{
    {
        const std::lock_guard lock(d_mutex);
        d_flowgraph = flowgraph;
        notes.length = d_length.repeats ? INFINITY : d_length.items;
    }
    if (!d_recipe.make) {
        return;
    }
    const call_scope calling(this);
    const auto [taps, print] = d_recipe.taps(d_block);
    notes.offer = { d_stock,
                    d_scope->device,
                    d_recipe.kind,
                    d_recipe.cost,
                    taps,
                    print,
                    is_kept(names, d_scope->keep) ? "it was named in keep" : "",
                    d_recipe.remark,
                    [self = shared_from_this()] { return self->make_twin(); } };
}

} // namespace gr::cldsp
