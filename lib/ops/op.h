// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "ops/element_step.h"
#include "ops/numbers.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <string>
#include <vector>

namespace gr::cldsp::ops {

constexpr size_t max_vlen = size_t{ 1 } << 24;

//! Ports of one item size. They share a device buffer, so their number costs no kernel arguments.
struct port_group {
    static constexpr size_t any = std::numeric_limits<int>::max();

    size_t item_size;
    size_t count = 1;

    //! If not 0, the flowgraph may raise the count so far. Only for a sole group.
    size_t most = 0;

    //! OpenCL C's name for what an item is made of, where the block's class does not tell.
    std::string element = {};
};

//! Items on each input and on each output. A source counts as taking one input for each output.
struct amount {
    size_t inputs = 0;
    size_t outputs = 0;

    bool empty() const { return inputs == 0 && outputs == 0; }
};

//! Which ports an op uses at present, if it passes items through.
struct routing {
    static constexpr size_t all = std::numeric_limits<size_t>::max();

    //! Each other input drops as many items as this one gives, whenever those come.
    size_t input = all;

    //! It has that input's items, and the others have none. Otherwise each has its own input's.
    size_t output = all;

    //! Whether zeros take the items' place. The op is then run, to write them.
    bool zeros = false;

    bool takes(size_t port) const { return input == all || input == port; }
    bool gives(size_t port) const { return output == all || output == port; }
};

//! How an op consumes and produces items. All its inputs move together, and so do all its outputs,
//! unless it has a route.
struct stream_shape {
    std::vector<port_group> inputs;
    std::vector<port_group> outputs;

    //! The last so many output ports may be left unconnected.
    size_t optional_outputs = 0;

    //! In the long run, `decimation` inputs yield `interpolation` outputs.
    size_t decimation = 1;
    size_t interpolation = 1;

    //! Whether that is only a guide for sizing buffers, and fit() alone knows what inputs yield.
    //! Then the op has a frame of 1, and says where tags go.
    bool variable_rate = false;

    //! Where the data decide that rate, a launch may yield `headroom` times the usual outputs, and
    //! `burst` more. There must always be room for a burst.
    double headroom = 1;
    size_t burst = 0;

    //! Inputs are taken in multiples of this.
    size_t frame = 1;

    //! Outputs come in multiples of this.
    size_t output_frame = 1;

    //! Earlier items that come before the new ones in each launch.
    size_t history = 0;

    //! Whether a setter may bring in an op with a longer history.
    bool history_may_grow = false;

    //! Whether the next stream starts with the history that the last one left, unless the settings
    //! have changed since the last output. The inputs of an unfinished frame are always dropped.
    bool keeps_history = false;

    //! How much of the history the stream's first items fill. The rest starts as zeros.
    size_t primed = 0;

    //! The zeros that it puts ahead of the stream, or if negative, the first items that it drops.
    int64_t shift = 0;

    //! Launches of fewer inputs than this waste most of their work.
    size_t efficient_inputs = 1;

    //! Launches of more inputs than this need work memory out of proportion.
    size_t most_inputs = std::numeric_limits<size_t>::max();

    //! No launch may have more inputs than this, whatever the user asks for.
    size_t input_limit = std::numeric_limits<size_t>::max();

    //! The complex multiply-adds that one input item costs, roughly, if they are more than a few.
    double work = 0;

    //! Room after each port's last item, for a kernel that does not stop there.
    size_t padding = 0;

    //! Whether its kernels may write to their inputs, as a user's might.
    bool needs_own_inputs = false;

    //! Whether it numbers its results by the scheduler's counts, which unlock() sets back to zero.
    bool counts_from_start = false;

    //! Whether its outputs, if it has any, are the very bytes of its inputs. Then it is not run.
    bool passes_through = false;
    routing route;

    //! The fewest outputs that there must be room for.
    size_t least_outputs() const { return variable_rate && burst == 0 ? 1 : most_outputs(frame); }

    size_t usual_outputs(size_t input_items) const
    {
        return divide_up(input_items * interpolation, decimation * output_frame) * output_frame;
    }

    //! The most outputs that so many inputs can yield.
    size_t most_outputs(size_t input_items) const
    {
        return with_headroom(usual_outputs(input_items)) + burst;
    }

    size_t with_headroom(size_t usual) const
    {
        return burst == 0 ? usual : size_t(std::ceil(double(usual) * headroom));
    }

    //! The most inputs that `target` gets through in one launch well before a display's watchdog
    //! would reset it, if so many like ops share the launch. It is one frame at least.
    size_t watchdog_limit(const opencl::device& target, size_t sharing = 1) const;

