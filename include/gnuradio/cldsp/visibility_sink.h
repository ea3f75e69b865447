// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/api.h>
#include <gnuradio/cldsp/visibility_info.h>
#include <gnuradio/sync_block.h>

namespace gr::cldsp {

/*!
 * \brief Records the output of an xengine, with a JSON sidecar file that describes it.
 *
 * The files are `file_base` and `file_base`.json. With `rollover_size_mb` above 0 they are
 * `file_base`_001, _002 ..., each with its own sidecar. A new file starts between integrations,
 * once the last holds that many million bytes.
 *
 * make() creates the first file. If an earlier recording has its name, make() throws
 * std::runtime_error, or with `overwrite` replaces all of that recording. Nothing is buffered, so a
 * killed process leaves every finished integration readable. A failure to write, such as a full
 * disk, is logged, kept in last_error(), and ends the stream.
 *
 * The tags of a sequence_aligner ahead of the xengine give the integrations their sequence numbers.
 */
class CLDSP_API visibility_sink : public gr::sync_block
{
public:
    using sptr = std::shared_ptr<visibility_sink>;

    static sptr make(const std::string& file_base, const visibility_info& info,
                     double rollover_size_mb = 0, bool overwrite = false);

    //! The number of finished integrations in all files.
    virtual uint64_t integrations() const = 0;

    //! The error that ended the stream since the last start, or "" if there was none.
    virtual std::string last_error() const = 0;

protected:
    using sync_block::sync_block;
};

} // namespace gr::cldsp
