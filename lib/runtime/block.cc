// SPDX-License-Identifier: GPL-3.0-or-later
#include "opencl/fork.h"
#include "runtime/failures.h"
#include "runtime/runner.h"
#include "runtime/substitution.h"
#include "scheduler/ports.h"

#include <gnuradio/io_signature.h>

namespace gr::cldsp {

namespace {

gr::io_signature::sptr signature_of(const std::vector<ops::port_group>& groups, size_t optional,
                                    gr::buffer_type rings)
{
    if (groups.empty()) {
        return gr::io_signature::make(0, 0, 0);
    }
    if (const ops::port_group& first = groups.front(); first.most > 0) {
        return gr::io_signature::make(
            int(first.count),
            first.most == ops::port_group::any ? gr::io_signature::IO_INFINITE : int(first.most),
            int(first.item_size), rings);
    }
    std::vector<int> sizes;
    for (const ops::port_group& group : groups) {
        sizes.insert(sizes.end(), group.count, int(group.item_size));
    }
    return gr::io_signature::makev(int(sizes.size() - optional), int(sizes.size()), sizes,
                                   gr::gr_vector_buffer_type(sizes.size(), rings));
}

void require_same(const std::string& name, const std::string& what, unsigned wanted, unsigned fixed)
{
    if (wanted != fixed) {
        throw std::invalid_argument("cldsp." + name + ": the " + what +
                                    " follows from its ports, " + "and is " +
                                    std::to_string(fixed) + ". Make another block.");
    }
}

//! As a temporary, this lives until the block that takes its name has been numbered.
struct numbering_turn {
    const std::string& name;
    std::lock_guard<std::mutex> held{ numbering_mutex() };
};

} // namespace

std::mutex& numbering_mutex()
{
    static auto& only = *new std::mutex;
    return only;
}

block::block(std::unique_ptr<runner> made)
    : gr::block(numbering_turn{ made->d_name }.name,
                signature_of(made->shape().inputs, 0, gr::buffer_double_mapped::type),
                signature_of(made->shape().outputs, made->shape().optional_outputs,
                             scheduler::ring::type())),
      d_runner(std::move(made))
{
    keep_off_standard_output(*d_logger);
    d_runner->attach(*this);
}

block::~block()
{
    if (opencl::drivers_left_behind()) {
        std::ignore = d_runner.release(); // Freeing its buffers would hang.
    }
}

std::string block::device_name() const { return d_runner->ops().context().device().name; }

std::string block::last_error() const { return d_runner->last_error(); }

block_stats block::stats() const { return d_runner->stats(); }

bool block::check_topology(int ninputs, int noutputs)
{
    d_runner->before_start(ninputs, noutputs);
    return true;
}

bool block::start()
{
    d_runner->start();
    return true;
}

bool block::stop()
{
    d_runner->stop();
    return true;
}

// A region moves the block's items and tags, so the block's thread stays here until its stream has
// ended. In general_work() the scheduler would move the tags a second time.
void block::forecast(int /*noutput_items*/, gr_vector_int& ninput_items_required)
{
    d_runner->run();
    std::fill(ninput_items_required.begin(), ninput_items_required.end(), 0);
}

int block::general_work(int /*noutput_items*/, gr_vector_int& /*ninput_items*/,
                        gr_vector_const_void_star& input_items,
                        gr_vector_void_star& /*output_items*/)
{
    if (input_items.empty()) { // The scheduler asks a source for no forecast.
        scheduler::park_source(*this, [&] { d_runner->run(); });
    }
    return WORK_DONE;
}

size_t block::before_launch(launch& next) { return next.inputs; }

void block::handle_messages()
{
    const std::shared_ptr<substitution> stock = d_runner->stands_for();
    if (stock) {
        stock->collect_messages();
    }
    for (const auto& queue : msg_queue) {
        for (pmt::pmt_t next; (next = delete_head_nowait(queue.first));) {
            if (!stock || stock->note_message(queue.first, next)) {
                dispatch_msg(queue.first, next);
            }
        }
    }
}

unsigned decimator::decimation() const { return unsigned(get_runner().shape().decimation); }

void decimator::set_decimation(unsigned decimation)
{
    require_same(name(), "decimation", decimation, this->decimation());
}

unsigned interpolator::interpolation() const
{
    return unsigned(get_runner().shape().interpolation);
}

void interpolator::set_interpolation(unsigned interpolation)
{
    require_same(name(), "interpolation", interpolation, this->interpolation());
}

} // namespace gr::cldsp
