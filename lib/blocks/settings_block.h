// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "blocks/op_block.h"
#include "opencl/fork.h"
#include "runtime/background_work.h"

namespace gr::cldsp {

/*!
 * A block whose op is made from `Settings`, which its getters read and its setters change.
 * `Settings` is a value with a method `make_op(queue)`, which checks it.
 */
template <class Interface, class Op, class Settings>
class settings_block : public op_block<Interface, Op>
{
public:
    settings_block(const std::string& name, const std::string& device, int max_batch,
                   Settings first)
        : op_block<Interface, Op>(runner::make(name, device, max_batch, factory_of(first))),
          d_settings(std::move(first))
    {
    }

    settings_block(const settings_block&) = delete;
    settings_block& operator=(const settings_block&) = delete;

    ~settings_block() override
    {
        if (opencl::drivers_left_behind()) {
            std::ignore = d_compiler.release(); // Its thread has stayed with the parent process.
        }
    }

protected:
    //! Returns what `look`, a function or a member of Settings, finds in the settings.
    template <class Look>
    auto read(const Look& look) const
    {
        const std::lock_guard lock(d_mutex);
        return std::invoke(look, d_settings);
    }

    //! Calls `edit` on a copy of the settings, and goes over to a new op made from that.
    template <class Edit>
    void change(const Edit& edit)
    {
        commit(edit, [this](const Settings& next) { rebuild(next); });
    }

    //! The same where `apply(op, settings)` can bring the present op up to date.
    template <class Edit, class Apply>
    void change(const Edit& edit, const Apply& apply)
    {
        commit(edit,
               [&](const Settings& next) { this->with_op([&](Op& op) { apply(op, next); }); });
    }

private:
    static op_factory factory_of(const Settings& settings)
    {
        return [&settings](const opencl::queue& queue) { return settings.make_op(queue); };
    }

    //! Nothing changes if either function throws.
    template <class Edit, class Apply>
    void commit(const Edit& edit, const Apply& apply)
    {
        const std::lock_guard lock(d_mutex);
        Settings next = d_settings;
        runner::naming_errors(this->name(), [&] { edit(next); });
        apply(next);
        d_settings = std::move(next);
    }

    //! If the op needs kernels that are not compiled yet, general ones serve until they are.
    void rebuild(const Settings& next, bool refit = false)
    {
        d_fitted = this->get_runner().replace_op(factory_of(next), refit);
        if (!d_fitted) {
            d_compiler->request([this, next] { fit_kernels(next); });
        }
    }

    void fit_kernels(const Settings& wanted)
    {
        try {
            this->get_runner().compile(factory_of(wanted));
            const std::lock_guard lock(d_mutex);
            if (!d_fitted) {
                rebuild(d_settings, true);
            }
        } catch (const std::exception& error) {
            this->get_runner().warn(std::string("it goes on with a slower kernel: ") +
                                    error.what());
        }
    }

    mutable std::mutex d_mutex; //!< Guards these two. It is taken before the launch lock.
    Settings d_settings;
    bool d_fitted = true;

    std::unique_ptr<background_work> d_compiler = std::make_unique<background_work>();
};

//! Settings that are just the design which an op's constructor takes.
template <class Op, class Design>
struct op_design : Design {
    std::unique_ptr<ops::op> make_op(const opencl::queue& queue) const
    {
        return std::make_unique<Op>(queue, *this);
    }
};

//! Settings that are just the arguments of an op's constructor.
template <class Op, class... Arguments>
struct op_arguments {
    std::tuple<Arguments...> values;

    std::unique_ptr<ops::op> make_op(const opencl::queue& queue) const
    {
        return std::apply([&](const auto&... each) { return std::make_unique<Op>(queue, each...); },
                          values);
    }
};

} // namespace gr::cldsp
