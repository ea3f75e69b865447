// SPDX-License-Identifier: GPL-3.0-or-later
#include "blocks/filters/filter_block.h"
#include "ops/numbers.h"

#include <gnuradio/cldsp/ddc_bank_ccf.h>
#include <gnuradio/cldsp/freq_xlating_fir_filter.h>

namespace gr::cldsp {

namespace {

constexpr size_t max_tuners = 256;

//! Filters with a centre frequency for each output.
template <class Interface, class Tap>
class tuner_block : public decimating_block<Interface, Tap>
{
public:
    tuner_block(const std::string& name, const ops::fir_design& untuned,
                const std::vector<double>& frequencies, double rate, const std::string& device,
                int max_batch)
        : decimating_block<Interface, Tap>(name, tuned_design(name, untuned, frequencies, rate),
                                           device, max_batch),
          d_rate(rate)
    {
    }

protected:
    std::vector<double> frequencies() const
    {
        std::vector<double> values;
        for (const long double centre : this->read(&ops::fir_design::centres)) {
            values.push_back(static_cast<double>(centre * d_rate));
        }
        return values;
    }

    //! If there is an `announcement`, it is put on the first retuned output.
    void tune(int channel, double frequency, const std::optional<gr::tag_t>& announcement = {})
    {
        retune(
            [&](ops::fir_design& design) {
                const auto last = int64_t(design.centres.size()) - 1;
                design.centres[ops::in_range("channel", channel, 0, last)] =
                    cycles(frequency, d_rate);
            },
            announcement);
    }

    void tune_all(const std::vector<double>& frequencies)
    {
        retune(
            [&](ops::fir_design& design) {
                design.centres =
                    cycles(frequencies, d_rate, design.centres.size(), design.centres.size());
            },
            {});
    }

private:
    template <class Edit>
    void retune(const Edit& edit, const std::optional<gr::tag_t>& announcement)
    {
        this->change(edit, [&](ops::fir& op, const ops::fir_design& design) {
            op.retune(design.centres);
            if (announcement) {
                this->get_runner().announce(*announcement);
            }
        });
    }

    static long double cycles(double frequency, double rate)
    {
        return static_cast<long double>(ops::finite("the centre frequency", frequency)) /
               ops::positive("the sample rate", rate);
    }

    static std::vector<long double> cycles(const std::vector<double>& frequencies, double rate,
                                           size_t least, size_t most)
    {
        std::vector<long double> centres(
            ops::count_in_range("the number of frequencies", frequencies.size(), least, most));
        std::transform(frequencies.begin(), frequencies.end(), centres.begin(),
                       [&](double frequency) { return cycles(frequency, rate); });
        return centres;
    }

    static ops::fir_design tuned_design(const std::string& name, ops::fir_design design,
                                        const std::vector<double>& frequencies, double rate)
    {
        design.centres =
            runner::naming_errors(name, [&] { return cycles(frequencies, rate, 1, max_tuners); });
        return design;
    }

    const double d_rate;
};

template <class Tap, class Sample>
class freq_xlating_impl : public tuner_block<freq_xlating_fir_filter<Tap, Sample>, Tap>
{
public:
    freq_xlating_impl(const ops::fir_design& untuned, double center_freq, double rate,
                      const std::string& device, int max_batch)
        : tuner_block<freq_xlating_fir_filter<Tap, Sample>, Tap>(
              typed_name<Sample, gr_complex, Tap>("freq_xlating_fir_filter"), untuned,
              { center_freq }, rate, device, max_batch)
    {
        this->message_port_register_in(d_key);
        this->set_msg_handler(d_key, [this](const pmt::pmt_t& message) { handle(message); });
    }

    double center_freq() const override { return this->frequencies().front(); }

    void set_center_freq(double center_freq) override
    {
        gr::tag_t tag;
        tag.key = d_key;
        tag.value = pmt::from_double(center_freq);
        tag.srcid = this->alias_pmt();
        this->tune(0, center_freq, tag);
    }

    //! Stock tags new taps as it tags a retune.
    void set_taps(const std::vector<Tap>& taps) override
    {
        tuner_block<freq_xlating_fir_filter<Tap, Sample>, Tap>::set_taps(taps);
        set_center_freq(center_freq());
    }

private:
    void handle(const pmt::pmt_t& message)
    {
        if (pmt::is_pair(message) && !pmt::is_pair(pmt::car(message))) {
            obey(pmt::cdr(message));
        } else if (pmt::is_dict(message) && pmt::dict_has_key(message, d_key)) {
            obey(pmt::dict_ref(message, d_key, pmt::PMT_NIL));
        }
    }

    void obey(const pmt::pmt_t& value)
    {
        try {
            set_center_freq(pmt::to_double(value));
        } catch (const std::exception& error) {
            this->d_logger->warn("not retuned to {}: {}", pmt::write_string(value), error.what());
        }
    }

    const pmt::pmt_t d_key = pmt::intern("freq");
};

class ddc_bank_impl : public tuner_block<ddc_bank_ccf, float>
{
public:
    using tuner_block::tuner_block;

    std::vector<double> center_freqs() const override { return frequencies(); }
    void set_center_freqs(const std::vector<double>& center_freqs) override
    {
        tune_all(center_freqs);
    }
    void set_center_freq(int channel, double center_freq) override { tune(channel, center_freq); }
};

} // namespace

template <class Tap, class Sample>
auto freq_xlating_fir_filter<Tap, Sample>::make(int decimation, const std::vector<Tap>& taps,
                                                double center_freq, double sampling_freq,
                                                const std::string& device, int max_batch) -> sptr
{
    ops::fir_design design = design_of<Sample, Tap, gr_complex>(decimation, taps);
    design.needs_taps = false;
    return gnuradio::make_block_sptr<freq_xlating_impl<Tap, Sample>>(
        design, center_freq, sampling_freq, device, max_batch);
}

auto ddc_bank_ccf::make(int decimation, const std::vector<float>& taps,
                        const std::vector<double>& center_freqs, double samp_rate,
                        const std::string& device, int max_batch, bool vector_output) -> sptr
{
    ops::fir_design design = design_of<gr_complex>(decimation, taps);
    design.vector_output = vector_output;
    return gnuradio::make_block_sptr<ddc_bank_impl>("ddc_bank_ccf", design, center_freqs, samp_rate,
                                                    device, max_batch);
}

template class freq_xlating_fir_filter<float>;
template class freq_xlating_fir_filter<gr_complex>;
template class freq_xlating_fir_filter<float, float>;
template class freq_xlating_fir_filter<gr_complex, float>;

} // namespace gr::cldsp
