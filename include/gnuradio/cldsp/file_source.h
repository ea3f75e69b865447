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
 * and `len` count items, and a `len` of 0 means all. What cannot be opened throws
 * std::invalid_argument.
 */
class CLDSP_API file_source : public gr::sync_block
{
public:
    using sptr = std::shared_ptr<file_source>;

    static sptr make(size_t itemsize, const std::filesystem::path& filename, bool repeat = false,
                     uint64_t offset = 0, uint64_t len = 0, const std::string& device = "",
                     int max_batch = 0);

    //! Goes to an item, counted from `offset`, from here or back from the end, if it is there.
    virtual bool seek(int64_t seek_point, int whence) = 0;

    //! Goes over to another file. Changes nothing if it throws.
    virtual void open(const std::filesystem::path& filename, bool repeat, uint64_t offset = 0,
                      uint64_t len = 0) = 0;

    //! Closes the file, which ends the stream.
    virtual void close() = 0;

    //! The key of a tag on the first item of each pass. Its value counts the passes before.
    virtual void set_begin_tag(pmt::pmt_t val) = 0;

    //! Why the stream ended early since the last start, or "" if it did not.
    virtual std::string last_error() const = 0;

protected:
    using sync_block::sync_block;
};

} // namespace gr::cldsp
