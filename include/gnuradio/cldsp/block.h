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
 * - `max_batch`: the most input items (output items for a source) in one launch. With 0 the block
 *   chooses.
 *
 * make() and setters throw std::invalid_argument for bad values and device_error for devices and
 * builds. A setter that throws changes nothing. Setters may be called from any thread. A failure
 * while running is logged, kept in last_error(), and ends the stream.
 */
class CLDSP_API block : public gr::block
{
public:
    ~block() override;

    //! The name of the device that the block runs on.
    std::string device_name() const;

    //! The error that ended the stream since the last start, or "" if there was none.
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

    // These five hooks are called by the thread that runs the block's region. The first two may
    // call the block's setters.

    /*!
     * Returns how many of the available inputs the next launch may consume. A block uses this to
     * make a change take effect on an exact item.
     */
    virtual size_t before_launch(launch& next);

    //! Called when the launch's item counts are known. Add tags here.
    virtual void after_launch(launch& /*last*/) {}

    //! For a block without stream outputs: called when the device starts to compute results.
    virtual void expect_results(size_t /*count*/) {}

    //! Called when those results have reached the host.
    virtual void take_results(size_t /*count*/, const void* /*results*/) {}

    //! Called before the stock block takes over. The last inputs will be replayed to that block.
    virtual void hand_over(gr::block& /*stock*/, uint64_t /*repeated*/) {}

private:
    friend class runner;

    void handle_messages();

    std::unique_ptr<runner> d_runner;
};

//! \brief A block with a fixed decimation, like a gr::sync_decimator.
class CLDSP_API decimator : public block
{
public:
    unsigned decimation() const;

    //! Throws if the block's ports fix the factor and the new factor differs.
    virtual void set_decimation(unsigned decimation);

protected:
    using block::block;
};

//! \brief A block with a fixed interpolation, like a gr::sync_interpolator.
class CLDSP_API interpolator : public block
{
public:
    unsigned interpolation() const;

    //! Throws if the block's ports fix the factor and the new factor differs.
    virtual void set_interpolation(unsigned interpolation);

protected:
    using block::block;
};

} // namespace gr::cldsp
