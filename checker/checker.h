// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

// Control interface of the checking layer, for tests that arm faults and read findings without
// restarting. Load the file named in OPENCL_LAYERS with dlopen() or ctypes. Any thread may call.

#ifdef __cplusplus
extern "C" {
#endif

#define CLDSP_CHECKER_API __attribute__((visibility("default")))

/// Changes the setting that CLDSP_CHECKER_<NAME> gives at start: "fault", "pose", "ignore",
/// "echo" or "on_finding". An empty value is the default. Returns 0, or -1 for a bad name or value.
CLDSP_CHECKER_API int cldsp_checker_set(const char* name, const char* value);

/// Returns a counter, or -1 for an unknown name.
/// Totals: "calls", "launches", "write_maps", "findings". Alive now: "contexts", "queues",
/// "buffers", "programs", "kernels", "events", "mappings", "commands".
CLDSP_CHECKER_API long long cldsp_checker_count(const char* name);

/// Returns the cl_kernel of this index among those alive now, or null past the last.
CLDSP_CHECKER_API void* cldsp_checker_kernel(long long index);

/// Returns the findings since the last call, a "rule: text" line each, and forgets them, so they
/// no longer fail the process. The text lasts until this thread calls again.
CLDSP_CHECKER_API const char* cldsp_checker_take_findings(void);

/// Returns the OpenCL function that the armed fault struck, or "" if it has not struck.
CLDSP_CHECKER_API const char* cldsp_checker_struck(void);

#ifdef __cplusplus
}
#endif
