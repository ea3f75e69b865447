// SPDX-License-Identifier: GPL-3.0-or-later
#include "blocks/recordings/file_player.h"

#include "ops/reshaping/gather.h"
#include "runtime/failures.h"
#include "runtime/runner.h"

#include <gnuradio/io_signature.h>

#include <algorithm>

namespace gr::cldsp {

namespace {

constexpr int largest_read = 1 << 28;

} // namespace

file_player::file_player(const std::string& name, size_t item_size, int max_batch)
    : file_source(
          name, gr::io_signature::make(0, 0, 0),
          gr::io_signature::make(
              1, 1, int(ops::count_in_range("itemsize", item_size, 1, ops::max_item_bytes)))),
      d_item_size(item_size)
{
    keep_off_standard_output(*d_logger);
    // Without a cap, GNU Radio would set one from the ring that our blocks are about to replace.
    ops::in_range("max_batch", max_batch, 0, largest_read);
    set_max_noutput_items(max_batch > 0 ? max_batch : largest_read);
    set_blkd_input_timer_value(0); // An empty pipe has been waited for already.
}

std::unique_lock<std::mutex> file_player::lock_player() const
{
    const std::lock_guard turn(d_turnstile); // Or work() would take the mutex again at once.
    return std::unique_lock(d_mutex);
}

void file_player::play(programme next)
{
    const uint64_t items = next.items.value_or(std::numeric_limits<int64_t>::max() / d_item_size);
    if (next.first >= items) {
        files::refuse(next.path, items == 0 ? "it holds no samples"
                                            : "it holds " + std::to_string(items) +
                                                  " items, so it cannot start at " +
                                                  std::to_string(next.first));
    }
    const auto lock = lock_player();
    d_next = next.first;
    d_end = d_next + std::min(items - d_next, next.count > 0 ? next.count : items);
    d_playing = std::move(next);
    d_passes = 0;
    d_pass_begins = true;
    d_unfinished.clear();
}

void file_player::open(const std::filesystem::path& filename, bool repeat, uint64_t offset,
                       uint64_t len)
{
    runner::naming_errors(name(), [&] {
        programme next{ filename, files::open_file(filename), {}, repeat, offset, len };
        if (const auto size = next.bytes->size()) {
            next.items = *size / d_item_size;
        }
        play(std::move(next));
    });
}

void file_player::close()
{
    const auto lock = lock_player();
    d_playing = {};
}

bool file_player::seek(int64_t seek_point, int whence)
{
    const auto lock = lock_player();
    uint64_t item = 0;
    const bool overflows =
        whence == SEEK_SET ? __builtin_add_overflow(d_playing.first, seek_point, &item)
        : whence == SEEK_CUR
            ? __builtin_add_overflow(d_next, seek_point, &item)
            : whence != SEEK_END || __builtin_sub_overflow(d_end, seek_point, &item);
    if (!d_playing.items || overflows || item < d_playing.first || item >= d_end) {
        d_logger->warn("cannot seek: {}",
                       d_playing.items ? "the file has no such item" : "it is a pipe, or closed");
        return false;
    }
    d_next = item;
    return true;
}

void file_player::set_begin_tag(pmt::pmt_t val)
{
    const auto lock = lock_player();
    d_begin_tag = std::move(val);
}

std::string file_player::last_error() const
{
    const auto lock = lock_player();
    return d_error;
}

bool file_player::start()
{
    const auto lock = lock_player();
    d_error.clear();
    d_items_read = 0;
    return true;
}

void file_player::put_tags(uint64_t stream_offset, bool starts_stretch)
{
    const bool begins = std::exchange(d_pass_begins, false);
    if (begins && !pmt::is_null(d_begin_tag)) {
        add_item_tag(0, stream_offset, d_begin_tag, pmt::from_long(d_passes),
                     pmt::intern(name() + std::to_string(unique_id())));
    }
    if (d_playing.tags && (begins || starts_stretch)) {
        for (gr::tag_t& tag : d_playing.tags(d_next, begins)) {
            tag.offset = stream_offset;
            add_item_tag(0, tag);
        }
    }
}

//! Reads from one stretch. Returns the whole items, or nothing at the end.
std::optional<size_t> file_player::read_some(char* to, size_t most, uint64_t stream_offset)
{
    if (!d_playing.bytes) {
        throw std::runtime_error("the file is closed");
    }
    if (d_next == d_end) {
        if (!d_playing.repeat || !d_playing.items) {
            return {};
        }
        d_next = d_playing.first;
        d_pass_begins = true;
        ++d_passes;
    }
    const std::vector<programme::stretch>& all = d_playing.stretches;
    const auto later = std::partition_point(
        all.begin(), all.end(), [this](const auto& each) { return each.first_item <= d_next; });
    const programme::stretch& present = *std::prev(later);
    const uint64_t end = later != all.end() ? std::min(later->first_item, d_end) : d_end;
    const uint64_t position = present.first_byte + (d_next - present.first_item) * d_item_size;

    const size_t held = d_unfinished.copy(to, d_unfinished.size());
    const auto got = d_playing.bytes->read(
        to + held, position + held, std::min<uint64_t>(most, end - d_next) * d_item_size - held);
    if (!got && d_playing.items) {
        throw std::runtime_error(files::shown(d_playing.path) + " has become shorter");
    }
    if (!got) {
        return {};
    }
    const size_t items = (held + *got) / d_item_size;
    if (!d_playing.items) {
        d_unfinished.assign(to + items * d_item_size, to + held + *got);
    } else if (items == 0) {
        throw std::runtime_error(files::shown(d_playing.path) + " breaks off within an item");
    }
    if (items > 0) {
        put_tags(stream_offset, d_next == present.first_item);
    }
    d_next += items;
    return items;
}

int file_player::work(int noutput_items, gr_vector_const_void_star& /*input_items*/,
                      gr_vector_void_star& output_items)
{
    clear_finished(); // As block::general_work() does
    const auto lock = lock_player();
    size_t made = 0;
    std::optional<size_t> items;
    try {
        while (d_error.empty() && made < size_t(noutput_items) && (made == 0 || d_playing.items)) {
            items = read_some(static_cast<char*>(output_items[0]) + made * d_item_size,
                              noutput_items - made, nitems_written(0) + made);
            made += items.value_or(0);
            if (items.value_or(0) == 0) {
                break;
            }
        }
    } catch (const std::exception& error) {
        d_error = error.what();
        report_failure(*d_logger, "the stream ends here: " + d_error);
    }
    d_items_read += made;
    return made > 0 || items ? int(made) : WORK_DONE;
}

auto file_source::make(size_t itemsize, const std::filesystem::path& filename, bool repeat,
                       uint64_t offset, uint64_t len, const std::string& /*device*/, int max_batch)
    -> sptr
{
    const auto made = runner::naming_errors("file_source", [&] {
        return gnuradio::make_block_sptr<file_player>("file_source", itemsize, max_batch);
    });
    made->open(filename, repeat, offset, len);
    return made;
}

} // namespace gr::cldsp
