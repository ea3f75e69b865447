// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "runtime/runner.h"

namespace gr::cldsp {

inline size_t checked_channels(const std::string& name, int channels)
{
    return runner::naming_errors(
        name, [&] { return ops::in_range("the number of channels", channels, 1, ops::max_vlen); });
}

//! A message that is a value, or a pair of a key and that.
inline pmt::pmt_t value_in(const pmt::pmt_t& message)
{
    return pmt::is_pair(message) ? pmt::cdr(message) : message;
}

//! A block whose methods reach its op.
template <class Interface, class Op>
class op_block : public Interface
{
public:
    //! The `arguments` are the op's.
    template <class... Arguments>
    op_block(const std::string& name, const std::string& device, int max_batch,
             const Arguments&... arguments)
        : Interface(make_runner<Op>(name, device, max_batch, arguments...))
    {
    }

protected:
    explicit op_block(std::unique_ptr<runner> made) : Interface(std::move(made)) {}

    //! Calls `function` with the op, between launches, and one call at a time.
    template <class Function>
    auto with_op(const Function& function) const
    {
        return this->get_runner().template with_op<Op>(function);
    }

    //! For before_launch() and after_launch(), which have the launch lock.
    Op& op_in_launch() const { return static_cast<Op&>(this->get_runner().ops().op()); }

    //! Calls `obey`, and logs the failure if `message` is not what it takes.
    template <class Obey>
    void try_message(const pmt::pmt_t& message, const Obey& obey)
    {
        try {
            obey(message);
        } catch (const std::exception& error) {
            this->d_logger->warn("ignored {}: {}", pmt::write_string(message), error.what());
        }
    }

    //! Adds a message port.
    template <class Obey>
    void listen(const std::string& port, const Obey& obey)
    {
        this->message_port_register_in(pmt::intern(port));
        this->set_msg_handler(pmt::intern(port), [this, obey](const pmt::pmt_t& message) {
            try_message(message, obey);
        });
    }
};

} // namespace gr::cldsp
