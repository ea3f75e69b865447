// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/block.h>

namespace gr::cldsp {

/*!
 * \brief Passes each input to its output while it is enabled, and otherwise drops the items.
 *
 * A boolean on the message port `en` enables or disables it.
 */
class CLDSP_API copy : public block
{
public:
    using sptr = std::shared_ptr<copy>;

    static sptr make(size_t itemsize, const std::string& device = "", int max_batch = 0);

    virtual bool enabled() const = 0;
    virtual void set_enabled(bool enable) = 0;

protected:
    using block::block;
};

} // namespace gr::cldsp
