// SPDX-License-Identifier: GPL-3.0-or-later
#include "blocks/arrays/integration_tracker.h"
#include "runtime/failures.h"

#include <gnuradio/cldsp/visibility_sink.h>
#include <gnuradio/io_signature.h>

#include <algorithm>
#include <mutex>
#include <utility>

namespace gr::cldsp {

namespace {

//! Learns the engine's shape from its tags. Lost vectors can spoil one interval, but not two alike.
class shape_tracker
{
public:
    struct extent {
        uint64_t vectors;
        uint64_t samples;
    };

    //! Takes the start of an integration, and returns the extent that the last two agree on.
    std::optional<extent> next(extent start)
    {
        const auto before = std::exchange(d_start, start);
        if (!before) {
            return {};
        }
        const extent step{ start.vectors - before->vectors, start.samples - before->samples };
        const extent last = std::exchange(d_step, step);
        return step.vectors == last.vectors && step.samples == last.samples ? std::optional(step)
                                                                            : std::nullopt;
    }

private:
    std::optional<extent> d_start;
    extent d_step{};
};

class visibility_sink_impl : public visibility_sink
{
public:
    visibility_sink_impl(std::unique_ptr<files::visibility_writer> writer, size_t item_size)
        : visibility_sink("visibility_sink", gr::io_signature::make(1, 1, int(item_size)),
                          gr::io_signature::make(0, 0, 0)),
          d_writer(std::move(writer)),
          d_item_size(item_size)
    {
        keep_off_standard_output(*d_logger);
    }

    uint64_t integrations() const override
    {
        const std::lock_guard lock(d_mutex);
        return d_writer->integrations();
    }

    std::string last_error() const override
    {
        const std::lock_guard lock(d_mutex);
        return d_error;
    }

    bool start() override
    {
        const std::lock_guard lock(d_mutex);
        d_error.clear();
        d_upstream.reset();
        d_shape = {};
        d_warned = false;
        return true;
    }

    bool stop() override
    {
        return attempt([&] { d_writer->drop_unfinished(); });
    }

    int work(int noutput_items, gr_vector_const_void_star& input_items,
             gr_vector_void_star& /*output_items*/) override
    {
        const auto* items = static_cast<const char*>(input_items[0]);
        return attempt([&] { record(items, noutput_items); }) ? noutput_items : WORK_DONE;
    }

private:
    void record(const char* items, size_t count)
    {
        if (!d_upstream) {
            look_upstream();
        }
        std::vector<gr::tag_t> tags;
        for (size_t done = 0; done < count;) {
            get_tags_in_window(tags, 0, done, done + 1);
            if (const auto first_sample = d_tracker.read(tags)) {
                label_channels();
                begin({ nitems_read(0) + done, *first_sample });
            }
            size_t run = std::min(count - done, d_writer->channels_wanted());
            get_tags_in_window(tags, 0, done + 1, done + run);
            for (const gr::tag_t& tag : tags) {
                run = std::min<size_t>(run, tag.offset - nitems_read(0) - done);
            }
            d_writer->write(items + done * d_item_size, run, d_tracker.current());
            done += run;
        }
    }

    //! Not in start(), where rings are still being replaced.
    void look_upstream()
    {
        gr::block* const engine = engine_ahead_of(*this);
        d_upstream = engine != nullptr ? upstream_facts(*engine, 0) : upstream_facts();
        if (const auto spectra = integration_ahead_of(*this);
            spectra && spectra != d_writer->info().integration) {
            d_logger->warn("integration is {}, but the engine's is {}, which is recorded instead",
                           d_writer->info().integration, *spectra);
            d_writer->label_integration(*spectra);
        }
        d_tracker.restart(d_writer->info().integration, d_upstream->aligner_items,
                          d_upstream->source_items);
    }

    //! The frequency of offset zero: by the user's label, the F-engine's word, or the radio's.
    std::optional<double> centre(double first_offset) const
    {
        if (const double first = d_writer->info().first_channel_center_freq; first != 0) {
            return first - first_offset;
        }
        if (d_upstream->sky_freq != 0) {
            return d_upstream->sky_freq;
        }
        return d_upstream->shifted ? std::nullopt : d_tracker.current().center_freq;
    }

