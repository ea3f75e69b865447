// SPDX-License-Identifier: GPL-3.0-or-later
#include "blocks/arrays/array_tags.h"
#include "files/visibility_writer.h"

#include <gnuradio/cldsp/visibility_sink.h>
#include <gnuradio/io_signature.h>

#include <algorithm>
#include <mutex>
#include <utility>

namespace gr::cldsp {

namespace {

//! Works out each integration's sequence number from the tags on its first vector.
class sequence_tracker
{
public:
    //! Returns the index of the integration's first sample, if the tags mark the start of one.
    std::optional<uint64_t> read(const std::vector<gr::tag_t>& tags)
    {
        std::optional<uint64_t> first_sample;
        for (const gr::tag_t& tag : tags) {
            const pmt::pmt_t& value = tag.value;
            if (pmt::eq(tag.key, d_first_sample_key) && pmt::is_uint64(value)) {
                first_sample = pmt::to_uint64(value);
            } else if (pmt::eq(tag.key, d_aligned_key) && is_alignment(value)) {
                d_alignments[pmt::to_uint64(pmt::tuple_ref(value, 0))] =
                    pmt::to_uint64(pmt::tuple_ref(value, 1));
            }
        }
        if (first_sample) {
            move_to(*first_sample);
        }
        return first_sample;
    }

    files::sequence_number current() const { return d_current; }

private:
    static bool is_alignment(const pmt::pmt_t& value)
    {
        return pmt::is_tuple(value) && pmt::length(value) == 2 &&
               pmt::is_uint64(pmt::tuple_ref(value, 0)) && pmt::is_uint64(pmt::tuple_ref(value, 1));
    }

    void move_to(uint64_t item)
    {
        // An alignment inside this integration counts from the next one.
        auto latest = d_alignments.upper_bound(item);
        if (latest != d_alignments.begin()) {
            --latest;
            d_current = latest->second + (item - latest->first);
            d_alignments.erase(d_alignments.begin(), latest);
        }
    }

    pmt::pmt_t d_first_sample_key = pmt::intern(first_sample_tag);
    pmt::pmt_t d_aligned_key = pmt::intern(aligned_tag);
    std::map<uint64_t, uint64_t> d_alignments; // From the xengine's input item to its number
    files::sequence_number d_current;
};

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
        d_sequence = {};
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
        std::vector<gr::tag_t> tags;
        for (size_t done = 0; done < count;) {
            get_tags_in_window(tags, 0, done, done + 1);
            if (const auto first_sample = d_sequence.read(tags)) {
                begin({ nitems_read(0) + done, *first_sample });
            }
            size_t run = std::min(count - done, d_writer->channels_wanted());
            get_tags_in_window(tags, 0, done + 1, done + run);
            for (const gr::tag_t& tag : tags) {
                run = std::min<size_t>(run, tag.offset - nitems_read(0) - done);
            }
            d_writer->write(items + done * d_item_size, run, d_sequence.current());
            done += run;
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
            d_logger->error("the recording ends here: {}", error.what());
            if (d_error.empty()) {
                d_error = error.what();
            }
            return false;
        }
    }

    mutable std::mutex d_mutex;
    const std::unique_ptr<files::visibility_writer> d_writer;
    const size_t d_item_size;
    sequence_tracker d_sequence;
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
