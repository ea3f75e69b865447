// SPDX-License-Identifier: GPL-3.0-or-later
#include "blocks/loops/clock_block.h"

#include <gnuradio/cldsp/symbol_sync.h>

#include <map>
#include <numeric>

namespace gr::cldsp {

namespace {

struct timing_detector {
    const char* name; //!< In kernels/loops/symbol_sync.cl
    size_t looks;     //!< At each symbol
    bool slices = false;
    bool needs_slopes = false;
};

timing_detector detector_of(digital::ted_type type)
{
    const std::map<digital::ted_type, timing_detector> all{
        { digital::TED_MUELLER_AND_MULLER, { "MUELLER_AND_MULLER", 1, true } },
        { digital::TED_MOD_MUELLER_AND_MULLER, { "MODIFIED_MUELLER_AND_MULLER", 1, true } },
        { digital::TED_ZERO_CROSSING, { "ZERO_CROSSING", 2, true } },
        { digital::TED_GARDNER, { "GARDNER", 2 } },
        { digital::TED_EARLY_LATE, { "EARLY_LATE", 2 } },
        { digital::TED_DANDREA_AND_MENGALI_GEN_MSK, { "GENERAL_MSK", 4 } },
        { digital::TED_MENGALI_AND_DANDREA_GMSK, { "GAUSSIAN_MSK", 2 } },
        { digital::TED_SIGNAL_TIMES_SLOPE_ML, { "SIGNAL_TIMES_SLOPE", 1, false, true } },
        { digital::TED_SIGNUM_TIMES_SLOPE_ML, { "SIGN_TIMES_SLOPE", 1, false, true } },
    };
    if (all.count(type) == 0) {
        throw std::invalid_argument("detector_type is " + std::to_string(type) +
                                    ", which is no timing error detector");
    }
    return all.at(type);
}

//! Its points, if it decides for the nearest of them all over a spiral of samples.
std::vector<gr_complex> points_of(const digital::constellation_sptr& slicer, bool real_samples)
{
    if (!slicer || slicer->dimensionality() != 1) {
        throw std::invalid_argument("this detector needs a slicer, of one dimension");
    }
    std::vector<gr_complex> points = slicer->points();
    ops::count_in_range("the number of the slicer's points", points.size(), 1, 1024);
    const auto nearest_to = [&](gr_complex sample) {
        return *std::min_element(points.begin(), points.end(), [&](gr_complex a, gr_complex b) {
            return std::norm(a - sample) < std::norm(b - sample);
        });
    };
    float largest = 0;
    for (const gr_complex point : points) {
        largest = std::max(largest, std::abs(point));
    }
    constexpr int trials = 256;
    for (int i = 1; i <= trials; ++i) {
        const gr_complex spot = std::polar(1.5F * largest * float(i) / trials, 2.4F * float(i));
        const gr_complex sample = real_samples ? spot.real() : spot;
        const float chosen = std::abs(points.at(slicer->decision_maker(&sample)) - sample);
        if (chosen > std::abs(nearest_to(sample) - sample) + 1e-3F * largest) {
            throw std::invalid_argument("the slicer does not always choose the nearest point");
        }
    }
    return points;
}

//! The interpolator's rows from 0 to 1, and those for its slope.
std::vector<tap_rows> interpolator_of(digital::ir_type type, int filters,
                                      const std::vector<float>& taps, bool with_slopes)
{
    std::vector<tap_rows> both{ mmse_rows(), mmse_rows(true) };
    if (type == digital::IR_MMSE_8TAP) {
        return both;
    }
    const size_t phases = ops::in_range("n_filters", filters, 2, 1 << 16);
    if (type == digital::IR_PFB_MF) {
        ops::count_in_range("the number of taps", taps.size(), phases, ops::max_vlen);
        return { polyphase_rows(taps, phases, 1),
                 polyphase_rows(with_slopes ? slope_taps(taps, phases) : taps, phases, 1) };
    }
    if (type != digital::IR_PFB_NO_MF) {
        throw std::invalid_argument("interp_type is " + std::to_string(type) +
                                    ", which is no interpolator");
    }
    for (tap_rows& rows : both) {
        const size_t stride =
            std::max<size_t>((rows.size() - 1) / ops::power_of_two_above(phases), 1);
        tap_rows kept;
        for (size_t row = 0; row < rows.size(); row += stride) {
            kept.push_back(rows[row]);
        }
        rows = kept;
    }
    return both;
}

struct symbol_sync_design : loop_gains {
    enum variable { fraction, average, instant };

    ops::samples kind;
    timing_detector detector;
    float sps;
    float ted_gain;
    float deviation;
    size_t osps;
    std::vector<gr_complex> points;
    std::vector<tap_rows> tables;

    //! The loop's poles are those of the continuous loop, sampled once a symbol.
    void derive_gains()
    {
        const float most = std::numeric_limits<float>::max();
        const auto w = float(ops::between("the loop bandwidth", bandwidth, 0, most));
        const auto zeta = float(ops::between("the damping factor", damping, 0, most));
        const float beat = w * std::sqrt(std::abs(zeta * zeta - 1));
        const float decay = std::exp(-zeta * w);
        const float scale = 2 / float(ops::positive("ted_gain", ted_gain));
        alpha = scale * decay * std::sinh(zeta * w);
        beta = scale *
               (1 - decay * (std::sinh(zeta * w) + (zeta > 1 ? std::cosh(beat) : std::cos(beat))));
    }

