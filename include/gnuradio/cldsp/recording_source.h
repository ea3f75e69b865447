// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/block.h>
#include <gnuradio/cldsp/recording_info.h>
#include <gnuradio/hier_block2.h>

namespace gr::cldsp {

/*!
 * \brief Reads any recording that describe_recording() knows, as complex samples with a full scale
 * of 1.
 *
 * There is an output for each channel, or for each that `channels` lists. The tags rx_rate, rx_freq
 * and rx_time are on the first sample and on each new capture, as far as they are known. `start`
 * and `count` are in samples, and a `count` of 0 means all. Samples are unpacked on the device.
 */
class CLDSP_API recording_source : public gr::hier_block2
{
public:
    using sptr = std::shared_ptr<recording_source>;

    static sptr make(const std::filesystem::path& path, const std::string& format = "",
                     bool repeat = false, uint64_t start = 0, uint64_t count = 0,
                     const std::string& device = "", int max_batch = 0,
                     const std::vector<int>& channels = {});

    //! The samples read for each output since the flowgraph last started.
    virtual uint64_t samples_read() const = 0;

    //! Empty if the samples are complex floats already, and so need no device.
    virtual std::string device_name() const = 0;

    //! The error that ended the stream since the last start, or "" if there was none.
    virtual std::string last_error() const = 0;

    //! The statistics of the format conversion, summed over the files.
    virtual block_stats stats() const = 0;

protected:
    using hier_block2::hier_block2;
};

} // namespace gr::cldsp
