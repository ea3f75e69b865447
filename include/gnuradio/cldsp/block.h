// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/block.h>
#include <gnuradio/cldsp/api.h>
#include <gnuradio/cldsp/error.h>

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace gr::cldsp {

class driver;

//! Where a block's time and bytes have gone since the flowgraph last started.
struct block_stats {
    uint64_t calls = 0;             //!< Trips to the device
    double mean_batch = 0;          //!< Input items a trip; output items for a source
    uint64_t bytes_to_device = 0;   //!< Over the bus. Linked ports add nothing.
    uint64_t bytes_from_device = 0; //!< Likewise
    double transfer_seconds = 0;    //!< The split between these two is sampled; their sum is exact
    double kernel_seconds = 0;
    uint64_t buffer_bytes = 0;        //!< The OpenCL buffers that the block holds
    std::string transfer;             //!< "staged", "mapped" or "direct"
    std::vector<bool> linked_inputs;  //!< Which inputs come straight from a block on the device
    std::vector<bool> linked_outputs; //!< Which outputs go straight to one
};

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
    explicit block(std::unique_ptr<driver> made);

    driver& drive() const { return *d_driver; }

    /*!
     * Called before each launch with the items on offer (output items for a source); returns how
     * many of them, at least 1, it may take. For changes that must land on an exact item.
     */
    virtual size_t before_launch(size_t offered) { return offered; }

    /*!
     * For a block without stream outputs: called while the device is making `outputs` results, for
     * work on the host that need not wait for them. It may call neither a setter nor stats().
     */
    virtual void during_launch(size_t /*outputs*/) {}

    /*!
     * Called after each launch that made or gated outputs, before they are passed on. A block
     * without stream outputs finds them in `results`.
     */
    virtual void after_launch(size_t /*outputs*/, const void* /*results*/) {}

private:
    friend class driver;

    std::unique_ptr<driver> d_driver;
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
