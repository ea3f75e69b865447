// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/block.h>

namespace gr::cldsp {

/*!
 * \brief Passes one of its inputs to one of its outputs.
 *
 * The other inputs are consumed at the same rate, and their items are dropped. The message port
 * `en` takes a boolean, and `iindex` and `oindex` take a pair whose second part is a port's number.
 */
class CLDSP_API selector : public block
{
public:
    using sptr = std::shared_ptr<selector>;

    static sptr make(size_t itemsize, unsigned input_index, unsigned output_index,
                     const std::string& device = "", int max_batch = 0);

    virtual bool enabled() const = 0;
    virtual int input_index() const = 0;
    virtual int output_index() const = 0;

    //! While it is disabled, it drops all items.
    virtual void set_enabled(bool enable) = 0;
    virtual void set_input_index(unsigned input_index) = 0;
    virtual void set_output_index(unsigned output_index) = 0;

protected:
    using block::block;
};

} // namespace gr::cldsp
