// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "ops/spectra/fused_fft.h"

#include <cmath>
#include <map>
#include <memory>
#include <tuple>

namespace gr::cldsp::ops {

class library_fft;

constexpr size_t max_fft_size = size_t{ 1 } << 24;

//! The multiply-adds for each point of a transform, for stream_shape::work.
inline double transform_work(size_t size) { return std::log2(double(size)); }

//! Throws std::invalid_argument unless a window of `length` values suits a transform of `size`.
void check_window_length(size_t length, size_t size);

//! What the passes of one length share. Each part is made on first use.
class fft_plan
{
public:
    fft_plan(const opencl::queue& owner, size_t size);
    fft_plan(const fft_plan&) = delete;
    fft_plan& operator=(const fft_plan&) = delete;
    ~fft_plan();

    //! The longest power of two that one kernel can transform on the device. All shorter ones fit.
    static size_t longest_fused(const opencl::context& where);

    const opencl::queue& queue() const { return d_queue; }
    size_t size() const { return d_size; }

    //! Makes room for the passes made so far to do so many transforms at once, not in batches.
    void reserve(size_t transforms);

private:
    friend class fft_pass;

    //! Null if the task does not fit one kernel.
    const fused_fft* fused(const fft_task& task, size_t most_group);
    void prepare_matrix(size_t column_length);
    library_fft& library();

    const opencl::queue& d_queue;
    size_t d_size;
    std::map<std::tuple<size_t, bool, bool, bool, size_t>, std::optional<fused_fft>> d_fused;
    opencl::buffer d_work; //!< This and the next are those of kernels/spectra/fft_steps.cl.
    opencl::buffer d_turns;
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
 * For CPUs it may define PASS_HAS_RUNS, and load and store eight points at once as fft.cl does.
 * A round trip that does so multiplies all transforms by the same factors, which it gives as
 *
 *     float2 pass_response(PASS_PARAMETERS, uint index)
 *
 * One that has runs may also define PASS_TAKES_ROWS. If has_rows(), it then gets all results of up
 * to eight transforms at once, with bin b in rows[row_of(b)]:
 *
 *     void pass_store_rows(PASS_PARAMETERS, uint transform, uint lanes, local const float16* rows)
 *
 * A transform's rounding error follows its largest input, so small results may be wrong. A pass
 * that wants to look at those defines PASS_GUARDED as 1, and
 *
 *     PASS_SIZE(real, imaginary)          a point's size from those of its parts, also for vectors
 *     uint pass_limit(PASS_PARAMETERS, uint2 range)
 *     void pass_inspect(PASS_PARAMETERS, uint transform, uint index, uint limit)
 *
 * Sizes are the magnitude_bits() of kernels/common.cl. A transform's range holds the size of the
 * largest part that it loads, and the complement of the size of the smallest point, so that max()
 * joins two ranges. pass_inspect() is told of each result of an inverse transform whose size is
 * below the limit. Unless one kernel makes the whole round trip, the pass keeps the ranges,
 * and joins those that it gets for one transform:
 *
 *     void pass_note_range(PASS_PARAMETERS, uint transform, uint2 range)
 *     uint2 pass_noted_range(PASS_PARAMETERS, uint transform)
 *
 * A length with the factors 2, 3 and 5 becomes one kernel, or if it is long, a few steps
 * (kernels/spectra/fft_steps.cl). For other lengths those functions become kernels around VkFFT
 * (kernels/spectra/fft_library.cl).
 */
class fft_pass
{
public:
    enum direction { forward, inverse, round_trip };

    //! What lies side by side in memory: a transform's points, or the same point of neighbours.
    //! A `plain` pass lies along, and does so little else that its points may fill the registers.
    enum order { along, plain, loads_across, stores_across };

    fft_pass(fft_plan& plan, direction way, std::vector<std::string> files, opencl::defines shape,
             order access = along);

    //! Enqueues the pass. `arguments` are the values of PASS_PARAMETERS.
    void run(size_t transforms, const std::vector<opencl::argument>& arguments);

    //! Whether one kernel of a CPU's form does it all.
    bool has_rows() const { return is_one_kernel() && d_steps.front().form->layout().wide; }

    //! Its kernel, if it has only one. The types are left open.
    std::optional<chain_host> as_chain_host();

private:
    bool is_one_kernel() const { return d_steps.size() == 1; }

    struct step {
        opencl::kernel built;
        const fused_fft* form; //!< Without one, VkFFT runs between this step and the next.
    };

    bool add_fused(const std::string& source, opencl::defines shape, size_t number,
                   const fft_task& task);
    bool add_matrix(const std::string& source, const opencl::defines& shape, direction way);
    void add_library(const std::string& source, const opencl::defines& shape, direction way);
    void run_matrix(size_t transforms, const std::vector<opencl::argument>& arguments);
    void run_library(size_t transforms, const std::vector<opencl::argument>& arguments);

    fft_plan& d_plan;
    std::vector<step> d_steps;
};

} // namespace gr::cldsp::ops
