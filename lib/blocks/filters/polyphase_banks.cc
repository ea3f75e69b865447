// SPDX-License-Identifier: GPL-3.0-or-later
#include "blocks/filters/filter_block.h"
#include "blocks/filters/polyphase.h"
#include "ops/filters/interleaved.h"
#include "ops/filters/synthesizer.h"

#include <gnuradio/cldsp/pfb_channelizer_ccf.h>
#include <gnuradio/cldsp/pfb_decimator_ccf.h>
#include <gnuradio/cldsp/pfb_interpolator_ccf.h>
#include <gnuradio/cldsp/pfb_synthesizer_ccf.h>

#include <numeric>

// GNU Radio's polyphase banks, which tell their taps branch by branch.

namespace gr::cldsp {

namespace {

//! `Settings` has `channels` and `taps`.
template <class Interface, class Op, class Settings>
class bank_block : public settings_block<Interface, Op, Settings>
{
public:
    using settings_block<Interface, Op, Settings>::settings_block;

    tap_rows taps() const override
    {
        return this->read(
            [](const Settings& now) { return polyphase_rows(now.taps, now.channels); });
    }
    void print_taps() const override { print_rows(taps()); }
    void set_taps(const std::vector<float>& taps) override
    {
        this->change([&](Settings& next) { next.taps = taps; });
    }
};

std::vector<int> in_order(size_t channels)
{
    std::vector<int> map(channels);
    std::iota(map.begin(), map.end(), 0);
    return map;
}

size_t checked_branches(const std::string& block, const std::string& name, int64_t count)
{
    return runner::naming_errors(block,
                                 [&] { return ops::in_range(name, count, 1, ops::max_ports); });
}

struct pfb_decimator_settings {
    size_t channels;
    std::vector<float> taps;
    size_t channel;
    bool keeps_history;

    //! The taps are moved up to the channel, and an output ends with the last port's item.
    std::unique_ptr<ops::op> make_op(const opencl::queue& queue) const
    {
        ops::count_in_range("the number of taps", taps.size(), 1, ops::max_taps);
        std::vector<gr_complex> moved(std::max(taps.size(), channels));
        for (size_t i = 0; i < taps.size(); ++i) {
            const double turns = double(i * channel % channels) / double(channels);
            moved[i] = taps[i] * gr_complex(std::polar(1.0, 2 * M_PI * turns));
        }
        ops::fir_design design = design_of<gr_complex>(int64_t(channels), moved);
        design.keeps_history = keeps_history;
        return std::make_unique<ops::interleaved>(
            queue, channels, std::make_unique<ops::fir>(queue, design), channels - 1);
    }
};

class pfb_decimator_impl
    : public bank_block<pfb_decimator_ccf, ops::interleaved, pfb_decimator_settings>
{
public:
    pfb_decimator_impl(const pfb_decimator_settings& first, bool retunes, const std::string& device,
                       int max_batch)
        : bank_block("pfb_decimator_ccf", device, max_batch, first), d_retunes(retunes)
    {
    }

    void set_channel(unsigned channel) override
    {
        if (d_retunes) {
            change([&](pfb_decimator_settings& next) { next.channel = channel; });
        }
    }

private:
    const bool d_retunes;
};

struct pfb_interpolator_settings {
    size_t channels;
    std::vector<float> taps;

