// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "driver/driver.h"
#include "ops/filters/fir.h"

#include <mutex>

namespace gr::cldsp {

//! What a filter makes of such samples with such taps.
template <class Sample, class Tap>
using filtered = decltype(Sample() * Tap());

template <class Sample, class Tap, class Output = filtered<Sample, Tap>>
ops::fir_design design_of(int64_t decimation, const std::vector<Tap>& taps, int channels = 1)
{
    ops::fir_design design;
    design.kind = ops::samples_of<Output>;
    design.real_input = !std::is_same_v<Sample, Output>;
    design.vlen = channels;
    design.taps.assign(taps.begin(), taps.end());
    design.decimation = decimation;
    return design;
}

//! What all filter blocks share: a design that can be changed while the stream runs.
template <class Interface, class Tap>
class filter_block : public Interface
{
public:
    filter_block(const std::string& name, const ops::fir_design& design, const std::string& device,
                 int max_batch)
        : Interface(drive_op<ops::fir>(name, device, max_batch, design)), d_design(design)
    {
    }

    std::vector<Tap> taps() const override
    {
        const std::lock_guard lock(d_mutex);
        std::vector<Tap> values;
        values.reserve(d_design.taps.size());
        for (const gr_complex tap : d_design.taps) {
            if constexpr (std::is_same_v<Tap, float>) {
                values.push_back(tap.real());
            } else {
                values.push_back(tap);
            }
        }
        return values;
    }

    void set_taps(const std::vector<Tap>& taps) override
    {
        redesign([&](ops::fir_design& design) { design.taps.assign(taps.begin(), taps.end()); });
    }

protected:
    template <class Field>
    Field read(Field ops::fir_design::*field) const
    {
        const std::lock_guard lock(d_mutex);
        return d_design.*field;
    }

    //! Calls `change` on a copy of the design, and goes over to that if the op accepts it.
    template <class Change>
    void redesign(const Change& change, const std::optional<gr::tag_t>& announcement = {})
    {
        const std::lock_guard lock(d_mutex);
        ops::fir_design design = d_design;
        this->drive().replace_op(
            [&](const opencl::queue& queue) {
                change(design);
                return std::make_unique<ops::fir>(queue, design);
            },
            announcement);
        d_design = std::move(design);
    }

    //! The same for a `change` to one channel's centre, without building the others again.
    template <class Change>
    void retune_channel(size_t channel, const Change& change)
    {
        const std::lock_guard lock(d_mutex);
        ops::fir_design design = d_design;
        this->drive().template with_op<ops::fir>([&](ops::fir& op) {
            change(design);
            op.retune(channel, design);
        });
        d_design = std::move(design);
    }

private:
    mutable std::mutex d_mutex;
    ops::fir_design d_design;
};

template <class Interface, class Tap>
class decimating_block : public filter_block<Interface, Tap>
{
public:
    using filter_block<Interface, Tap>::filter_block;

    void set_decimation(unsigned decimation) override
    {
        this->redesign([&](ops::fir_design& design) { design.decimation = decimation; });
    }
};

} // namespace gr::cldsp
