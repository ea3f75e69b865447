// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "range.h"

#include <CL/cl.h>

#include <array>
#include <map>
#include <memory>
#include <string>
#include <unordered_map>

namespace gr::cldsp::checker {

enum class kind { context, queue, buffer, program, kernel, event };
constexpr std::array<const char*, 6> kind_names = { "contexts", "queues",  "buffers",
                                                    "programs", "kernels", "events" };

/// What is known of an OpenCL object to which the program holds a reference.
struct object {
    kind type = kind::context;
    const char* made_by = "";
    unsigned references = 1;
    cl_context context = nullptr; ///< Queues and buffers

    // Queues
    bool in_order = true;

    // Buffers. A sub-buffer is an `extent` of its parent's `storage`.
    cl_mem storage = nullptr;
    range extent;
    bool kernels_write = true;
    bool ever_mapped = false;
    bool unbacked = false; ///< An injected late allocation failure

    // Kernels
    std::map<cl_uint, std::weak_ptr<object>> buffer_arguments;

    // Events
    uint64_t ticket = 0;
};

/// The objects that the program holds, by handle.
class objects
{
public:
    object& add(const void* handle, kind type, const char* made_by);
    void remove(const void* handle) { d_live.erase(handle); }

    /// Null unless `handle` is a live object of this type.
    std::shared_ptr<object> find(const void* handle, kind type) const;

    size_t count(kind type) const;
    /// Of the buffers that have memory of their own.
    uint64_t buffer_bytes() const;
    /// Null past the last. The order holds until an object is made or released.
    const void* nth(kind type, size_t index) const;
    /// How many are alive, by the function that made them.
    std::map<std::string, size_t> census() const;

private:
    std::unordered_map<const void*, std::shared_ptr<object>> d_live;
};

} // namespace gr::cldsp::checker