    //! The largest launch of at most so many inputs, or the smallest that there is.
    amount launch_of(size_t input_items) const
    {
        const size_t frames = std::max<size_t>(std::min(input_items, input_limit) / frame, 1);
        return { frames * frame, most_outputs(frames * frame) };
    }

    //! Without the room for outputs that only another rate could fill.
    amount usable(amount capacity) const
    {
        return { capacity.inputs, variable_rate
                                      ? capacity.outputs
                                      : std::min(capacity.outputs, most_outputs(capacity.inputs)) };
    }
};

//! A port group's items on the device: port p starts at item p * pitch.
struct strided_view {
    const opencl::buffer* memory;
    size_t item_size;
    size_t count;
    size_t pitch;
    size_t first = 0; //!< Where port 0 starts. In what an op is given, it is 0.

    size_t offset(size_t port, size_t item = 0) const
    {
        return (first + port * pitch + item) * item_size;
    }

    //! The buffer as the argument of a kernel that touches the first `items` of every port.
    opencl::argument reach(size_t items) const { return { *memory, offset(count - 1, items) }; }
};

//! A tag on input i of the next launch goes to its output (first + i * up) / down, if there is one.
struct tag_map {
    int64_t first = 0;
    uint64_t up = 1;
    uint64_t down = 1;
};

//! One launch. Each input holds the history and then `size.inputs` new items.
struct job {
    std::vector<strided_view> inputs;
    std::vector<strided_view> outputs;
    amount size;
};

//! What a launch has found, which the host must read from the device.
struct summary {
    struct part {
        const opencl::buffer* memory;
        size_t bytes; //!< From its start, and a multiple of 4
    };

    std::vector<part> parts;

    //! Whether the data decide the number of outputs, of which fit() gave the most. Otherwise the
    //! stream goes on while the parts are on their way, for one further launch at most.
    bool decides_count;

    //! Takes the parts, one after the other, and returns the number of outputs.
    std::function<size_t(const char*)> read;
};

/*!
 * An operation from device buffers to device buffers. It knows neither scheduler nor transfers.
 *
 * The constructor checks the arguments (std::invalid_argument) and builds the kernels. After that
 * one thread at a time calls the op.
 */
class op
{
public:
    op(const op&) = delete;
    op& operator=(const op&) = delete;
    virtual ~op() = default;

    const stream_shape& shape() const { return d_shape; }

    //! Learns how many ports the flowgraph has connected. Its rates may follow.
    virtual void connect(size_t inputs, size_t outputs);

    //! The largest launch within `limit`, from where the stream now stands.
    virtual amount fit(amount limit) const;

    //! Allocates what launches of up to `capacity` need. Called before any run(), and
    //! again between streams. Only an op that counts from the start may lose its state here.
    virtual void reserve(amount /*capacity*/) {}

    //! Enqueues a launch that fit() allowed, and does not wait for it.
    virtual void run(const job& work) = 0;

    //! Of the launch just enqueued, if there is anything to tell. Trial launches do not call this.
    virtual std::optional<summary> summarise(amount /*launched*/) { return {}; }

    //! Whether it has outputs to make from inputs that it has taken already.
    virtual bool has_pending_output() const { return false; }

    //! Whether it ends the stream, though more inputs may come.
    virtual bool has_finished() const { return false; }

    //! For an op of variable rate, and any other once its rate has changed.
    virtual tag_map tag_places() const
    {
        return { int64_t(d_shape.decimation / 2), d_shape.interpolation, d_shape.decimation };
    }

    //! Moves the op's place in the stream past a launch. Trial launches do not call this.
    virtual void advance(amount /*done*/) {}

    //! Forgets the stream so far. Oscillators and loops keep their state, as GNU Radio's do.
    virtual void restart() {}

    //! Forgets that state too, so that it does what a new op with its present settings would.
    virtual void forget() { restart(); }

    //! Takes over the place in the stream of the op, of the same class, that this one replaces.
    virtual void inherit_state(const op& /*previous*/) {}

    // For fusing it with its neighbours
    virtual std::optional<element_step> as_step() const { return {}; }
    virtual std::optional<chain_host> as_chain_host() { return {}; }

    //! The values of the step's parameters for the next launch.
    virtual void add_step_arguments(std::vector<opencl::argument>& /*arguments*/) const {}

protected:
    op() = default;

    //! For an op that gives an output at the end of each `period`, and has `seen` some of one.
    static amount fit_periods(amount limit, size_t period, size_t seen);

    //! For an op that has a burst.
    amount fit_with_headroom(amount limit) const;

    //! For connect(), where each input has an output of its own.
    static void require_pairs(size_t inputs, size_t outputs);

    stream_shape d_shape;
};

} // namespace gr::cldsp::ops
