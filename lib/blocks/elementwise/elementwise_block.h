// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "blocks/settings_block.h"
#include "ops/elementwise/elementwise.h"

namespace gr::cldsp {

//! An element-wise block with no setters.
template <class Interface>
typename Interface::sptr make_elementwise(const std::string& name, const ops::formula& what,
                                          size_t vlen, const std::string& device, int max_batch,
                                          const opencl::argument& constant = 0.0F)
{
    return make_plain_block<Interface>(
        make_runner<ops::elementwise>(name, device, max_batch, what, vlen, constant));
}

template <class Constant>
struct formula_settings {
    ops::formula what;
    size_t vlen;
    Constant constant;

    std::unique_ptr<ops::op> make_op(const opencl::queue& queue) const
    {
        return std::make_unique<ops::elementwise>(queue, what, vlen, constant);
    }
};

//! An element-wise block whose formula's constant can be read and changed while it runs.
template <class Interface, class Constant>
class adjustable_block
    : public settings_block<Interface, ops::elementwise, formula_settings<Constant>>
{
    using settings = formula_settings<Constant>;

public:
    adjustable_block(const std::string& name, const ops::formula& what, size_t vlen,
                     const std::string& device, int max_batch, Constant value)
        : settings_block<Interface, ops::elementwise, settings>(name, device, max_batch,
                                                                { what, vlen, value })
    {
    }

protected:
    Constant constant() const { return this->read(&settings::constant); }

    //! Calls `edit` on the constant.
    template <class Edit>
    void adjust(const Edit& edit)
    {
        this->change(
            [&](settings& next) { edit(next.constant); },
            [](ops::elementwise& op, const settings& next) { op.set_constant(next.constant); });
    }

    void set_constant(Constant value)
    {
        adjust([&](Constant& old) { old = value; });
    }
};

} // namespace gr::cldsp
