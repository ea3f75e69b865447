// SPDX-License-Identifier: GPL-3.0-or-later
#include "blocks/loops/clock_block.h"

#include <gnuradio/cldsp/clock_recovery_mm.h>

namespace gr::cldsp {

namespace {

struct mueller_muller_design {
    enum variable { fraction, period };

    ops::samples kind;
    float omega;
    float gain_omega;
    float first_mu;
    float gain_mu;
    float relative_limit;

    size_t lead() const { return kind == ops::samples::complex ? 2 : 0; }

    std::array<float, 8> rule() const
    {
        const auto checked = [](const char* name, float value) {
            return float(ops::between(name, value, 0, std::numeric_limits<float>::max()));
        };
        return { checked("gain_omega", gain_omega), checked("gain_mu", gain_mu),
                 float(ops::between("omega", omega, 0.5, longest_symbol)),
                 omega * checked("omega_relative_limit", relative_limit),
                 float(lead()) + std::floor(omega / 2) };
    }

    ops::loop_design design() const
    {
        const tap_rows& rows = mmse_rows();
        ops::loop_design made = clock_design("mueller_muller", kind, rows.size() - 1, { rows });
        made.traces = kind == ops::samples::complex ? 1 : 0;
        made.rule = rule();
        made.first_state = { { float(ops::between("mu", first_mu, 0, 1)), omega } };
        made.clock = { omega, omega * (1 - relative_limit), omega,
                       std::max(rows.front().size(), size_t(made.rule[4]) + 1), lead() };
        return made;
    }
};

template <class T>
class mueller_muller_impl : public clock_block<clock_recovery_mm<T>, mueller_muller_design>
{
    using design = mueller_muller_design;

public:
    using clock_block<clock_recovery_mm<T>, design>::clock_block;

    float mu() const override { return this->state(design::fraction); }
    float omega() const override { return this->state(design::period); }
    float gain_mu() const override { return this->read(&design::gain_mu); }
    float gain_omega() const override { return this->read(&design::gain_omega); }

    void set_mu(float mu) override
    {
        runner::naming_errors(this->name(), [&] { ops::between("mu", mu, 0, 1); });
        this->set_state(design::fraction, mu);
    }
    void set_omega(float omega) override
    {
        this->change([&](design& next) { next.omega = omega; });
        this->set_state(design::period, omega);
    }
    void set_gain_mu(float gain_mu) override
    {
        this->retune([&](design& next) { next.gain_mu = gain_mu; });
    }
    void set_gain_omega(float gain_omega) override
    {
        this->retune([&](design& next) { next.gain_omega = gain_omega; });
    }
    void set_verbose(bool verbose) override
    {
        if (verbose) {
            throw std::invalid_argument("cldsp." + this->name() +
                                        ": it runs on a device, and cannot log each symbol");
        }
    }
};

} // namespace

template <class T>
auto clock_recovery_mm<T>::make(float omega, float gain_omega, float mu, float gain_mu,
                                float omega_relative_limit, const std::string& device,
                                int max_batch) -> sptr
{
    return gnuradio::make_block_sptr<mueller_muller_impl<T>>(
        typed_name<T, T>("clock_recovery_mm"), device, max_batch,
        mueller_muller_design{ ops::samples_of<T>, omega, gain_omega, mu, gain_mu,
                               omega_relative_limit },
        TPP_CUSTOM);
}

template class clock_recovery_mm<gr_complex>;
template class clock_recovery_mm<float>;

} // namespace gr::cldsp
