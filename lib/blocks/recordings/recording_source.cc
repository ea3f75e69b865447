// SPDX-License-Identifier: GPL-3.0-or-later
#include "blocks/recordings/file_player.h"
#include "files/recording.h"
#include "ops/recordings/unpacker.h"
#include "runtime/failures.h"
#include "runtime/runner.h"

#include <gnuradio/cldsp/recording_source.h>
#include <gnuradio/io_signature.h>

#include <algorithm>
#include <map>
#include <numeric>

namespace gr::cldsp {

namespace {

//! As a USRP source words them.
std::vector<gr::tag_t> capture_tags(const files::capture& present, uint64_t sample)
{
    std::vector<gr::tag_t> tags;
    const auto add = [&](const char* key, const pmt::pmt_t& value) {
        tags.emplace_back().key = pmt::intern(key);
        tags.back().value = value;
    };
    const double rate = present.sample_rate.value_or(0);
    if (rate > 0) {
        add("rx_rate", pmt::from_double(rate));
    }
    if (present.center_freq) {
        add("rx_freq", pmt::from_double(*present.center_freq));
    }
    if (const auto passed = double(sample - present.first_sample);
        present.start_time && (rate > 0 || passed == 0)) {
        const files::instant time = present.start_time->after(passed > 0 ? passed / rate : 0);
        add("rx_time",
            pmt::make_tuple(pmt::from_uint64(time.whole), pmt::from_double(time.fraction)));
    }
    return tags;
}

programme programme_of(const files::dataset& samples, bool repeat, uint64_t start, uint64_t count)
{
    if (!samples.format) {
        files::refuse(samples.file, "its name does not tell its format. Give one, such as cu8, "
                                    "cs16 or cf32.");
    }
    programme made{ samples.file, samples.open(), samples.length, repeat, start, count, {} };
    for (const files::segment& each : samples.segments) {
        made.stretches.push_back({ each.first_sample, each.first_byte });
    }
    made.tags = [captures = samples.captures](uint64_t sample, bool starts_pass) {
        const files::capture& present = *std::prev(
            std::partition_point(captures.begin(), captures.end(), [&](const files::capture& each) {
                return each.first_sample <= sample;
            }));
        return starts_pass || sample == present.first_sample ? capture_tags(present, sample)
                                                             : std::vector<gr::tag_t>();
    };
    return made;
}

class recording_source_impl : public recording_source
{
public:
    explicit recording_source_impl(int ports)
        : recording_source("recording_source", gr::io_signature::make(0, 0, 0),
                           gr::io_signature::make(ports, ports, sizeof(gr_complex)))
    {
        keep_off_standard_output(*d_logger);
    }

    //! Gives each of `ports` the channel of the dataset that stands at its place in `channels`.
    void add(const files::dataset& samples, programme wanted, const std::vector<int>& ports,
             const std::vector<cl_uint>& channels, const std::string& device, int max_batch)
    {
        const auto player = runner::naming_errors(name(), [&] {
            auto made =
                gnuradio::make_block_sptr<file_player>(name(), samples.frame_bytes(), max_batch);
            made->play(std::move(wanted));
            return made;
        });
        d_players.push_back(player);
        for (const std::string& note : samples.notes) {
            d_logger->warn("{}", note);
        }
        const ops::packing& format = samples.format.value();
        if (format.name() == "cf32" && samples.channels == 1 && !format.conjugated) {
            for (const int port : ports) {
                connect(player, 0, self(), port);
            }
            return;
        }
        struct unpacking : block {
            using sptr = std::shared_ptr<unpacking>;
            using block::block;
        };
        d_unpackers.push_back(make_plain_block<unpacking>(make_runner<ops::unpacker>(
            name(), device, max_batch, format, samples.channels, channels)));
        connect(player, 0, d_unpackers.back(), 0);
        for (size_t i = 0; i < ports.size(); ++i) {
            connect(d_unpackers.back(), int(i), self(), ports[i]);
        }
    }

    uint64_t samples_read() const override
    {
        uint64_t least = std::numeric_limits<uint64_t>::max();
        for (const auto& each : d_players) {
            least = std::min(least, each->items_read());
        }
        return least;
    }

    std::string device_name() const override
    {
        return d_unpackers.empty() ? "" : d_unpackers.front()->device_name();
    }

    std::string last_error() const override
    {
        std::string error;
        for (const auto& each : d_players) {
            error = error.empty() ? each->last_error() : error;
        }
        for (const auto& each : d_unpackers) {
            error = error.empty() ? each->last_error() : error;
        }
        return error;
    }

    block_stats stats() const override
    {
        block_stats sum;
        double items = 0;
        for (const auto& each : d_unpackers) {
            const block_stats own = each->stats();
            items += own.mean_batch * double(own.calls);
            sum.calls += own.calls;
            sum.bytes_to_device += own.bytes_to_device;
            sum.bytes_from_device += own.bytes_from_device;
            sum.transfer_seconds += own.transfer_seconds;
            sum.kernel_seconds += own.kernel_seconds;
            sum.buffer_bytes += own.buffer_bytes;
            sum.transfer = own.transfer;
            sum.linked_outputs.insert(sum.linked_outputs.end(), own.linked_outputs.begin(),
                                      own.linked_outputs.end());
        }
        sum.mean_batch = sum.calls > 0 ? items / double(sum.calls) : 0;
        return sum;
    }

private:
    std::vector<std::shared_ptr<file_player>> d_players;
    std::vector<std::shared_ptr<block>> d_unpackers;
};

} // namespace

auto recording_source::make(const std::filesystem::path& path, const std::string& format,
                            bool repeat, uint64_t start, uint64_t count, const std::string& device,
                            int max_batch, const std::vector<int>& channels) -> sptr
{
    const auto named = [](const auto& step) {
        return runner::naming_errors("recording_source", step);
    };
    const auto all = named([&] { return files::find_datasets(path, format); });
    std::vector<int> wanted = channels;
    if (wanted.empty()) {
        wanted.resize(files::count_channels(all));
        std::iota(wanted.begin(), wanted.end(), 0);
    }
    std::map<size_t, std::pair<std::vector<int>, std::vector<cl_uint>>> uses;
    for (size_t port = 0; port < wanted.size(); ++port) {
        const auto [index, own] = named([&] { return files::find_channel(all, wanted[port]); });
        uses[index].first.push_back(int(port));
        uses[index].second.push_back(own);
    }
    const auto made = gnuradio::make_block_sptr<recording_source_impl>(int(wanted.size()));
    for (const auto& [index, use] : uses) {
        const files::dataset& samples = all[index];
        made->add(samples, named([&] { return programme_of(samples, repeat, start, count); }),
                  use.first, use.second, device, max_batch);
    }
    return made;
}

} // namespace gr::cldsp
