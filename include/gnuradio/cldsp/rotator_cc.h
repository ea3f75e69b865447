// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/block.h>

namespace gr::cldsp {

/*!
 * \brief Multiplies sample n by exp(j * phase_inc * n), with a phase that never drifts.
 *
 * The message port `cmd` takes a dict with a new increment under "inc" and, optionally, the item
 * at which it takes effect under "offset". A command that comes too late is dropped. With
 * `tag_inc_updates`, that item gets a "rot_phase_inc" tag.
 */
class CLDSP_API rotator_cc : public block
{
public:
    using sptr = std::shared_ptr<rotator_cc>;

    static sptr make(double phase_inc = 0.0, bool tag_inc_updates = false,
                     const std::string& device = "", int max_batch = 0);

    //! The increment is in radians per sample. The phase is continuous.
    virtual void set_phase_inc(double phase_inc) = 0;

protected:
    using block::block;
};

} // namespace gr::cldsp