    void label_channels()
    {
        const visibility_info& info = d_writer->info();
        std::vector<double> offsets = std::exchange(d_upstream->offsets, {});
        if (offsets.size() != size_t(info.num_channels)) {
            return;
        }
        const double rate = d_tracker.sample_rate().value_or(0);
        const bool labelled = info.channel_width != 0 && info.first_channel_center_freq != 0;
        const auto uneven = [&](double a, double b) {
            return std::abs((b - a) / (offsets[1] - offsets[0]) - 1) > 1e-6;
        };
        if (const auto middle = centre(offsets.front() * rate); middle && rate > 0 && !labelled) {
            for (double& each : offsets) {
                each = *middle + each * rate;
            }
            d_writer->label_channels(offsets);
        } else if (info.channel_width != 0 &&
                   std::adjacent_find(offsets.begin(), offsets.end(), uneven) != offsets.end()) {
            // Even steps would mislabel them, as in a pfb_channelizer's default order.
            const double first = offsets.front();
            for (double& each : offsets) {
                each = info.first_channel_center_freq +
                       std::round((each - first) / d_upstream->spacing) * info.channel_width;
            }
            d_writer->label_channels(offsets);
        }
    }

    void begin(shape_tracker::extent start)
    {
        const visibility_info& info = d_writer->info();
        const auto channels = uint64_t(info.num_channels);
        const auto seen = d_shape.next(start);
        if (seen && seen->vectors != channels) {
            throw std::runtime_error("num_channels is " + std::to_string(channels) +
                                     ", but the engine's results have " +
                                     std::to_string(seen->vectors));
        }
        if (seen && seen->samples != uint64_t(info.integration) && !std::exchange(d_warned, true)) {
            d_logger->warn("the side file says that integration is {}, but the engine's results "
                           "are {} spectra apart",
                           info.integration, seen->samples);
        }
        if (d_writer->channels_wanted() != channels) {
            d_logger->warn("an integration came without its last {} channels, and is left out",
                           d_writer->channels_wanted());
            d_writer->drop_unfinished();
        }
    }

    //! An exception would hang the flowgraph, so it becomes last_error().
    template <class Action>
    bool attempt(const Action& action)
    {
        const std::lock_guard lock(d_mutex);
        try {
            action();
            return true;
        } catch (const std::exception& error) {
            report_failure(*d_logger, std::string("the recording ends here: ") + error.what());
            if (d_error.empty()) {
                d_error = error.what();
            }
            return false;
        }
    }

    mutable std::mutex d_mutex;
    const std::unique_ptr<files::visibility_writer> d_writer;
    const size_t d_item_size;
    std::optional<upstream_facts> d_upstream;
    integration_tracker d_tracker;
    shape_tracker d_shape;
    bool d_warned = false;
    std::string d_error;
};

} // namespace

auto visibility_sink::make(const std::string& file_base, const visibility_info& info,
                           double rollover_size_mb, bool overwrite) -> sptr
{
    const std::string prefix = "cldsp.visibility_sink: ";
    try {
        const size_t names = info.antenna_names.size();
        if (names != 0 && names != size_t(info.num_antennas)) {
            throw std::invalid_argument("antenna_names has " + std::to_string(names) +
                                        " entries, but num_antennas is " +
                                        std::to_string(info.num_antennas));
        }
        auto writer = std::make_unique<files::visibility_writer>(file_base, info, rollover_size_mb,
                                                                 overwrite ? files::earlier::replace
                                                                           : files::earlier::keep);
        return gnuradio::make_block_sptr<visibility_sink_impl>(std::move(writer),
                                                               files::channel_bytes(info));
    } catch (const std::invalid_argument& error) {
        throw std::invalid_argument(prefix + error.what());
    } catch (const std::runtime_error& error) {
        throw std::runtime_error(prefix + error.what());
    }
}

} // namespace gr::cldsp
