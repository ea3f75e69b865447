// SPDX-License-Identifier: GPL-3.0-or-later
#include "ops/recurrences/general_iir.h"

#include "ops/kernel_source.h"
#include "ops/port_buffers.h"

#include <cstring>

namespace gr::cldsp::ops {

using opencl::to_uint;

//! New taps start from rest, as stock's do. The same taps go on from where the general kernel is.
class general_iir::fitted : public linear
{
public:
    fitted(const opencl::queue& owner, samples kind, const iir_design& design, size_t channels)
        : linear(owner, filter, kind, design, channels), d_table(lattice(design).table)
    {
    }

    void inherit_state(const op& previous) override
    {
        const auto* const general = dynamic_cast<const general_iir*>(&previous);
        if (general != nullptr && general->d_form.table.size() == d_table.size() &&
            std::memcmp(general->d_form.table.data(), d_table.data(), general->d_table.size()) ==
                0) {
            states().continue_from(general->d_states, general->d_before[0]);
        }
    }

private:
    const std::vector<cl_float2> d_table;
};

std::unique_ptr<op> general_iir::make(const opencl::queue& owner, samples kind,
                                      const iir_design& design, size_t channels)
{
    if (owner.building() == opencl::build_mode::general) {
        return std::make_unique<general_iir>(owner, lattice(design),
                                             channels * size_of(kind) / sizeof(float));
    }
    auto made = std::make_unique<fitted>(owner, kind, design, channels);

    // Some drivers finish compiling at a kernel's first launch.
    if (owner.building() == opencl::build_mode::compile) {
        const size_t programs = owner.context().programs_built();
        general_iir trial(owner, lattice({ { 1 }, {} }), 1);
        if (owner.context().programs_built() > programs) {
            const job_buffers buffers(owner, trial.shape(), { 1, 1 });
            trial.run(buffers.of({ 1, 1 }));
            owner.finish();
        }
    }
    return made;
}

general_iir::general_iir(const opencl::queue& owner, const lattice& form, size_t channels)
    : d_form(form),
      d_channels(channels),
      d_table(owner, form.table),
      d_states(owner, channels * form.order * sizeof(cl_float2)),
      d_kernel(owner, kernel_source({ "fine", "linear_general" }),
               opencl::defines().flush_to_zero(), "linear_general")
{
    for (opencl::buffer& each : d_before) {
        each = opencl::buffer(owner, std::max<size_t>(form.lookback, 1) * channels * sizeof(float));
    }
    d_shape.inputs = d_shape.outputs = { { channels * sizeof(float) } };

    // A launch is serial, and llvmpipe abandons a work-item after 65,535 rounds of its loops.
    const size_t steps = form.lookback + form.order + 4;
    d_shape.work = double(16 * channels * steps);
    d_shape.input_limit = (owner.device().emulated_gpu() ? 50'000 : 500'000) / steps;
}

void general_iir::forget()
{
    for (const opencl::buffer* each : { &d_states, &d_before[0] }) {
        each->store(std::vector<char>(each->size()).data(), each->size());
    }
}

void general_iir::run(const job& work)
{
    const auto whole = [](const opencl::buffer& memory) {
        return opencl::argument(memory, memory.size());
    };
    const size_t items = work.size.inputs;
    d_kernel.launch(d_channels,
                    { work.inputs.front().reach(items), work.outputs.front().reach(items),
                      to_uint(items), to_uint(d_channels), whole(d_table), to_uint(d_form.lookback),
                      to_uint(d_form.order), cl_uint{ d_form.has_poles }, whole(d_states),
                      whole(d_before[0]), whole(d_before[1]) });
}

} // namespace gr::cldsp::ops
