// SPDX-License-Identifier: GPL-3.0-or-later
#include "blocks/loops/clock_block.h"

#include <gnuradio/cldsp/pfb_clock_sync.h>

namespace gr::cldsp {

namespace {

struct polyphase_clock_design : loop_gains {
    enum variable { phase, rate, error };

    ops::samples kind;
    double sps;
    std::vector<float> taps;
    size_t phases;
    float first_phase;
    float most_rate;
    size_t osps;

    tap_rows rows() const { return polyphase_rows(taps, phases); }
    tap_rows slope_rows() const { return polyphase_rows(slope_taps(taps, phases), phases); }

    size_t length() const { return ops::divide_up(taps.size(), phases); }
    size_t whole_inputs() const { return size_t(sps); }
    double further_rows() const { return (sps - std::floor(sps)) * double(phases); }
    size_t lead() const { return length() + 2 * whole_inputs() - 1; }

    //! Stock's complex form moves tags on by a guess at its filters' delay, in outputs.
    int tag_delay() const { return kind == ops::samples::complex ? int(length() / 4) - 3 : 0; }

    size_t mark() const
    {
        const size_t early = size_t(std::max(-tag_delay(), 0)) * whole_inputs() / osps;
        return lead() + early - 1 +
               (kind == ops::samples::complex ? whole_inputs() : (whole_inputs() + 1) / 2);
    }

    std::array<float, 8> rule() const
    {
        return { alpha,
                 beta,
                 float(ops::between("max_rate_deviation", most_rate, 0, longest_symbol)),
                 float(whole_inputs()),
                 float(std::floor(further_rows())),
                 float(lead()),
                 float(mark()) };
    }

    ops::loop_design design() const
    {
        ops::loop_design made =
            clock_design("polyphase_clock", kind, phases, { rows(), slope_rows() });
        made.defines.set("OUTPUTS", osps);
        made.steps += 2 + whole_inputs() / osps;
        made.rule = rule();
        made.first_state = { { float(ops::between("init_phase", first_phase, -1e6, 1e6)),
                               float(std::fmod(further_rows(), 1)) } };

        // The rate is added once for each input and once for each output.
        const auto outputs = double(osps);
        const double inputs = std::floor(sps);
        const double symbol = inputs + outputs * std::floor(further_rows()) / double(phases);
        const double least = symbol - (outputs + inputs) * most_rate / double(phases);
        made.clock = { symbol / outputs, least / outputs, sps,
                       std::max(mark(), lead() + whole_inputs()) + osps, lead() };
        return made;
    }
};

template <class T>
class polyphase_clock_impl : public clock_block<pfb_clock_sync<T>, polyphase_clock_design>
{
    using design = polyphase_clock_design;
    static constexpr bool is_complex = std::is_same_v<T, gr_complex>;

public:
    polyphase_clock_impl(const std::string& name, const design& first, const std::string& device,
                         int max_batch)
        : clock_block<pfb_clock_sync<T>, design>(name, device, max_batch, first,
                                                 is_complex ? gr::block::TPP_DONT
                                                            : gr::block::TPP_CUSTOM)
    {
        this->d_tag_delay = std::max(first.tag_delay(), 0);
    }

    float loop_bandwidth() const override { return this->read(&design::bandwidth); }
    float damping_factor() const override { return this->read(&design::damping); }
    float alpha() const override { return this->read(&design::alpha); }
    float beta() const override { return this->read(&design::beta); }
    float clock_rate() const override { return this->state(design::rate); }
    float error() const override { return this->state(design::error); }
    float phase() const override { return this->state(design::phase); }

    tap_rows taps() const override { return this->read(&design::rows); }
    tap_rows diff_taps() const override { return this->read(&design::slope_rows); }
    std::vector<float> channel_taps(int channel) const override { return row_of(taps(), channel); }
    std::vector<float> diff_channel_taps(int channel) const override
    {
        return row_of(diff_taps(), channel);
    }
    std::string taps_as_string() const override { return rows_as_text(taps()); }
    std::string diff_taps_as_string() const override { return rows_as_text(diff_taps()); }

    void set_loop_bandwidth(float bw) override
    {
        this->retune([&](design& next) {
            next.bandwidth = bw;
            next.derive_gains();
        });
    }
    void set_damping_factor(float df) override
    {
        this->retune([&](design& next) {
            next.damping = df;
            next.derive_gains();
        });
    }
    void set_alpha(float alpha) override
    {
        this->retune([&](design& next) { next.alpha = float(ops::between("alpha", alpha, 0, 1)); });
    }
    void set_beta(float beta) override
    {
        this->retune([&](design& next) { next.beta = float(ops::between("beta", beta, 0, 1)); });
    }
    void set_max_rate_deviation(float m) override
    {
        this->change([&](design& next) { next.most_rate = m; });
    }
    void update_taps(const std::vector<float>& taps) override
    {
        this->change([&](design& next) { next.taps = taps; });
        this->d_tag_delay = std::max(this->read(&design::tag_delay), 0);
    }

private:
    std::vector<float> row_of(const tap_rows& rows, int channel) const
    {
        return runner::naming_errors(this->name(), [&] {
            return rows[ops::in_range("channel", channel, 0, int64_t(rows.size()) - 1)];
        });
    }

    size_t before_launch(launch& next) override
    {
        this->pass_cues(next, [&](const gr::tag_t& tag) -> std::optional<ops::loop::cue> {
            if (!is_complex || !pmt::eqv(tag.key, d_estimate_key)) {
                return {};
            }
            return { { 0, float(ops::between("the time", pmt::to_double(tag.value), -1e3, 1e3)) } };
        });
        return next.inputs;
    }

    const pmt::pmt_t d_estimate_key = pmt::intern("time_est");
};

} // namespace

template <class T>
auto pfb_clock_sync<T>::make(double sps, float loop_bw, const std::vector<float>& taps,
                             unsigned filter_size, float init_phase, float max_rate_deviation,
                             int osps, const std::string& device, int max_batch) -> sptr
{
    const std::string name = typed_name<T, T, float>("pfb_clock_sync");
    const polyphase_clock_design first = runner::naming_errors(name, [&] {
        polyphase_clock_design made{ { loop_bw, 2 * float(filter_size) },
                                     ops::samples_of<T>,
                                     ops::between("sps", sps, 1, longest_symbol),
                                     taps,
                                     ops::in_range("filter_size", filter_size, 1, 1 << 16),
                                     init_phase,
                                     max_rate_deviation,
                                     ops::in_range("osps", osps, 1, most_outputs_a_symbol) };
        made.derive_gains();
        return made;
    });
    return gnuradio::make_block_sptr<polyphase_clock_impl<T>>(name, first, device, max_batch);
}

template class pfb_clock_sync<gr_complex>;
template class pfb_clock_sync<float>;

} // namespace gr::cldsp
