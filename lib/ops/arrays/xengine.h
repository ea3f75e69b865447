// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "ops/arrays/array_ports.h"

#include <optional>
#include <string>

namespace gr::cldsp::ops {

struct array_shape {
    int64_t antennas;
    int64_t polarizations;
    int64_t channels;
    int64_t integration;
    sample_format format;
    bool full_matrix = false;
    bool balanced = false; //!< Whether the 4-bit code for -8 stands for 0
};

/*!
 * Correlates every pair of inputs in every channel. Integer formats are summed exactly.
 *
 * A launch is either some whole integrations, or a part of one whose sums stay on the device.
 */
class xengine : public op
{
public:
    xengine(const opencl::queue& owner, const array_shape& array);

    bool uses_tensor_cores() const { return d_tensor.has_value(); }

    amount fit(amount limit) const override;
    void reserve(amount capacity) override;
    void run(const job& work) override;
    void advance(amount done) override { d_carried = (d_carried + done.inputs) % d_integration; }
    void restart() override { d_carried = 0; }

private:
    //! What the kernels that multiply need to know of a launch.
    struct matrices {
        opencl::argument cells;
        size_t blocks;
        size_t slices;
        size_t antennas;
        size_t polarizations;
        bool resume;
        bool finish;
        bool full_matrix;
        opencl::argument carry;
        opencl::argument out;
    };

    opencl::kernel build(const std::string& name) const;
    void check_fit(amount capacity) const;
    void try_tensor_cores();
    void multiply(const matrices& work, bool on_tensor_cores);
    size_t channel_run() const;
    size_t tile_side() const;
    size_t blocks_for(size_t steps) const;
    size_t cell_bytes(size_t segments, size_t steps) const;
    size_t most_cell_bytes(amount capacity) const;
    size_t carry_bytes() const;

    const opencl::queue& d_queue;
    size_t d_antennas;
    size_t d_polarizations;
    size_t d_channels;
    size_t d_integration;
    sample_format d_format;
    bool d_full_matrix;
    bool d_balanced;
    std::optional<opencl::kernel> d_turn;
    std::optional<opencl::kernel> d_tiles;
    std::optional<opencl::kernel> d_tensor;
    opencl::buffer d_cells;
    opencl::buffer d_carry;
    size_t d_carried = 0; //!< Steps of the unfinished integration
};

} // namespace gr::cldsp::ops
