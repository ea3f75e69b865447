// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/block.h>
#include <gnuradio/cldsp/api.h>
#include <gnuradio/cldsp/block_stats.h>
#include <gnuradio/cldsp/error.h>

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace gr::cldsp {

class launch;
class runner;

/*!
 * \brief The base of every block that runs on an OpenCL device.
 *
 * Each make() has the same two arguments after those of its stock twin:
 *
 * - `device`: "" for the default, "gpu", "cpu", "accelerator", "P:D", or part of the name of a
 *   device or platform in any letter case.
 * - `max_batch`: the most input items (output items for a source) in one launch; 0 chooses.
 *
 * make() and setters throw std::invalid_argument for bad values and device_error for devices and
 * builds. A setter that throws changes nothing. Setters may be called from any thread. A failure
 * while running is logged, kept in last_error(), and ends the stream.
 */
class CLDSP_API block : public gr::block
{
public:
    ~block() override;

    //! The name of the device that the block took.
    std::string device_name() const;

    //! Why the stream ended early since the last start, or "" if it did not.
    std::string last_error() const;

    block_stats stats() const;

    bool check_topology(int ninputs, int noutputs) override;
    bool start() override;
    bool stop() override;
    void forecast(int noutput_items, gr_vector_int& ninput_items_required) override;
    int general_work(int noutput_items, gr_vector_int& ninput_items,
                     gr_vector_const_void_star& input_items,
                     gr_vector_void_star& output_items) override;

protected:
    explicit block(std::unique_ptr<runner> made);

    runner& get_runner() const { return *d_runner; }

    // The thread of the block's region calls these five. The first two may call the block's
    // setters.

    /*!
     * Returns how many of the inputs on offer the next launch may take. This is for changes that
     * must land on an exact item.
     */
    virtual size_t before_launch(launch& next);

    //! The launch's counts are known, so this is where to add tags.
    virtual void after_launch(launch& /*last*/) {}

    //! For a block without stream outputs: the device is making so many results.
    virtual void expect_results(size_t /*count*/) {}

    //! They have arrived.
    virtual void take_results(size_t /*count*/, const void* /*results*/) {}

    //! Its stock block is about to take over, and will get the last so many inputs again.
    virtual void hand_over(gr::block& /*stock*/, uint64_t /*repeated*/) {}

private:
    friend class runner;

    void handle_messages();

    std::unique_ptr<runner> d_runner;
};

//! \brief A block that makes one output of so many inputs, as a gr::sync_decimator does.
class CLDSP_API decimator : public block
{
public:
    unsigned decimation() const;

    //! Where the ports fix the factor, any other is refused.
    virtual void set_decimation(unsigned decimation);

protected:
    using block::block;
};

//! \brief A block that makes so many outputs of one input, as a gr::sync_interpolator does.
class CLDSP_API interpolator : public block
{
public:
    unsigned interpolation() const;

    //! Where the ports fix the factor, any other is refused.
    virtual void set_interpolation(unsigned interpolation);

protected:
    using block::block;
};

} // namespace gr::cldsp
