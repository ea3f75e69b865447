// SPDX-License-Identifier: GPL-3.0-or-later
#include "ops/analog/oscillators.h"

#include "runtime/runner.h"

#include <gnuradio/cldsp/rotator_cc.h>
#include <gnuradio/cldsp/sig_source.h>

#include <map>

namespace gr::cldsp {

namespace {

using gr::analog::gr_waveform_t;

ops::wave wave_of(gr_waveform_t waveform)
{
    ops::in_range("waveform", waveform, gr::analog::GR_CONST_WAVE, gr::analog::GR_SAW_WAVE);
    return ops::wave(waveform - gr::analog::GR_CONST_WAVE);
}

template <class T>
class sig_source_impl : public sig_source<T>
{
    using op = ops::waveform<T>;
    using design = ops::signal_design<T>;

public:
    explicit sig_source_impl(std::unique_ptr<runner> made) : sig_source<T>(std::move(made))
    {
        const pmt::pmt_t port = pmt::intern("cmd");
        this->message_port_register_in(port);
        this->set_msg_handler(port, [this](const pmt::pmt_t& message) { handle(message); });
    }

    double sampling_freq() const override { return current().rate; }
    double frequency() const override { return current().frequency; }
    double amplitude() const override { return current().amplitude; }
    T offset() const override { return current().offset; }
    gr_waveform_t waveform() const override
    {
        return gr_waveform_t(gr::analog::GR_CONST_WAVE + int(current().form));
    }
    float phase() const override
    {
        return with_op([](const op& source) { return float(source.radians()); });
    }

    void set_sampling_freq(double sampling_freq) override { set(&design::rate, sampling_freq); }
    void set_frequency(double frequency) override { set(&design::frequency, frequency); }
    void set_amplitude(double ampl) override { set(&design::amplitude, ampl); }
    void set_offset(T offset) override { set(&design::offset, offset); }
    void set_waveform(gr_waveform_t waveform) override
    {
        set(&design::form, runner::naming_errors(this->name(), [&] { return wave_of(waveform); }));
    }
    void set_phase(float phase) override
    {
        with_op([&](op& source) { source.set_radians(phase); });
    }

private:
    template <class Function>
    auto with_op(const Function& function) const
    {
        return this->get_runner().template with_op<op>(function);
    }

    design current() const
    {
        return with_op([](const op& source) { return source.design(); });
    }

    template <class Value>
    void set(Value design::*field, Value value)
    {
        with_op([&](op& source) {
            design next = source.design();
            next.*field = value;
            source.redesign(next);
        });
    }

    void handle(const pmt::pmt_t& message)
    {
        if (!pmt::is_pair(message) || !pmt::is_pair(pmt::car(message))) {
            obey(message);
            return;
        }
        for (pmt::pmt_t rest = message; pmt::is_pair(rest); rest = pmt::cdr(rest)) {
            obey(pmt::car(rest));
        }
    }

    void obey(const pmt::pmt_t& command)
    {
        try {
            const std::string key = pmt::symbol_to_string(pmt::car(command));
            const pmt::pmt_t value = pmt::cdr(command);
            if (key == "freq") {
                set_frequency(pmt::to_double(value));
            } else if (key == "ampl") {
                set_amplitude(pmt::to_double(value));
            } else if (key == "phase") {
                set_phase(float(pmt::to_double(value)));
            } else if (key == "offset") {
                set_offset(offset_from(value));
            } else {
                throw std::invalid_argument("the keys are freq, ampl, offset and phase");
            }
        } catch (const std::exception& error) {
            this->d_logger->warn("ignored {}: {}", pmt::write_string(command), error.what());
        }
    }

    static T offset_from(const pmt::pmt_t& value)
    {
        if constexpr (std::is_arithmetic_v<T>) {
            using limits = std::numeric_limits<T>;
            return T(
                ops::between("the offset", pmt::to_double(value), limits::lowest(), limits::max()));
        } else {
            return T(pmt::to_complex(value));
        }
    }
};

class rotator_impl : public rotator_cc
{
public:
    rotator_impl(std::unique_ptr<runner> made, bool tag_updates)
        : rotator_cc(std::move(made)), d_tag_updates(tag_updates)
    {
        const pmt::pmt_t port = pmt::intern("cmd");
        message_port_register_in(port);
        set_msg_handler(port, [this](const pmt::pmt_t& message) { schedule(message); });
    }

    bool start() override
    {
        d_position = 0;
        return block::start();
    }

    void set_phase_inc(double phase_inc) override
    {
        get_runner().with_op<ops::rotator>([&](auto& op) { op.set_radians_per_item(phase_inc); });
    }

private:
    void schedule(const pmt::pmt_t& message)
    {
        try {
            const pmt::pmt_t increment = pmt::dict_ref(message, pmt::intern("inc"), pmt::PMT_NIL);
            if (pmt::is_null(increment)) {
                throw std::invalid_argument("it must be a dict with the key inc");
            }
            const pmt::pmt_t offset = pmt::dict_ref(message, pmt::intern("offset"), pmt::PMT_NIL);
            const double radians = ops::finite("inc", pmt::to_double(increment));
            get_runner().with_op<ops::rotator>([&](const ops::rotator& /*op*/) {
                d_updates.emplace(pmt::is_null(offset) ? d_position : pmt::to_uint64(offset),
                                  radians);
            });
        } catch (const std::exception& error) {
            d_logger->warn("ignored {}: {}", pmt::write_string(message), error.what());
        }
    }

    size_t before_launch(launch& coming) override
    {
        const uint64_t now = coming.first_input;
        for (auto next = d_updates.begin(); next != d_updates.end(); next = d_updates.erase(next)) {
            const auto [offset, increment] = *next;
            if (offset > now) {
                return std::min<uint64_t>(coming.inputs, offset - now);
            }
            if (offset < now) {
                d_logger->warn("the update for item {} came too late, at item {}", offset, now);
                continue;
            }
            set_phase_inc(increment);
            if (d_tag_updates) {
                add_tag(coming, 0, now, pmt::intern("rot_phase_inc"), pmt::from_float(increment));
            }
        }
        return coming.inputs;
    }

    void after_launch(launch& last) override { d_position = last.first_input + last.inputs; }

    const bool d_tag_updates;

    // The launch lock guards these.
    std::multimap<uint64_t, double> d_updates;
    uint64_t d_position = 0; //!< The first item that has not been launched
};

} // namespace

template <class T>
auto sig_source<T>::make(double sampling_freq, gr_waveform_t waveform, double wave_freq,
                         double ampl, T offset, float phase, const std::string& device,
                         int max_batch) -> sptr
{
    return gnuradio::make_block_sptr<sig_source_impl<T>>(runner::make(
        typed_name<T>("sig_source"), device, max_batch, [&](const opencl::queue& queue) {
            const ops::signal_design<T> design{ sampling_freq, wave_of(waveform), wave_freq, ampl,
                                                offset };
            return std::make_unique<ops::waveform<T>>(queue, design, phase);
        }));
}

auto rotator_cc::make(double phase_inc, bool tag_inc_updates, const std::string& device,
                      int max_batch) -> sptr
{
    return gnuradio::make_block_sptr<rotator_impl>(
        make_runner<ops::rotator>("rotator_cc", device, max_batch, phase_inc), tag_inc_updates);
}

template class sig_source<gr_complex>;
template class sig_source<float>;
template class sig_source<std::int32_t>;

} // namespace gr::cldsp
