// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "blocks/settings_block.h"
#include "ops/filters/fir.h"

namespace gr::cldsp {

//! What a filter makes of such samples with such taps.
template <class Sample, class Tap>
using filtered = decltype(Sample() * Tap());

using fir_settings = op_design<ops::fir, ops::fir_design>;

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
class filter_block : public settings_block<Interface, ops::fir, fir_settings>
{
public:
    filter_block(const std::string& name, const ops::fir_design& design, const std::string& device,
                 int max_batch)
        : settings_block<Interface, ops::fir, fir_settings>(name, device, max_batch, { design })
    {
    }

    std::vector<Tap> taps() const override
    {
        std::vector<Tap> values;
        for (const gr_complex tap : this->read(&ops::fir_design::taps)) {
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
        this->change(
            [&](ops::fir_design& design) { design.taps.assign(taps.begin(), taps.end()); });
    }
};

template <class Interface, class Tap>
class decimating_block : public filter_block<Interface, Tap>
{
public:
    using filter_block<Interface, Tap>::filter_block;

    void set_decimation(unsigned decimation) override
    {
        this->change([&](ops::fir_design& design) { design.decimation = decimation; });
    }
};

} // namespace gr::cldsp
