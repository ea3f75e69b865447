// SPDX-License-Identifier: GPL-3.0-or-later
#include "detection/sample_reader.h"

#include "files/recording.h"

#include <unistd.h>

#include <algorithm>
#include <system_error>

namespace gr::cldsp::detection {

namespace {

[[noreturn]] void fail_to_unpack(const std::filesystem::path& folder)
{
    throw std::system_error(errno, std::generic_category(),
                            "cannot unpack it into " + files::shown(folder));
}

} // namespace

sample_reader::sample_reader(const std::filesystem::path& path, const std::string& format,
                             int channel, std::filesystem::path scratch)
    : d_scratch(std::move(scratch))
{
    std::vector<files::dataset> all = files::find_datasets(path, format);
    const auto [index, own] = files::find_channel(all, channel);
    d_samples = std::move(all[index]);
    if (!d_samples.format || d_samples.is_pipe) {
        files::refuse(path, "it must be a file whose format is known");
    }
    d_layout = { *d_samples.format, d_samples.channels, own };
    d_input = d_samples.open();
}

void sample_reader::read(uint64_t first, size_t count, char* to)
{
    const std::vector<files::segment>& all = d_samples.segments;
    const size_t width = d_layout.frame_bytes();
    auto next = std::partition_point(all.begin(), all.end(), [&](const files::segment& each) {
        return each.first_sample <= first;
    });
    for (; count > 0; ++next) {
        const files::segment& own = *std::prev(next);
        const size_t now =
            next == all.end() ? count : std::min<uint64_t>(count, next->first_sample - first);
        read_bytes(own.first_byte + (first - own.first_sample) * width, now * width, to);
        first += now;
        count -= now;
        to += now * width;
    }
}

void sample_reader::read_bytes(uint64_t position, size_t bytes, char* to)
{
    if (d_samples.decoder && bytes > 0) {
        const std::lock_guard lock(d_mutex);
        unpack_until(position + bytes);
        if (fseeko(d_unpacked.get(), off_t(position), SEEK_SET) != 0 ||
            std::fread(to, 1, bytes, d_unpacked.get()) != bytes) {
            fail_to_unpack(d_scratch);
        }
        return;
    }
    for (size_t done = 0; done < bytes;) {
        const std::optional<size_t> got = d_input->read(to + done, position + done, bytes - done);
        if (!got) {
            files::refuse(d_samples.file, "it has become shorter since it was opened");
        }
        done += *got;
    }
}

void sample_reader::unpack_until(uint64_t end)
{
    if (!d_unpacked) {
        std::string name = d_scratch / "unpacked-XXXXXX";
        d_unpacked.reset(fdopen(mkstemp(name.data()), "w+"));
        if (!d_unpacked || unlink(name.c_str()) != 0) {
            fail_to_unpack(d_scratch);
        }
    }
    std::vector<char> bytes;
    while (d_unpacked_bytes < end) {
        bytes.resize(size_t{ 1 } << 20);
        const std::optional<size_t> got =
            d_input->read(bytes.data(), d_unpacked_bytes, bytes.size());
        if (!got) {
            files::refuse(d_samples.file, "it holds fewer samples than it says");
        }
        if (fseeko(d_unpacked.get(), off_t(d_unpacked_bytes), SEEK_SET) != 0 ||
            std::fwrite(bytes.data(), 1, *got, d_unpacked.get()) != *got) {
            fail_to_unpack(d_scratch);
        }
        d_unpacked_bytes += *got;
    }
}

} // namespace gr::cldsp::detection
