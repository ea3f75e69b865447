// SPDX-License-Identifier: GPL-3.0-or-later
// The public pipeline: a chain of blocks as a list of stages, with arrays between them.
#include "opencl/fork.h"
#include "runtime/array_stage.h"

#include <gnuradio/cldsp/pipeline.h>

#include <list>
#include <mutex>

namespace gr::cldsp {

namespace {

//! No array between two stages gets much larger than this.
constexpr size_t passing_bytes = size_t{ 16 } << 20;

template <class Function>
auto as_pipeline(const Function& function)
{
    return runner::naming_errors("pipeline", function);
}

} // namespace

class pipeline::state : public borrower
{
public:
    state(std::vector<std::shared_ptr<block>> blocks, size_t inputs, size_t outputs)
        : ports(chain_ports(blocks, inputs, outputs)),
          d_blocks(std::move(blocks)),
          d_results(ports.back().outputs)
    {
        reset();
    }

    state(const state&) = delete;
    state& operator=(const state&) = delete;

    ~state() override
    {
        const std::lock_guard lending(runner::lending_mutex());
        state::give_back();
    }

    void reset()
    {
        const std::lock_guard lending(runner::lending_mutex());
        give_back();
        const std::lock_guard lock(d_mutex);
        try {
            for (size_t place = 0; place < d_blocks.size(); ++place) {
                member(place).lend(*this, ports[place].inputs.size(), ports[place].outputs.size());
            }
            add_stages();
        } catch (...) {
            close("its last reset() failed");
            throw;
        }
    }

    void give_back() override
    {
        const std::lock_guard lock(d_mutex);
        close("one of its blocks has since gone to another pipeline or to a flowgraph");
    }

    void feed(std::vector<const void*> inputs, size_t items, size_t more)
    {
        const std::lock_guard lock(d_mutex);
        if (inputs.size() != ports.front().inputs.size()) {
            throw std::invalid_argument("it has " + std::to_string(ports.front().inputs.size()) +
                                        " inputs, but was given " + std::to_string(inputs.size()));
        }
        if (d_stages.empty()) {
            throw std::runtime_error("cldsp.pipeline: its stream has ended, because " + d_ending +
                                     ". Call reset() to begin another.");
        }
        for (size_t place = 0; place < d_blocks.size(); ++place) {
            member(place).handle_messages();
        }
        const size_t step = prepare(items + more);
        try {
            do {
                const size_t now = std::min(items, step);
                pass(inputs, now);
                for (size_t port = 0; port < inputs.size(); ++port) {
                    inputs[port] =
                        static_cast<const char*>(inputs[port]) + now * ports.front().inputs[port];
                }
                items -= now;
            } while (items > 0);
        } catch (const std::exception& error) {
            d_stages.clear(); // Nothing may be in flight when the caller's memory is let go.
            d_results.clear();
            d_ending = std::string("a call failed: ") + error.what();
            throw;
        }
    }

    std::vector<array> take()
    {
        const std::lock_guard lock(d_mutex);
        return d_results.release();
    }

    const std::vector<port_sizes> ports;

private:
    struct stage {
        stage(std::vector<runner*> members, const std::vector<port_sizes>& ports)
            : sizes(ports.back().outputs), passed(sizes), work(std::move(members), ports)
        {
        }

        std::vector<size_t> sizes; //!< Of its outputs' items
        port_arrays passed;        //!< To the next stage
        array_stage work;
    };

    runner& member(size_t place) const { return *runner::of(*d_blocks[place]); }

    //! A source is a stage by itself, so that the room for its items says how many it makes.
    void add_stages()
    {
        std::vector<runner*> members;
        std::vector<port_sizes> own;
        for (size_t place = 0; place < d_blocks.size(); ++place) {
            members.push_back(&member(place));
            own.push_back(ports[place]);
            if (place + 1 == d_blocks.size() || ports[place].inputs.empty() ||
                &member(place).ops().context() != &member(place + 1).ops().context()) {
                d_stages.emplace_back(std::exchange(members, {}), std::exchange(own, {}));
            }
        }
    }

