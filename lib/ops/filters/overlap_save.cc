// SPDX-License-Identifier: GPL-3.0-or-later
#include "ops/filters/convolver.h"
#include "ops/kernel_source.h"
#include "ops/numbers.h"
#include "ops/spectra/fft.h"

#include <algorithm>

namespace gr::cldsp::ops {

using opencl::to_uint;

namespace {

constexpr size_t long_rows = 16; // See kernels/filters/fir_long.cl.

//! How a bank is cut into blocks, and those into transforms.
struct blocking {
    bool one_filter; //!< One phase and one channel, so that no spectra are summed
    size_t points;
    size_t rows = 1;
    size_t hop;

    blocking(const opencl::context& where, const filter_bank& bank)
        : one_filter(bank.decimation == 1 && bank.channels() == 1)
    {
        // Four times the taps wastes a quarter at most, but our own kernels are worth wasting half.
        const size_t overlap = divide_up(bank.length, bank.decimation) - 1;
        const size_t fused = fft_plan::longest_fused(where);
        points = std::max<size_t>(power_of_two_above(4 * overlap), 256);
        if (points > fused && 2 * overlap <= fused) {
            points = fused;
        } else if (points > fused && one_filter && 2 * overlap <= long_rows * fused) {
            points = std::min(points, long_rows * fused);
            rows = long_rows;
        }
        hop = points - overlap;
    }
};

std::complex<double> root_of_unity(size_t power, size_t size)
{
    return std::polar(1.0, -2 * M_PI * double(power % size) / double(size));
}

//! For kernels/filters/fir_long.cl: the factor for each point of a block, row by row.
std::vector<complex> row_twiddles(size_t points)
{
    const size_t columns = points / long_rows;
    std::vector<complex> twiddles(points);
    for (size_t i = 0; i < points; ++i) {
        twiddles[i] = complex(root_of_unity(i / columns * (i % columns), points));
    }
    return twiddles;
}

//! What that file's fir_spread makes of a block.
std::vector<complex> spread_into_rows(const std::vector<complex>& block,
                                      std::vector<complex> twiddles)
{
    const size_t columns = block.size() / long_rows;
    for (size_t row = 0; row < long_rows; ++row) {
        std::vector<std::complex<double>> sums(columns);
        for (size_t from = 0; from < long_rows; ++from) {
            const std::complex<double> root = root_of_unity(row * from, long_rows);
            for (size_t column = 0; column < columns; ++column) {
                sums[column] += std::complex<double>(block[from * columns + column]) * root;
            }
        }
        for (size_t column = 0; column < columns; ++column) {
            twiddles[row * columns + column] *= complex(sums[column]);
        }
    }
    return twiddles;
}

//! For each channel and phase, its taps padded to a transform and scaled to undo its gain.
std::vector<complex> padded_phases(const filter_bank& bank, size_t size)
{
    std::vector<complex> values(bank.channels() * bank.decimation * size);
    for (size_t channel = 0; channel < bank.channels(); ++channel) {
        for (size_t k = 0; k < bank.length; ++k) {
            values[(channel * bank.decimation + k % bank.decimation) * size + k / bank.decimation] =
                bank.taps[channel * bank.length + k] / static_cast<float>(size);
        }
    }
    return values;
}

class overlap_save : public convolver
{
public:
    overlap_save(const opencl::queue& owner, const filter_bank& bank)
        : d_decimation(bank.decimation),
          d_history(bank.history()),
          d_cut(owner.context(), bank),
          d_plan(owner, d_cut.points / d_cut.rows),
          d_outputs_per_block(bank.kind == samples::real ? 2 * d_cut.hop : d_cut.hop)
    {
        if (d_cut.rows > 1) {
            d_row_twiddles = opencl::buffer(owner, row_twiddles(d_cut.points));
        }
        d_responses = responses_of(bank);

        const std::vector<std::string> files{ "fir_common", "fir_overlap_save" };
        opencl::defines shape = bank.defines().set("BLOCK", d_cut.points);
        if (!d_cut.one_filter) {
            d_forward.emplace(d_plan, fft_pass::forward, files, shape);
        }
        d_last.emplace(d_plan, d_forward ? fft_pass::inverse : fft_pass::round_trip, files, shape);
        if (d_cut.rows > 1) {
            const std::string source =
                kernel_source({ files[0], files[1], "fft_butterflies", "fir_long" });
            d_spread.emplace(owner, source, shape.set("SIZE", d_plan.size()), "fir_spread");
            d_gather.emplace(owner, source, shape, "fir_gather");
        }
    }

    void reserve(amount capacity) override
    {
        d_spectra = opencl::buffer(d_plan.queue(),
                                   std::max<size_t>(spectra_points(capacity), 1) * sizeof(complex));
    }

    void set_channel(size_t channel, const filter_bank& one) override
    {
        d_responses = with_piece(d_plan.queue(), d_responses, channel, responses_of(one));
    }

    void run(const job& work, const filter_position& at) override
    {
        const lanes& out = work.outputs.front();
        const size_t available = d_history + work.size.inputs;
        const std::vector<opencl::argument> arguments{
            work.inputs.front().reach(available),
            to_uint(d_history + at.offset),
            to_uint(available),
            to_uint(d_decimation),
            to_uint(d_cut.hop),
            opencl::reach<complex>(d_responses, out.count * d_decimation * d_cut.points),
            opencl::reach<complex>(d_spectra, spectra_points(work.size)),
            out.reach(work.size.outputs),
            to_uint(out.pitch),
            to_uint(out.count),
            to_uint(work.size.outputs),
            at.oscillators,
            at.elapsed,
        };
        const size_t count = blocks(work.size);
        if (d_forward) {
            d_forward->run(count * d_decimation, arguments);
        }
        across_rows(d_spread, count, arguments);
        d_last->run(count * out.count * d_cut.rows, arguments);
        across_rows(d_gather, count, arguments);
    }

private:
    opencl::buffer responses_of(const filter_bank& bank)
    {
        const std::vector<complex> taps = padded_phases(bank, d_cut.points);
        return fft::spectra_of(
            d_plan, d_cut.rows > 1 ? spread_into_rows(taps, row_twiddles(d_cut.points)) : taps);
    }

    size_t blocks(amount size) const { return divide_up(size.outputs, d_outputs_per_block); }

    size_t spectra_points(amount size) const
    {
        return d_forward || d_spread ? blocks(size) * d_decimation * d_cut.points : 0;
    }

    void across_rows(std::optional<opencl::kernel>& stage, size_t count,
                     const std::vector<opencl::argument>& arguments) const
    {
        if (stage) {
            std::vector<opencl::argument> all = arguments;
            all.insert(all.end(), { opencl::reach<complex>(d_row_twiddles, d_cut.points),
                                    to_uint(count * d_plan.size()) });
            stage->launch(count * d_plan.size(), all);
        }
    }

    size_t d_decimation;
    size_t d_history;
    blocking d_cut;
    fft_plan d_plan;
    size_t d_outputs_per_block;
    opencl::buffer d_responses;
    opencl::buffer d_row_twiddles;
    opencl::buffer d_spectra;
    std::optional<fft_pass> d_forward;
    std::optional<fft_pass> d_last;
    std::optional<opencl::kernel> d_spread;
    std::optional<opencl::kernel> d_gather;
};

} // namespace

std::unique_ptr<convolver> make_overlap_save(const opencl::queue& owner, const filter_bank& bank)
{
    return std::make_unique<overlap_save>(owner, bank);
}

} // namespace gr::cldsp::ops
