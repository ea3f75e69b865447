// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "blocks/filters/polyphase.h"
#include "blocks/loops/loop_block.h"
#include "ops/port_buffers.h"

namespace gr::cldsp {

constexpr double longest_symbol = 1 << 16;
constexpr int most_outputs_a_symbol = 64;
constexpr size_t longest_clock_filter = 4096;

//! The design of a file that follows kernels/loops/clock.cl, with those rows in its table.
inline ops::loop_design clock_design(const char* file, ops::samples kind, size_t phases,
                                     const std::vector<tap_rows>& tables)
{
    const size_t taps = ops::count_in_range("the number of taps in each filter",
                                            tables.front().front().size(), 1, longest_clock_filter);
    ops::loop_design made{ file, opencl::defines().set("TAPS", taps).set("ROWS", phases),
                           kind, kind,
                           3,    taps };
    for (const tap_rows& rows : tables) {
        for (const std::vector<float>& row : rows) {
            made.table.insert(made.table.end(), row.rbegin(), row.rend());
        }
    }
    return made;
}

//! A clock loop, whose tags go to the outputs that its kernel marks for them.
template <class Interface, class Design>
class clock_block : public loop_block<Interface, Design>
{
public:
    //! It moves the tags itself for as long as its tag propagation policy is `policy`.
    clock_block(const std::string& name, const std::string& device, int max_batch, Design first,
                gr::block::tag_propagation_policy_t policy)
        : loop_block<Interface, Design>(name, device, max_batch, std::move(first)), d_policy(policy)
    {
        this->set_tag_propagation_policy(policy);
    }

protected:
    //! Tags go so many outputs further.
    std::atomic<size_t> d_tag_delay{ 0 };

private:
    void after_launch(launch& last) override
    {
        ops::loop& op = this->op_in_launch();
        if (this->tag_propagation_policy() == d_policy) {
            for (item_tag& tag : last.tags(0, last.inputs)) {
                op.carry(int64_t(tag.offset - last.first_input - last.inputs),
                         std::move(tag.value));
            }
        }
        for (const auto& [output, value] : op.take_arrivals()) {
            for (size_t port = 0; port < ops::port_count(op.shape().outputs); ++port) {
                last.add_tag(port, { last.first_output + output + d_tag_delay, value });
            }
        }
    }

    const gr::block::tag_propagation_policy_t d_policy;
};

} // namespace gr::cldsp