    //! Makes room for the results of so many items. Returns how many to pass at a time.
    size_t prepare(size_t items)
    {
        size_t count = items;
        double most_bytes = 0;
        for (const stage& each : d_stages) {
            count = each.work.likely_outputs(count);
            if (&each != &d_stages.back()) {
                const size_t size = *std::max_element(each.sizes.begin(), each.sizes.end());
                most_bytes = std::max(most_bytes, double(count) * double(size));
            }
        }
        d_results.make_room(count);
        return most_bytes > passing_bytes ? size_t(double(items) * passing_bytes / most_bytes) + 1
                                          : items;
    }

    void pass(std::vector<const void*> inputs, size_t items)
    {
        for (stage& each : d_stages) {
            if (&each == &d_stages.back()) {
                return each.work.run(inputs, items, d_results);
            }
            each.passed.clear();
            each.work.run(inputs, items, each.passed);
            items = each.passed.items(0);
            inputs.resize(each.sizes.size());
            for (size_t port = 0; port < inputs.size(); ++port) {
                inputs[port] = each.passed.at(port, 0);
                if (each.passed.items(port) != items) {
                    throw std::runtime_error("cldsp.pipeline: only its last block can give "
                                             "different numbers of items on its outputs");
                }
            }
        }
    }

    //! Hold both mutexes.
    void close(const std::string& reason)
    {
        d_stages.clear();
        d_results.clear();
        d_ending = reason;
        for (size_t place = 0; place < d_blocks.size(); ++place) {
            member(place).end_loan(*this);
        }
    }

    const std::vector<std::shared_ptr<block>> d_blocks;

    std::mutex d_mutex; //!< Guards the rest. It is taken after the lending mutex.
    port_arrays d_results;
    std::list<stage> d_stages; //!< None once the stream has ended
    std::string d_ending;      //!< Why it has
};

pipeline::pipeline(std::vector<std::shared_ptr<block>> blocks, size_t inputs, size_t outputs)
    : d_state(as_pipeline([&] {
          opencl::require_own_drivers();
          return std::make_unique<state>(std::move(blocks), inputs, outputs);
      }))
{
}

pipeline::~pipeline()
{
    if (opencl::drivers_left_behind()) {
        std::ignore = d_state.release(); // Freeing its buffers would hang.
    }
}

std::vector<size_t> pipeline::input_sizes() const { return d_state->ports.front().inputs; }

std::vector<size_t> pipeline::output_sizes() const { return d_state->ports.back().outputs; }

void pipeline::feed(const std::vector<const void*>& inputs, size_t items, size_t more)
{
    as_pipeline([&] {
        opencl::require_own_drivers();
        d_state->feed(inputs, items, more);
    });
}

std::vector<pipeline::array> pipeline::take() { return d_state->take(); }

void pipeline::reset()
{
    as_pipeline([&] {
        opencl::require_own_drivers();
        d_state->reset();
    });
}

size_t pipeline::items_in(size_t values, size_t input_bytes, size_t output_bytes) const
{
    const std::vector<size_t> in = input_sizes();
    const std::vector<size_t> out = output_sizes();
    if (in.size() != 1 || out.size() != 1) {
        throw std::invalid_argument("cldsp.pipeline: run() is for one input and one output. Call "
                                    "feed() and take().");
    }
    if (in[0] % input_bytes != 0 || values * input_bytes % in[0] != 0 ||
        out[0] % output_bytes != 0) {
        using std::to_string;
        throw std::invalid_argument(
            "cldsp.pipeline: it turns items of " + to_string(in[0]) + " bytes into items of " +
            to_string(out[0]) + ", but was given " + to_string(values) + " values of " +
            to_string(input_bytes) + " bytes to turn into values of " + to_string(output_bytes));
    }
    return values * input_bytes / in[0];
}

} // namespace gr::cldsp
