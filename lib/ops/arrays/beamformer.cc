// SPDX-License-Identifier: GPL-3.0-or-later
#include "ops/arrays/beamformer.h"

#include "ops/kernel_source.h"

namespace gr::cldsp::ops {

using opencl::to_uint;

namespace {

constexpr size_t most_weights = size_t{ 1 } << 27;
constexpr size_t most_voltages = size_t{ 1 } << 24; //!< Of a launch that sums them
constexpr size_t tile_steps = 4;

} // namespace

beamformer::beamformer(const opencl::queue& owner, const beams_design& design)
    : d_queue(owner),
      d_antennas(in_range("num_antennas", design.antennas, 1, 512)),
      d_polarizations(in_range("num_polarizations", design.polarizations, 1, 2)),
      d_channels(in_range("num_channels", design.channels, 1, max_vlen)),
      d_beams(in_range("num_beams", design.beams, 1, 1024)),
      d_integration(in_range("integration", design.integration, 0, 1 << 30))
{
    const size_t weights =
        count_in_range("the number of weights", d_beams * d_antennas * columns(), 1, most_weights);
    const bool on_gpu = owner.context().style() == opencl::kernel_style::gpu;
    d_tile_beams =
        std::min<size_t>(power_of_two_above(d_beams), owner.device().few_registers() ? 2 : 4);
    d_lanes = std::min<size_t>(power_of_two_above(columns()), on_gpu ? 32 : 8);
    const std::string source = kernel_source({ "array_samples", "beamformer" });
    const opencl::defines shape = opencl::defines()
                                      .set("FORMAT", size_t(design.format))
                                      .set("BEAMS", d_tile_beams)
                                      .set("STEPS", tile_steps)
                                      .set("LANES", d_lanes);
    d_form.emplace(owner, source, shape, "form_beams");
    set_weights(std::vector<complex>(weights, 1));

    d_shape.inputs = { array_inputs(d_antennas, d_polarizations, d_channels, design.format) };
    d_shape.outputs = { { columns() * sizeof(complex), d_beams, 0, "float2" } };
    d_shape.padding = tile_steps - 1;
    d_shape.work = double(weights);
    if (d_integration > 0) {
        d_sum.emplace(owner, source, shape, "sum_beams");
        d_shape.outputs.front().item_size = d_polarizations * columns() * sizeof(float);
        d_shape.outputs.front().element = "float";
        d_shape.decimation = d_integration;
        d_shape.counts_from_start = true;
        d_shape.most_inputs = std::max<size_t>(most_voltages / d_beams / columns(), 1);
        for (opencl::buffer& each : d_carry) {
            each = opencl::buffer(owner, d_beams * d_polarizations * columns() * sizeof(cl_float2));
        }
    }
}

std::vector<size_t> beamformer::weights_shape() const
{
    return { d_beams, d_antennas, d_polarizations, d_channels };
}

void beamformer::set_weights(const std::vector<complex>& weights)
{
    const size_t wanted = d_beams * d_antennas * columns();
    count_in_range("the number of weights", weights.size(), wanted, wanted);
    // In the order in which a work-item's lanes read them.
    const size_t tiles = divide_up(d_beams, d_tile_beams);
    std::vector<complex> tiled(divide_up(columns(), d_lanes) * tiles * d_antennas * d_tile_beams *
                               d_lanes);
    for (size_t i = 0; i < weights.size(); ++i) {
        const size_t column = i % columns();
        const size_t antenna = i / columns() % d_antennas;
        const size_t beam = i / columns() / d_antennas;
        if (!std::isfinite(double(weights[i].real()) + weights[i].imag())) {
            finite("the weight of beam " + std::to_string(beam) + " for antenna " +
                       std::to_string(antenna),
                   double(weights[i].real()) + weights[i].imag());
        }
        const size_t row = (column / d_lanes * tiles + beam / d_tile_beams) * d_antennas + antenna;
        tiled[(row * d_tile_beams + beam % d_tile_beams) * d_lanes + column % d_lanes] = weights[i];
    }
    d_weights = opencl::buffer(d_queue, tiled);
}

amount beamformer::fit(amount limit) const
{
    return d_sum ? fit_periods(limit, d_integration, d_carried) : op::fit(limit);
}

void beamformer::reserve(amount capacity)
{
    if (d_sum) {
        d_voltages =
            opencl::buffer(d_queue, d_beams * capacity.inputs * columns() * sizeof(complex));
    }
}

void beamformer::run(const job& work)
{
    const strided_view& in = work.inputs.front();
    const strided_view& out = work.outputs.front();
    const size_t steps = work.size.inputs;
    const size_t step_tiles = divide_up(steps, tile_steps);
    const strided_view voltages =
        d_sum ? strided_view{ &d_voltages, columns() * sizeof(complex), d_beams, steps } : out;
    d_form->launch(divide_up(columns(), d_lanes) * d_lanes * divide_up(d_beams, d_tile_beams) *
                       step_tiles,
                   { in.reach(step_tiles * tile_steps),
                     to_uint(in.pitch),
                     to_uint(d_antennas),
                     to_uint(d_polarizations),
                     to_uint(d_channels),
                     to_uint(d_beams),
                     to_uint(steps),
                     { d_weights, d_weights.size() },
                     voltages.reach(steps),
                     to_uint(voltages.pitch) });
    if (d_sum) {
        const size_t floats =
            divide_up(d_carried + steps, d_integration) * d_polarizations * columns();
        d_sum->launch_groups(divide_up(floats, d_sum->default_group()), d_sum->default_group(),
                             d_beams,
                             { voltages.reach(steps),
                               to_uint(steps),
                               to_uint(d_polarizations),
                               to_uint(d_channels),
                               to_uint(steps),
                               to_uint(d_integration),
                               to_uint(d_carried),
                               { d_carry[0], d_carry[0].size() },
                               { d_carry[1], d_carry[1].size() },
                               out.reach(work.size.outputs),
                               to_uint(out.pitch) });
    }
}

void beamformer::advance(amount done)
{
    if (d_sum) {
        d_carried = (d_carried + done.inputs) % d_integration;
        std::swap(d_carry[0], d_carry[1]);
    }
}

} // namespace gr::cldsp::ops
