// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "state.h"

#include <CL/cl_icd.h>

#include <tuple>

// What the files that intercept OpenCL calls have in common.

namespace gr::cldsp::checker {

/// The next layer, or the loader's way to the drivers.
extern cl_icd_dispatch driver;

void hook_queries(cl_icd_dispatch& table);
void hook_objects(cl_icd_dispatch& table);
void hook_commands(cl_icd_dispatch& table);

/// Counts a call, and returns the error injected into it or CL_SUCCESS.
/// A lost device still answers queries.
cl_int enter(const char* call, bool is_query = false);

/// Says whether the armed fault strikes this call.
bool suffers(fault kind, const char* call);

/// Answers a clGet*Info call.
cl_int answer(const void* data, size_t size, size_t capacity, void* out, size_t* size_out);

/// Fails a call that returns a handle or a pointer.
inline std::nullptr_t no_result(cl_int error, cl_int* error_out)
{
    if (error_out) {
        *error_out = error;
    }
    return nullptr;
}

/// The name of the function in a slot of the dispatch table, for hooks that serve many slots.
template <auto Slot>
inline const char* name_of = "";

/// The argument that lies `Back` places from the end; 1 is the last.
template <size_t Back, typename... Args>
auto from_end(Args... args)
{
    return std::get<sizeof...(Args) - Back>(std::tuple(args...));
}

} // namespace gr::cldsp::checker

/// Fills a slot of `table` with a hook template, whose parameters follow from the slot's type.
// NOLINTBEGIN(bugprone-macro-parentheses): a member's name cannot be in parentheses
#define CLDSP_HOOK(hook, function)                                                                 \
    (name_of<& cl_icd_dispatch::function> = #function,                                             \
     table.function = hook<&cl_icd_dispatch::function>)
// NOLINTEND(bugprone-macro-parentheses)
