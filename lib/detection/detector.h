// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "detection/sample_reader.h"

#include <complex>

namespace gr::cldsp::opencl {
class context;
}

// The detector as cldsp-scan and cldsp-survey use it. docs/scan.md tells how it works.

namespace gr::cldsp::detection {

class cutter;
class marker;

struct settings {
    size_t fft_size;
    double false_alarms; //!< For each sample
    int gap;             //!< The rows for which a signal may pause
};

//! A signal to cut out of a recording. All are in its samples.
struct cut {
    uint64_t first; //!< The first output is the filtered signal at this very sample.
    size_t outputs;
    size_t decimation;
    double cycles; //!< The frequency to move to zero
    double width;  //!< Of the signal, in cycles too

    // The filter takes what lies outside these for zeros.
    uint64_t capture_first;
    uint64_t capture_end;
};

//! A device, and the kernels that its workers have compiled.
class CLDSP_API shared_device
{
public:
    explicit shared_device(const std::string& selector);

    std::string name() const;

    //! How many workers keep it busy.
    size_t workers() const;

private:
    friend class worker;

    std::shared_ptr<opencl::context> d_context;
};

//! What one tile has shown.
struct tile_result {
    std::vector<double> pieces; //!< As packed() gives them
    std::vector<float> picture;
};

//! What one thread needs on a device. It keeps its memory while the layout and settings stay.
class CLDSP_API worker
{
public:
    explicit worker(const shared_device& device);
    worker(const worker&) = delete;
    worker& operator=(const worker&) = delete;
    ~worker();

    /*!
     * Examines the tile of so many `rows` from `first_row` on, whose samples `fill` writes when it
     * is told their number. Its picture gets so many `lines`.
     */
    tile_result examine(const sample_layout& layout, const settings& chosen, uint64_t first_row,
                        size_t rows, size_t lines, const std::function<void(size_t, char*)>& fill);

    std::vector<std::complex<float>> cut_out(sample_reader& from, const cut& wanted);

private:
    void adapt_to(const sample_layout& layout);

    const std::shared_ptr<opencl::context> d_context;
    sample_layout d_layout;
    settings d_settings{};
    std::unique_ptr<marker> d_marker;
    std::unique_ptr<cutter> d_cutter;
};

//! Joins packed pieces. Returns the finds that take_whole() gives, as six numbers each, and the
//! rest.
CLDSP_API std::pair<std::vector<double>, std::vector<double>>
join_packed(const std::vector<double>& pieces, int gap, double first_row, double end_row);

} // namespace gr::cldsp::detection
