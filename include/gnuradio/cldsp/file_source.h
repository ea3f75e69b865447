// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/api.h>
#include <gnuradio/sync_block.h>

#include <filesystem>

namespace gr::cldsp {

/*!
 * \brief Items from a file or a pipe. Large reads are shared among several threads.
 *
 * It runs on the host, so `device` has no effect. `max_batch` caps the items in a read. `offset`
 * and `len` count items, and a `len` of 0 means all. A file that cannot be opened throws
 * std::invalid_argument.
 */
class CLDSP_API file_source : public gr::sync_block
{
public:
    using sptr = std::shared_ptr<file_source>;

    static sptr make(size_t itemsize, const std::filesystem::path& filename, bool repeat = false,
                     uint64_t offset = 0, uint64_t len = 0, const std::string& device = "",
                     int max_batch = 0);

    //! Seeks to an item, counted from `offset`, from the current item or back from the end. Returns
    //! false if there is no such item.
    virtual bool seek(int64_t seek_point, int whence) = 0;

    //! Switches to another file. Changes nothing if it throws.
    virtual void open(const std::filesystem::path& filename, bool repeat, uint64_t offset = 0,
                      uint64_t len = 0) = 0;

    //! Closes the file, which ends the stream.
    virtual void close() = 0;

    //! Sets the key of a tag on the first item of each pass through the file. The tag's value is
    //! the number of earlier passes.
    virtual void set_begin_tag(pmt::pmt_t val) = 0;

    //! The error that ended the stream since the last start, or "" if there was none.
    virtual std::string last_error() const = 0;

protected:
    using sync_block::sync_block;
};

} // namespace gr::cldsp
