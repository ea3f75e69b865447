// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "files/input.h"

#include <gnuradio/cldsp/file_source.h>

#include <functional>
#include <mutex>

namespace gr::cldsp {

//! Which items of a file to play.
struct programme {
    //! Items that lie in a row.
    struct stretch {
        uint64_t first_item;
        uint64_t first_byte;
    };

    std::filesystem::path path;
    std::unique_ptr<files::input> bytes;
    std::optional<uint64_t> items; //!< That the file has, unless it is a pipe
    bool repeat = false;
    uint64_t first = 0;
    uint64_t count = 0; //!< 0 means all.
    std::vector<stretch> stretches = { { 0, 0 } };

    //! The tags for an item that starts a stretch or, if the flag is set, a pass.
    std::function<std::vector<gr::tag_t>(uint64_t, bool)> tags;
};

//! The block behind file_source and recording_source. Its readers' rings are its only buffers.
class file_player : public file_source
{
public:
    file_player(const std::string& name, size_t item_size, int max_batch);

    //! Changes nothing if it throws.
    void play(programme next);

    uint64_t items_read() const { return d_items_read; }

    bool seek(int64_t seek_point, int whence) override;
    void open(const std::filesystem::path& filename, bool repeat, uint64_t offset,
              uint64_t len) override;
    void close() override;
    void set_begin_tag(pmt::pmt_t val) override;
    std::string last_error() const override;

    bool start() override;
    int work(int noutput_items, gr_vector_const_void_star& input_items,
             gr_vector_void_star& output_items) override;

private:
    std::unique_lock<std::mutex> lock_player() const;
    std::optional<size_t> read_some(char* to, size_t most, uint64_t stream_offset);
    void put_tags(uint64_t stream_offset, bool starts_stretch);

    const size_t d_item_size;
    std::atomic<uint64_t> d_items_read{ 0 };

    mutable std::mutex d_turnstile;
    mutable std::mutex d_mutex; //!< Guards the rest
    programme d_playing;
    uint64_t d_next = 0;
    uint64_t d_end = 0;
    long d_passes = 0;
    bool d_pass_begins = true;
    std::string d_unfinished; //!< The start of an item, from a pipe
    pmt::pmt_t d_begin_tag = pmt::PMT_NIL;
    std::string d_error;
};

} // namespace gr::cldsp
