// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "blocks/settings_block.h"
#include "ops/loops/loop.h"

namespace gr::cldsp {

//! The gains of a second-order loop.
struct loop_gains {
    float bandwidth = 0;
    float damping = 0.70710678F;
    float alpha = 0;
    float beta = 0;

    //! Works out alpha and beta from the other two, by the bilinear transform.
    void derive_gains()
    {
        const double w =
            ops::between("the loop bandwidth", bandwidth, 0, std::numeric_limits<float>::max());
        const double zeta = ops::positive("the damping factor", damping);
        const double divisor = 1 + 2 * zeta * w + w * w;
        alpha = float(4 * zeta * w / divisor);
        beta = float(4 * w * w / divisor);
    }
};

//! `Design` has rule(), and design(), which includes that.
template <class Design>
struct loop_settings : Design {
    std::unique_ptr<ops::op> make_op(const opencl::queue& queue) const
    {
        return std::make_unique<ops::loop>(queue, this->design());
    }
};

template <class Interface, class Design>
class loop_block : public settings_block<Interface, ops::loop, loop_settings<Design>>
{
public:
    loop_block(const std::string& name, const std::string& device, int max_batch, Design first)
        : settings_block<Interface, ops::loop, loop_settings<Design>>(name, device, max_batch,
                                                                      { std::move(first) })
    {
    }

protected:
    //! Calls `edit` on the settings, of which it may change only what is in the rule.
    template <class Edit>
    void retune(const Edit& edit)
    {
        this->change(edit, [](ops::loop& op, const Design& next) { op.set_rule(next.rule()); });
    }

    float state(size_t index) const
    {
        return this->with_op([&](ops::loop& op) { return op.state().read(index); });
    }
    void set_state(size_t index, float value)
    {
        this->with_op([&](ops::loop& op) { op.state().set(index, value); });
    }

    //! For before_launch(). `read` gives a tag's cue, if it has one, as from the tag's own input.
    template <class Read>
    void pass_cues(const launch& next, const Read& read)
    {
        std::vector<ops::loop::cue> cues;
        for (const gr::tag_t& tag : tags_in(next, 0, next.inputs)) {
            try {
                if (std::optional<ops::loop::cue> found = read(tag)) {
                    found->at += cl_int(tag.offset - next.first_input);
                    cues.push_back(*found);
                }
            } catch (const std::exception& error) {
                this->d_logger->warn("ignored the tag {} {}: {}", pmt::write_string(tag.key),
                                     pmt::write_string(tag.value), error.what());
            }
        }
        std::stable_sort(cues.begin(), cues.end(),
                         [](const auto& a, const auto& b) { return a.at < b.at; });
        this->op_in_launch().set_cues(cues);
    }
};

} // namespace gr::cldsp
