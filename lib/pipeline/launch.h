// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <any>
#include <cstdint>
#include <cstdlib>
#include <map>
#include <vector>

namespace gr::cldsp {

class device_pipeline;

//! A value that rides on one item of a stream. A pipeline moves it, and never looks inside.
struct item_tag {
    uint64_t offset;
    std::any value;
};

//! How a node's tags go from its inputs to its outputs.
struct tag_rule {
    enum routing { nowhere, all_to_all, one_to_one };

    routing route = all_to_all;

    //! Whether the op's place in the stream says where a tag goes. Otherwise it goes to the output
    //! nearest to its offset times `up` / `down`.
    bool follows_op = true;
    uint64_t up = 1;
    uint64_t down = 1;

    size_t delay = 0; //!< Added to the offset of a tag that comes from a linked writer
};

//! One launch of one node, as the node's owner sees it. Offsets count from the stream's start.
class launch
{
public:
    //! The state of one input.
    struct port {
        std::multimap<uint64_t, std::any> tags; //!< Of the items that have not been used
        int64_t next = 0;                       //!< The first such item
        size_t waiting = 0;                     //!< Those on the device
        size_t backlog = 0;                     //!< Those, and the ones still on the host
        size_t discarding = 0;                  //!< Items to pass over before the next launch
    };

    launch(device_pipeline& owner, std::vector<port>& ports, uint64_t made, size_t offered)
        : first_input(ports.empty() ? made : uint64_t(ports.front().next)),
          first_output(made),
          inputs(offered),
          d_owner(owner),
          d_ports(ports)
    {
    }

    size_t port_count() const { return d_ports.size(); }
    const port& input(size_t index) const { return d_ports[index]; }

    //! The tags on the next `items` items of an input. It may have to wait for a squelch upstream.
    //! An op that can be fused must not go by them, as they may not have passed the other steps.
    std::vector<item_tag> tags(size_t index, size_t items) const;

    //! Has an input pass over so many items that follow this launch's. Only for ops without
    //! history.
    void discard(size_t index, size_t items) { d_ports[index].discarding += items; }

    void add_tag(size_t output, item_tag tag) { d_added.emplace_back(output, std::move(tag)); }

    const uint64_t first_input;
    const uint64_t first_output;
    size_t inputs;      //!< Before the launch, those on offer. A source takes one for each output.
    size_t outputs = 0; //!< After the launch

private:
    friend class device_pipeline;

    device_pipeline& d_owner;
    std::vector<port>& d_ports;
    std::vector<std::pair<size_t, item_tag>> d_added;
};

//! What a node's owner adds to its launches. It is called with the launch lock held.
class launch_hooks
{
public:
    virtual ~launch_hooks() = default;

    //! The most outputs in one launch.
    virtual size_t output_limit() const { return SIZE_MAX; }

    virtual tag_rule tags() const { return {}; }

    //! Returns how many of the inputs on offer the launch may take.
    virtual size_t before_launch(launch& next) { return next.inputs; }

    //! The launch has been enqueued, and its counts are known. If it has a summary, that has been
    //! read, and the next launch may have been enqueued too.
    virtual void after_launch(launch& /*last*/) {}
};

} // namespace gr::cldsp
