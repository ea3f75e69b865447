// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "opencl/kernel.h"

#include <cmath>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace gr::cldsp::ops {

class library_fft;

constexpr size_t max_fft_size = size_t{ 1 } << 24;

//! The multiply-adds for each point of a transform, for stream_shape::work.
inline double transform_work(size_t size) { return std::log2(double(size)); }

//! Throws std::invalid_argument unless a window of `length` values suits a transform of `size`.
void check_window_length(size_t length, size_t size);

//! What the passes of one length share: twiddles, or VkFFT's plan. Each is made on first use.
class fft_plan
{
public:
    fft_plan(const opencl::queue& owner, size_t size);
    fft_plan(const fft_plan&) = delete;
    fft_plan& operator=(const fft_plan&) = delete;
    ~fft_plan();

    //! The longest transform that one work-group can do on the device. All shorter powers of two
    //! can.
    static size_t longest_fused(const opencl::context& where);

    const opencl::queue& queue() const { return d_queue; }
    size_t size() const { return d_size; }
    const opencl::buffer& twiddles();
    library_fft& library();

private:
    const opencl::queue& d_queue;
    size_t d_size;
    opencl::buffer d_twiddles;
    std::unique_ptr<library_fft> d_library;
};

/*!
 * Many unscaled transforms, with an op's own work fused into their loads and stores.
 *
 * The op's kernel file sees the defines SIZE, INVERSE and ROUND_TRIP, and provides
 *
 *     PASS_PARAMETERS, PASS_ARGUMENTS     its kernel parameters, and their names
 *     float2 pass_load(PASS_PARAMETERS, uint transform, uint index)
 *     void pass_store(PASS_PARAMETERS, uint transform, uint index, float2 value)
 *
 * and for a round trip (forward, then inverse) also the step in between:
 *
 *     float2 pass_between(PASS_PARAMETERS, uint transform, uint index, float2 value)
 *
 * Powers of two that fit a work-group become one kernel (kernels/spectra/fft_group.cl, or
 * fft_wide.cl on a CPU). For other lengths those functions become kernels around VkFFT
 * (kernels/spectra/fft_library.cl).
 */
class fft_pass
{
public:
    enum direction { forward, inverse, round_trip };

    fft_pass(fft_plan& plan, direction way, const std::vector<std::string>& files,
             opencl::defines shape);

    //! Enqueues the pass. `arguments` are the values of PASS_PARAMETERS.
    void run(size_t transforms, std::vector<opencl::argument> arguments);

private:
    void build_wide(std::vector<std::string> files, opencl::defines shape);
    bool build_in_groups(std::vector<std::string> files, const opencl::defines& shape);
    void build_around_library(std::vector<std::string> files, const opencl::defines& shape,
                              direction way);
    void run_around_library(size_t transforms, const std::vector<opencl::argument>& arguments);

    fft_plan& d_plan;
    std::optional<opencl::kernel> d_fused;
    size_t d_group_size = 0;
    size_t d_transforms_per_group = 0;
    std::vector<opencl::kernel> d_steps; //!< VkFFT runs between each of these and the next
};

} // namespace gr::cldsp::ops
