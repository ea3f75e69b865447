// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <cstdint>
#include <string>

namespace gr::cldsp::checker {

enum class fault {
    none,
    error,   ///< The call returns CL_OUT_OF_RESOURCES
    lost,    ///< So does every later call, queries apart
    null,    ///< The call returns a null handle or pointer and CL_SUCCESS
    alloc,   ///< The buffer is made, and every command that uses it fails
    memory,  ///< The same for each buffer that takes those alive past N MiB
    corrupt, ///< One bit of what is read back is wrong
};

/// Decides which call fails.
class faults
{
public:
    /// Takes "KIND:N" or "KIND:N:FUNCTION": the Nth call from now that can suffer KIND. "" disarms.
    bool arm(const std::string& specification);

    /// Counts `call` if a fault of this kind is armed, and says whether it is to suffer it.
    bool strikes(fault kind, const char* call);

    /// Whether the buffer that `call` has made lacks memory, if all buffers now have `bytes`.
    bool exhausts(uint64_t bytes, const char* call);

    const char* struck() const { return d_struck; }

private:
    fault d_kind = fault::none;
    uint64_t d_countdown = 0;
    std::string d_function;
    const char* d_struck = "";
};

} // namespace gr::cldsp::checker
