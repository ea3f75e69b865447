// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/api.h>

#include <memory>
#include <string>

namespace gr::cldsp {

/*!
 * \brief While this object lives, the blocks that its thread makes share one OpenCL context.
 *
 * Samples stay on the device between such blocks. A block that names no device uses this object's
 * device. Blocks that name another device share a second context there. The blocks may outlive this
 * object. If several of these objects are alive, the newest applies.
 */
class CLDSP_API shared_context
{
public:
    explicit shared_context(const std::string& device = "");
    shared_context(const shared_context&) = delete;
    shared_context& operator=(const shared_context&) = delete;
    ~shared_context();

    std::string device_name() const;

    //! Blocks that this thread makes from now on do not use the context, which stays alive.
    void suspend();

    //! Blocks that the calling thread makes from now on use the context. Any thread may call this.
    void resume();

    struct scope;

private:
    std::shared_ptr<scope> d_scope;
};

} // namespace gr::cldsp
