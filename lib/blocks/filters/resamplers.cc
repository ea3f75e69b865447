// SPDX-License-Identifier: GPL-3.0-or-later
#include "blocks/filters/mmse.h"
#include "blocks/filters/polyphase.h"
#include "blocks/settings_block.h"
#include "ops/filters/fir.h"

#include <gnuradio/cldsp/mmse_resampler.h>
#include <gnuradio/cldsp/pfb_arb_resampler.h>
#include <gnuradio/filter/pfb_arb_resampler.h>

namespace gr::cldsp {

double checked_ratio(const std::string& name, double ratio)
{
    return ops::between(name, ratio, 1 / ops::most_resampling, ops::most_resampling);
}

ops::fractional_design with_step(ops::fractional_design design, double step)
{
    design.longest_step = std::max(design.longest_step, design.step);
    design.step = step;
    return design;
}

ops::fractional_design mmse_design(ops::samples kind, float shift, float ratio)
{
    const tap_rows& rows = mmse_rows();
    const size_t phases = rows.size() - 1;
    std::vector<gr_complex> taps(rows.front().size() * phases + 1);
    for (size_t back = 0; back < rows.front().size(); ++back) {
        for (size_t phase = 0; phase <= phases; ++phase) {
            taps[back * phases + phase] = rows[phase][back];
        }
    }
    return { kind,
             phases,
             taps,
             true,
             double(phases) * ratio,
             double(phases) * ops::between("phase_shift", shift, 0, 1) };
}

namespace {

using mmse_settings = op_design<ops::fractional, ops::fractional_design>;

template <class T>
class mmse_resampler_impl : public settings_block<mmse_resampler<T>, ops::fractional, mmse_settings>
{
public:
    mmse_resampler_impl(const std::string& name, const ops::fractional_design& design,
                        const std::string& device, int max_batch)
        : settings_block<mmse_resampler<T>, ops::fractional, mmse_settings>(name, device, max_batch,
                                                                            { design }),
          d_phases(double(design.phases))
    {
        this->listen("msg_in", [this](const pmt::pmt_t& message) {
            const pmt::pmt_t pairs =
                pmt::is_pair(pmt::car(message)) ? message : pmt::list1(message);
            if (const pmt::pmt_t found = pmt::assq(pmt::intern("resamp_ratio"), pairs);
                pmt::is_pair(found)) {
                set_resamp_ratio(pmt::to_float(pmt::cdr(found)));
            }
            if (const pmt::pmt_t found = pmt::assq(pmt::intern("mu"), pairs); pmt::is_pair(found)) {
                set_mu(pmt::to_float(pmt::cdr(found)));
            }
        });
    }

    float mu() const override
    {
        return this->with_op(
            [&](const ops::fractional& op) { return float(op.phase() / d_phases); });
    }

    void set_mu(float mu) override
    {
        this->with_op(
            [&](ops::fractional& op) { op.set_phase(ops::between("mu", mu, 0, 1) * d_phases); });
    }

    float resamp_ratio() const override
    {
        return float(this->read(&ops::fractional_design::step) / d_phases);
    }

    void set_resamp_ratio(float resamp_ratio) override
    {
        this->change([&](ops::fractional_design& next) {
            next = with_step(next, d_phases * checked_ratio("resamp_ratio", resamp_ratio));
        });
    }

private:
    const double d_phases;
};

//! GNU Radio's own account of an arbitrary resampler: its steps, its phases' taps and its delay.
template <class Tap>
using stock_account =
    std::conditional_t<std::is_same_v<Tap, float>, gr::filter::kernel::pfb_arb_resampler_ccf,
                       gr::filter::kernel::pfb_arb_resampler_ccc>;

template <class Tap>
struct arbitrary_settings {
    float rate;
    std::vector<Tap> taps;
    unsigned phases;
    ops::fractional_design design; //!< It follows from the others by redesign().

    std::unique_ptr<stock_account<Tap>> account() const
    {
        checked_ratio("rate", rate);
        ops::count_in_range("the number of taps", taps.size(), 1, ops::max_taps);
        ops::in_range("filter_size", phases, 1, ops::max_phases);
        return std::make_unique<stock_account<Tap>>(rate, taps, phases);
    }

