// SPDX-License-Identifier: GPL-3.0-or-later
#include "driver/driver.h"
#include "opencl/fork.h"
#include "runtime/failures.h"

#include <gnuradio/io_signature.h>

namespace gr::cldsp {

namespace {

gr::io_signature::sptr signature_of(const std::vector<ops::port_group>& groups, size_t optional = 0)
{
    if (groups.empty()) {
        return gr::io_signature::make(0, 0, 0);
    }
    if (const ops::port_group& first = groups.front(); first.most > 0) {
        return gr::io_signature::make(
            int(first.count),
            first.most == ops::port_group::any ? gr::io_signature::IO_INFINITE : int(first.most),
            int(first.item_size));
    }
    std::vector<int> sizes;
    for (const ops::port_group& group : groups) {
        sizes.insert(sizes.end(), group.count, int(group.item_size));
    }
    return gr::io_signature::makev(int(sizes.size() - optional), int(sizes.size()), sizes);
}

void require_same(const std::string& name, const std::string& what, unsigned wanted, unsigned fixed)
{
    if (wanted != fixed) {
        throw std::invalid_argument("cldsp." + name + ": the " + what +
                                    " follows from its ports, " + "and is " +
                                    std::to_string(fixed) + ". Make another block.");
    }
}

} // namespace

block::block(std::unique_ptr<driver> made)
    : gr::block(made->d_name, signature_of(made->d_shape.inputs),
                signature_of(made->d_shape.outputs, made->d_shape.optional_outputs)),
      d_driver(std::move(made))
{
    keep_off_standard_output(*d_logger);
    d_driver->attach(*this);
}

block::~block()
{
    if (opencl::drivers_left_behind()) {
        std::ignore = d_driver.release(); // Freeing its buffers would hang.
    }
}

std::string block::device_name() const { return d_driver->context().device().name; }

std::string block::last_error() const { return d_driver->last_error(); }

block_stats block::stats() const { return d_driver->stats(); }

bool block::check_topology(int ninputs, int noutputs)
{
    d_driver->before_start(ninputs, noutputs);
    return true;
}

bool block::start()
{
    d_driver->start();
    return true;
}

bool block::stop()
{
    d_driver->stop();
    return true;
}

void block::forecast(int /*noutput_items*/, gr_vector_int& ninput_items_required)
{
    d_driver->forecast(ninput_items_required);
}

int block::general_work(int noutput_items, gr_vector_int& /*ninput_items*/,
                        gr_vector_const_void_star& /*input_items*/,
                        gr_vector_void_star& /*output_items*/)
{
    // A source that makes nothing while it waits for room would be ended by the scheduler, if
    // whoever sends it messages has finished. Stock sources never wait, and so go on.
    clear_finished();
    return d_driver->work(noutput_items); // The ports know their rings better than these lists.
}

unsigned decimator::decimation() const { return unsigned(drive().shape().decimation); }

void decimator::set_decimation(unsigned decimation)
{
    require_same(name(), "decimation", decimation, this->decimation());
}

unsigned interpolator::interpolation() const { return unsigned(drive().shape().interpolation); }

void interpolator::set_interpolation(unsigned interpolation)
{
    require_same(name(), "interpolation", interpolation, this->interpolation());
}

} // namespace gr::cldsp
