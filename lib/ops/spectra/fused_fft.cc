// SPDX-License-Identifier: GPL-3.0-or-later
#include "ops/spectra/fused_fft.h"

#include "ops/kernel_source.h"
#include "ops/numbers.h"

#include <cmath>
#include <iomanip>
#include <numeric>
#include <set>
#include <sstream>

namespace gr::cldsp::ops {

namespace {

/*!
 * Writes the transform of x[places[0]], x[places[1]] ..., and returns where its results lie. It
 * sees them as a matrix: transform the columns, twiddle, and transform the rows.
 */
std::vector<size_t> write_transform(std::ostream& text, std::vector<size_t> places)
{
    const size_t size = places.size();
    if (size <= 5) {
        for (size_t i = 0; i < size && size > 1; ++i) {
            text << (i == 0 ? "dft" + std::to_string(size) + "(" : ", ") << "x + " << places[i]
                 << (i + 1 == size ? ");\n" : "");
        }
        return places;
    }
    const size_t rows = size % 4 == 0 ? 4 : size % 2 == 0 ? 2 : size % 3 == 0 ? 3 : 5;
    const size_t columns = size / rows;
    for (size_t column = 0; column < columns; ++column) {
        std::vector<size_t> down;
        for (size_t row = 0; row < rows; ++row) {
            down.push_back(places[row * columns + column]);
        }
        write_transform(text, down);
        for (size_t row = 1; row < rows && column > 0; ++row) {
            const std::string point = "x[" + std::to_string(down[row]) + "]";
            const std::complex<float> w = root_of_unity(row * column, size);
            if (4 * row * column == size) {
                text << point << " = point_turn(" << point << ");\n";
            } else {
                text << point << " = point_twiddle(" << point << ", (float2)(" << w.real() << "f, "
                     << w.imag() << "f));\n";
            }
        }
    }
    std::vector<size_t> results(size);
    for (size_t row = 0; row < rows; ++row) {
        const auto first = places.begin() + std::ptrdiff_t(row * columns);
        const auto along = write_transform(text, { first, first + std::ptrdiff_t(columns) });
        for (size_t column = 0; column < columns; ++column) {
            results[row + rows * column] = along[column];
        }
    }
    return results;
}

//! It has no loops, for which Intel's older compilers would keep the points in memory.
void write_dft(std::ostream& text, const std::set<size_t>& radices)
{
    text << "INLINE void dft(POINT* x, const int radix)\n{\n";
    for (const size_t radix : radices) {
        text << "if (radix == " << radix << ") {\n";
        std::vector<size_t> places(radix);
        std::iota(places.begin(), places.end(), 0);
        places = write_transform(text, places);
        for (size_t i = 0; i < radix; ++i) {
            text << "const POINT y" << i << " = x[" << places[i] << "];\n";
        }
        for (size_t i = 0; i < radix; ++i) {
            text << "x[" << i << "] = y" << i << ";\n";
        }
        text << "}\n";
    }
    text << "}\n";
}

//! Two macros, which call another on each entry in order and in reverse.
void write_list(std::ostream& text, const char* name, const std::vector<std::vector<size_t>>& list)
{
    std::string there;
    std::string back;
    for (const std::vector<size_t>& entry : list) {
        std::string call;
        for (const size_t value : entry) {
            call += (call.empty() ? " f(" : ", ") + std::to_string(value);
        }
        there += call + ")";
        back.insert(0, call + ")");
    }
    text << "#define " << name << "(f)" << there << "\n#define " << name << "_BACK(f)" << back
         << "\n";
}

std::string fused_source(const fft_layout& layout)
{
    std::ostringstream text;
    text.imbue(std::locale::classic());
    text << std::scientific << std::setprecision(8) << kernel_file("fft_butterflies");
    const std::vector<size_t>& radices = layout.radices;
    write_dft(text, { radices.begin(), radices.end() });

    std::vector<std::vector<size_t>> list;
    for (size_t stage = 0; stage < (layout.wide ? radices.size() : layout.joints.size()); ++stage) {
        list.push_back({ layout.span(stage), radices[stage] });
        if (!layout.wide) {
            const fft_layout::joint& at = layout.joints[stage];
            list.back().insert(list.back().end(),
                               { size_t{ layout.across(stage) }, radices[stage + 1],
                                 size_t{ layout.across(stage + 1) }, at.pitch, at.lane_step,
                                 at.step });
        }
    }
    write_list(text, layout.wide ? "STAGES" : "JOINTS", list);
    return text.str() + kernel_file(layout.wide ? "fft_wide" : "fft_group");
}

//! The stage that combines transforms of `span` points reads entry r * span + k.
std::vector<std::complex<float>> twiddles_of(const fft_layout& layout)
{
    std::vector<std::complex<float>> table(layout.task.length);
    for (size_t stage = 0; stage < layout.radices.size(); ++stage) {
        const size_t span = layout.span(stage);
        const size_t combined = span * layout.radices[stage];
        for (size_t i = span; i < combined; ++i) {
            table[i] = root_of_unity(i / span * (i % span), combined);
        }
    }
    return table;
}

} // namespace

std::complex<float> root_of_unity(size_t power, size_t size)
{
    return std::complex<float>(std::polar(1.0, -2 * M_PI * double(power % size) / double(size)));
}

fused_fft::fused_fft(const opencl::queue& owner, fft_layout layout)
    : d_queue(owner),
      d_layout(std::move(layout)),
      d_source(fused_source(d_layout)),
      d_twiddles(owner, twiddles_of(d_layout))
{
}

opencl::kernel fused_fft::build(const std::string& pass, opencl::defines shape) const
{
    shape.set("LENGTH", d_layout.task.length).set("FIRST_RADIX", d_layout.radices.front());
    if (d_layout.wide) {
        return { d_queue, pass + d_source, shape.set("WIDE", 1), "fft_wide" };
    }
    shape.set("LAST_RADIX", d_layout.radices.back())
        .set("THREADS", d_layout.threads)
        .set("LANES", d_layout.lanes)
        .set("POINTS", d_layout.points())
        .set("CELLS", d_layout.cells())
        .set("WHOLE_POINTS", d_layout.whole_points)
        .set("PIECES", d_layout.pieces)
        .set("ACROSS_IN", d_layout.task.across_in)
        .set("ACROSS_OUT", d_layout.task.across_out);
    return { d_queue, pass + d_source, shape, "fft_group" };
}

void fused_fft::launch(opencl::kernel& built, size_t parts,
                       std::vector<opencl::argument> arguments) const
{
    arguments.emplace_back(d_twiddles, d_twiddles.size());
    arguments.emplace_back(opencl::to_uint(parts));
    built.launch_groups(divide_up(parts, d_layout.lanes), d_layout.group(), 1, arguments);
}

} // namespace gr::cldsp::ops