    void redesign()
    {
        const auto facts = account();
        design.phases = phases;
        design.taps.assign(taps.begin(), taps.end());
        design.complex_taps = !std::is_same_v<Tap, float>;
        design.start = double(taps.size() / 2 % phases);
        design = with_step(design, double(facts->decimation_rate()) + facts->fractional_rate());
    }

    std::unique_ptr<ops::op> make_op(const opencl::queue& queue) const
    {
        return std::make_unique<ops::fractional>(queue, design);
    }
};

template <class Sample, class Tap>
class pfb_arb_resampler_impl : public settings_block<pfb_arb_resampler<Sample, Tap>,
                                                     ops::fractional, arbitrary_settings<Tap>>
{
    using settings = arbitrary_settings<Tap>;

public:
    pfb_arb_resampler_impl(const std::string& name, const settings& wanted,
                           const std::string& device, int max_batch)
        : settings_block<pfb_arb_resampler<Sample, Tap>, ops::fractional, settings>(
              name, device, max_batch, wanted),
          d_radians_a_phase(2 * M_PI / wanted.phases)
    {
    }

    std::vector<std::vector<Tap>> taps() const override { return account()->taps(); }
    void print_taps() const override { account()->print_taps(); }
    unsigned taps_per_filter() const override { return account()->taps_per_filter(); }
    unsigned interpolation_rate() const override { return account()->interpolation_rate(); }
    unsigned decimation_rate() const override { return account()->decimation_rate(); }
    float fractional_rate() const override { return account()->fractional_rate(); }
    int group_delay() const override { return account()->group_delay(); }
    float phase_offset(float freq, float fs) const override
    {
        return account()->phase_offset(freq, fs);
    }

    void set_taps(const std::vector<Tap>& taps) override { set(&settings::taps, taps); }
    void set_rate(float rate) override { set(&settings::rate, rate); }

    float phase() const override
    {
        return this->with_op([&](const ops::fractional& op) {
            return float(std::floor(op.phase()) * d_radians_a_phase);
        });
    }

    void set_phase(float ph) override
    {
        this->with_op([&](ops::fractional& op) {
            const double whole =
                std::floor(float(ops::between("ph", ph, 0, 2 * M_PI) / d_radians_a_phase));
            op.set_phase(whole + std::fmod(op.phase(), 1));
        });
    }

private:
    auto account() const { return this->read(&settings::account); }

    template <class Field>
    void set(Field settings::*field, const Field& value)
    {
        this->change([&](settings& next) {
            next.*field = value;
            next.redesign();
        });
    }

    const double d_radians_a_phase;
};

} // namespace

template <class T>
auto mmse_resampler<T>::make(float phase_shift, float resamp_ratio, const std::string& device,
                             int max_batch) -> sptr
{
    const std::string name = typed_name<T, T>("mmse_resampler");
    const ops::fractional_design design = runner::naming_errors(name, [&] {
        checked_ratio("resamp_ratio", resamp_ratio);
        return mmse_design(ops::samples_of<T>, phase_shift, resamp_ratio);
    });
    return gnuradio::make_block_sptr<mmse_resampler_impl<T>>(name, design, device, max_batch);
}

template <class Sample, class Tap>
auto pfb_arb_resampler<Sample, Tap>::make(float rate, const std::vector<Tap>& taps,
                                          unsigned filter_size, const std::string& device,
                                          int max_batch) -> sptr
{
    const std::string name = typed_name<Sample, Sample, Tap>("pfb_arb_resampler");
    arbitrary_settings<Tap> wanted{ rate, taps, filter_size, { ops::samples_of<Sample> } };
    runner::naming_errors(name, [&] { wanted.redesign(); });
    return gnuradio::make_block_sptr<pfb_arb_resampler_impl<Sample, Tap>>(name, wanted, device,
                                                                          max_batch);
}

template class mmse_resampler<gr_complex>;
template class mmse_resampler<float>;
template class pfb_arb_resampler<gr_complex, float>;
template class pfb_arb_resampler<gr_complex, gr_complex>;
template class pfb_arb_resampler<float, float>;

} // namespace gr::cldsp
