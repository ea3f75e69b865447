// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "driver/driver.h"
#include "ops/elementwise/elementwise.h"

#include <mutex>

namespace gr::cldsp {

//! An element-wise block with no setters.
template <class Interface>
typename Interface::sptr make_elementwise(const std::string& name, const ops::formula& what,
                                          size_t vlen, const std::string& device, int max_batch,
                                          const opencl::argument& constant = 0.0F)
{
    return make_plain_block<Interface>(
        drive_op<ops::elementwise>(name, device, max_batch, what, vlen, constant));
}

//! An element-wise block whose formula's constant can be read and changed while it runs.
template <class Interface, class Constant>
class adjustable_block : public Interface
{
public:
    adjustable_block(const std::string& name, const ops::formula& what, size_t vlen,
                     const std::string& device, int max_batch, Constant value)
        : Interface(drive_op<ops::elementwise>(name, device, max_batch, what, vlen, value)),
          d_constant(value)
    {
    }

protected:
    Constant constant() const
    {
        const std::lock_guard lock(d_mutex);
        return d_constant;
    }

    //! Calls `change` on the constant.
    template <class Change>
    void adjust(const Change& change)
    {
        this->drive().template with_op<ops::elementwise>([&](ops::elementwise& op) {
            const std::lock_guard lock(d_mutex);
            change(d_constant);
            op.set_constant(d_constant);
        });
    }

    void set_constant(Constant value)
    {
        adjust([&](Constant& old) { old = value; });
    }

private:
    mutable std::mutex d_mutex;
    Constant d_constant;
};

} // namespace gr::cldsp
