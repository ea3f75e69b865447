// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/api.h>

#include <memory>
#include <string>

namespace gr::cldsp {

/*!
 * \brief While this object lives, the blocks that its thread makes share one OpenCL context.
 *
 * Neighbours among them keep their samples on the device. A block that names no device takes this
 * one's; blocks that name another share a context on that. The blocks may outlive this object. If
 * several are alive, the newest counts.
 */
class CLDSP_API shared_context
{
public:
    explicit shared_context(const std::string& device = "");
    shared_context(const shared_context&) = delete;
    shared_context& operator=(const shared_context&) = delete;
    ~shared_context();

    std::string device_name() const;

    //! Blocks that this thread makes from now on do not take it. It stays alive.
    void suspend();

    //! Makes it the newest on this thread, which may be any.
    void resume();

    //! The device of this thread's newest one. Empty if it has none.
    static std::string newest_device_name();

    struct scope;

private:
    std::shared_ptr<scope> d_scope;
};

} // namespace gr::cldsp