    std::array<float, 8> rule() const
    {
        ops::between("sps", sps, 1, longest_symbol);
        ops::between("max_deviation", deviation, 0, longest_symbol);
        return { float(ops::finite("alpha", alpha)), float(ops::finite("beta", beta)),
                 sps - deviation, sps + deviation, std::ceil(sps + deviation) + 1 };
    }

    ops::loop_design design() const
    {
        const size_t ticks = std::lcm(detector.looks, osps);
        ops::loop_design made = clock_design("symbol_sync", kind, tables[0].size() - 1, tables);
        made.defines.set("DETECTOR", detector.name)
            .set("LOOKS", detector.looks)
            .set("OUTPUTS", osps)
            .set("TICKS", ticks)
            .set("POINTS", points.size());
        for (const gr_complex point : points) {
            made.table.insert(made.table.end(), { point.real(), point.imag() });
        }
        made.steps = (made.steps + points.size() + 2) * ticks / osps;
        made.rule = rule();
        made.first_state = { { sps - std::floor(sps), sps, sps } };
        const size_t taps = std::max<size_t>(tables[0].front().size(), 3);
        made.clock = { double(sps) / double(osps), double(sps - deviation) / double(osps), sps,
                       taps + size_t(made.rule[4]), 0 };
        return made;
    }
};

template <class T>
class symbol_sync_impl : public clock_block<symbol_sync<T>, symbol_sync_design>
{
    using design = symbol_sync_design;

public:
    symbol_sync_impl(const std::string& name, const design& first, const std::string& device,
                     int max_batch)
        : clock_block<symbol_sync<T>, design>(name, device, max_batch, first, gr::block::TPP_DONT),
          d_nominal(first.sps)
    {
    }

    float loop_bandwidth() const override { return this->read(&design::bandwidth); }
    float damping_factor() const override { return this->read(&design::damping); }
    float ted_gain() const override { return this->read(&design::ted_gain); }
    float alpha() const override { return this->read(&design::alpha); }
    float beta() const override { return this->read(&design::beta); }
    float sps() const override { return d_nominal; }

    void set_loop_bandwidth(float omega_n_norm) override
    {
        derive(&design::bandwidth, omega_n_norm);
    }
    void set_damping_factor(float zeta) override { derive(&design::damping, zeta); }
    void set_ted_gain(float ted_gain) override { derive(&design::ted_gain, ted_gain); }
    void set_alpha(float alpha) override
    {
        this->retune([&](design& next) { next.alpha = alpha; });
    }
    void set_beta(float beta) override
    {
        this->retune([&](design& next) { next.beta = beta; });
    }
    void set_sps(float sps) override
    {
        this->change([&](design& next) { next.sps = sps; });
        d_nominal = sps;
        this->set_state(design::fraction, sps - std::floor(sps));
        this->set_state(design::average, sps);
        this->set_state(design::instant, sps);
    }

private:
    void derive(float design::*field, float value)
    {
        this->retune([&](design& next) {
            next.*field = value;
            next.derive_gains();
        });
    }

    size_t before_launch(launch& next) override
    {
        this->pass_cues(next, [&](const gr::tag_t& tag) -> std::optional<ops::loop::cue> {
            const bool has_period = pmt::eqv(tag.key, d_clock_key);
            if (!has_period && !pmt::eqv(tag.key, d_time_key)) {
                return {};
            }
            const auto part = [&](size_t index) {
                return pmt::to_double(has_period ? pmt::tuple_ref(tag.value, index) : tag.value);
            };
            const auto time = float(ops::between("the time", part(0), -1, 1));
            const float period = has_period ? float(ops::positive("the period", part(1))) : sps();
            return { { time < 0 ? -1 : 0, time < 0 ? time + 1 : time, period } };
        });
        return next.inputs;
    }

    std::atomic<float> d_nominal;
    const pmt::pmt_t d_time_key = pmt::intern("time_est");
    const pmt::pmt_t d_clock_key = pmt::intern("clock_est");
};

} // namespace

template <class T>
auto symbol_sync<T>::make(digital::ted_type detector_type, float sps, float loop_bw,
                          float damping_factor, float ted_gain, float max_deviation, int osps,
                          const digital::constellation_sptr& slicer, digital::ir_type interp_type,
                          int n_filters, const std::vector<float>& taps, const std::string& device,
                          int max_batch) -> sptr
{
    const std::string name = typed_name<T, T>("symbol_sync");
    const symbol_sync_design first = runner::naming_errors(name, [&] {
        const timing_detector detector = detector_of(detector_type);
        symbol_sync_design made{ { loop_bw, damping_factor },
                                 ops::samples_of<T>,
                                 detector,
                                 sps,
                                 ted_gain,
                                 max_deviation,
                                 ops::in_range("osps", osps, 1, most_outputs_a_symbol),
                                 detector.slices ? points_of(slicer, std::is_same_v<T, float>)
                                                 : std::vector<gr_complex>(),
                                 interpolator_of(interp_type, n_filters, taps,
                                                 detector.needs_slopes) };
        made.derive_gains();
        return made;
    });
    return gnuradio::make_block_sptr<symbol_sync_impl<T>>(name, first, device, max_batch);
}

template class symbol_sync<gr_complex>;
template class symbol_sync<float>;

} // namespace gr::cldsp
