// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/block.h>

namespace gr::cldsp {

//! \brief An FM modulator. Each input advances the phase by `sensitivity` radians times its value.
class CLDSP_API frequency_modulator_fc : public block
{
public:
    using sptr = std::shared_ptr<frequency_modulator_fc>;

    static sptr make(float sensitivity, const std::string& device = "", int max_batch = 0);

    virtual float sensitivity() const = 0;
    virtual void set_sensitivity(float sens) = 0;

protected:
    using block::block;
};

} // namespace gr::cldsp