    std::unique_ptr<ops::op> make_op(const opencl::queue& queue) const
    {
        ops::fir_design design = design_of<gr_complex>(1, taps);
        design.interpolation = int64_t(channels);
        return std::make_unique<ops::fir>(queue, design);
    }
};

struct dealt_channelizer_settings : ops::channelizer_design {
    std::unique_ptr<ops::op> make_op(const opencl::queue& queue) const
    {
        return std::make_unique<ops::interleaved>(queue, channels,
                                                  std::make_unique<ops::channelizer>(queue, *this));
    }
};

class dealt_channelizer_impl
    : public bank_block<pfb_channelizer_ccf, ops::interleaved, dealt_channelizer_settings>
{
    using design = ops::channelizer_design;

public:
    dealt_channelizer_impl(const design& first, const std::string& device, int max_batch)
        : bank_block("pfb_channelizer_ccf", device, max_batch, { first })
    {
        set_tag_propagation_policy(TPP_ONE_TO_ONE);
    }

    std::vector<int> channel_map() const override { return read(&design::map); }
    void set_channel_map(const std::vector<int>& map) override
    {
        change([&](design& next) { next.map = map.empty() ? next.map : map; },
               [](ops::interleaved& op, const design& next) {
                   dynamic_cast<ops::channelizer&>(op.inner()).set_map(next.map);
               });
    }
};

using synthesizer_settings = op_design<ops::synthesizer, ops::synthesizer_design>;

class synthesizer_impl
    : public bank_block<pfb_synthesizer_ccf, ops::synthesizer, synthesizer_settings>
{
    using design = ops::synthesizer_design;

public:
    using bank_block::bank_block;

    //! When it oversamples, stock has two filters for each branch, with every other tap.
    tap_rows taps() const override
    {
        const tap_rows branches = bank_block::taps();
        tap_rows rows;
        for (size_t zeroed = 0; zeroed < 2 && read(&design::oversampled); ++zeroed) {
            for (std::vector<float> row : branches) {
                for (size_t i = zeroed; i < row.size(); i += 2) {
                    row[i] = 0;
                }
                rows.push_back(row);
            }
        }
        return rows.empty() ? branches : rows;
    }

    std::vector<int> channel_map() const override { return read(&design::map); }
    void set_channel_map(const std::vector<int>& map) override
    {
        change([&](design& next) { next.map = map.empty() ? next.map : map; },
               [](ops::synthesizer& op, const design& next) { op.set_map(next.map); });
    }
};

} // namespace

auto pfb_decimator_ccf::make(unsigned decim, const std::vector<float>& taps, unsigned channel,
                             bool use_fft_rotator, bool use_fft_filters, const std::string& device,
                             int max_batch) -> sptr
{
    return gnuradio::make_block_sptr<pfb_decimator_impl>(
        pfb_decimator_settings{ checked_branches("pfb_decimator_ccf", "decim", decim), taps,
                                channel, use_fft_filters },
        use_fft_rotator, device, max_batch);
}

auto pfb_interpolator_ccf::make(unsigned interp, const std::vector<float>& taps,
                                const std::string& device, int max_batch) -> sptr
{
    const std::string name = "pfb_interpolator_ccf";
    return gnuradio::make_block_sptr<
        bank_block<pfb_interpolator_ccf, ops::fir, pfb_interpolator_settings>>(
        name, device, max_batch,
        pfb_interpolator_settings{ checked_branches(name, "interp", interp), taps });
}

auto pfb_channelizer_ccf::make(unsigned numchans, const std::vector<float>& taps,
                               float oversample_rate, const std::string& device, int max_batch)
    -> sptr
{
    const std::string name = "pfb_channelizer_ccf";
    const size_t channels = checked_branches(name, "numchans", numchans);
    ops::channelizer_design design = runner::naming_errors(
        name, [&] { return stock_channelizer(channels, taps, oversample_rate); });
    design.map = in_order(channels);
    design.optional_outputs = true;
    return gnuradio::make_block_sptr<dealt_channelizer_impl>(design, device, max_batch);
}

auto pfb_synthesizer_ccf::make(unsigned numchans, const std::vector<float>& taps, bool twox,
                               const std::string& device, int max_batch) -> sptr
{
    const std::string name = "pfb_synthesizer_ccf";
    ops::synthesizer_design design{ checked_branches(name, "numchans", numchans), taps, twox };
    design.map = in_order(design.bins());
    return gnuradio::make_block_sptr<synthesizer_impl>(name, device, max_batch,
                                                       synthesizer_settings{ design });
}

} // namespace gr::cldsp
