// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "detection/lane.h"
#include "detection/marked_cells.h"
#include "detection/thresholds.h"
#include "ops/spectra/fft_pass.h"

namespace gr::cldsp::detection {

/*!
 * The device's part of the detector: from a tile of packed samples to its marked cells.
 *
 * Row r of a spectrogram of `size` bins is the mean of the two frames that start at samples
 * r * size and half a frame later. So it stands for the `size` samples from (r + 1/4) * size on.
 */
class marker
{
public:
    static constexpr size_t most_rows = 8192;
    static constexpr size_t widest_picture = 1024;

    marker(const std::shared_ptr<opencl::context>& where, const sample_layout& layout, size_t size,
           double false_alarms);

    size_t samples_for(size_t rows) const { return rows * d_size + d_size / 2; }
    size_t picture_width() const { return std::min(d_size, widest_picture); }

    /*!
     * `fill` writes the samples_for() those rows. The spectrogram is shrunk into `picture`, whose
     * length says how many lines it gets. Throws std::invalid_argument if samples are not finite.
     */
    marked_cells& mark(size_t rows, const std::function<void(char*)>& fill,
                       std::vector<float>& picture);

private:
    opencl::kernel cell_kernel(const std::string& name) const;
    void transform(size_t rows, const std::function<void(char*)>& fill);
    double find_floor(size_t rows);
    void shrink(size_t rows, size_t pixels);
    size_t blocks(size_t rows) const;

    lane d_lane;
    const size_t d_size;
    const thresholds d_thresholds;
    ops::fft_plan d_plan;
    ops::fft_pass d_pass;
    opencl::kernel d_frame_means;
    opencl::kernel d_block_means;
    opencl::kernel d_background;
    opencl::kernel d_mark;
    opencl::kernel d_shrink;
    opencl::buffer d_window;
    opencl::buffer d_probes;
    opencl::buffer d_offset;
    opencl::buffer d_powers;
    opencl::buffer d_means;
    opencl::buffer d_levels;
    opencl::buffer d_weights;
    opencl::buffer d_table;
    opencl::buffer d_records;
    opencl::buffer d_pixels;
    size_t d_reserved_rows = 0;
    marked_cells d_cells;
};

} // namespace gr::cldsp::detection
