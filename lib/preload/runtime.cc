// SPDX-License-Identifier: GPL-3.0-or-later
// The stand-ins for GNU Radio's top block and hierarchy, and for the setters that every block has.
#include "placing/compiled_flowgraph.h"
#include "preload/calls.h"
#include "preload/last_words.h"
#include "preload/launch.h"

#include <gnuradio/sync_decimator.h>
#include <gnuradio/sync_interpolator.h>

namespace gr::cldsp::preload {

namespace {

//! GNU Radio calls these setters too, as it starts a flowgraph, and that is not for the twin.
template <auto Setter, class Method, class... Arguments>
void set_scheduling(gr::block* object, const char* name, const Method& on_twin,
                    const Arguments&... arguments)
{
    if (scheduling_scope::is_open()) {
        return stocks<Setter>()(object, arguments...);
    }
    pass_on(
        stocks<Setter>(), object,
        [&] { return call_of<gr::block, void>(name, true, on_twin, arguments...); }, arguments...);
}

//! A pointer to a virtual method holds no address, from which its symbol could be found.
auto virtual_method(const char* symbol)
{
    return reinterpret_cast<void (*)(gr::top_block*)>(hidden_by_name(symbol));
}

template <class... Parameters>
using block_setter = void (gr::block::*)(Parameters...);

//! set_decimation() and set_interpolation() are inline, and show only as a new rate.
void follow_rate(gr::block& twin, uint64_t interpolation, uint64_t decimation)
{
    if (auto* const down = dynamic_cast<decimator*>(&twin); down != nullptr && interpolation == 1) {
        down->set_decimation(unsigned(decimation));
    } else if (auto* const up = dynamic_cast<interpolator*>(&twin);
               up != nullptr && decimation == 1) {
        up->set_interpolation(unsigned(interpolation));
    } else {
        throw std::invalid_argument("its twin has no set_relative_rate()");
    }
}

} // namespace

} // namespace gr::cldsp::preload

namespace gr {

using cldsp::compiled_flowgraph;
using namespace cldsp::preload;

void top_block::start(int max_noutput_items)
{
    end_if_only_planning(*this);
    tell_before_signals();
    compiled_flowgraph::start(*this, [&] { stocks<&top_block::start>()(this, max_noutput_items); });
}

void top_block::wait()
{
    compiled_flowgraph::wait(*this, [&] { stocks<&top_block::wait>()(this); });
}

// A library that binds its own symbols would not call the two above.
void top_block::run(int max_noutput_items)
{
    start(max_noutput_items);
    wait();
}

void top_block::lock()
{
    static const auto original = virtual_method("_ZN2gr9top_block4lockEv");
    compiled_flowgraph::lock(*this, [&] { original(this); });
}

void top_block::unlock()
{
    static const auto original = virtual_method("_ZN2gr9top_block6unlockEv");
    compiled_flowgraph::unlock(*this, [&] { original(this); });
}

flat_flowgraph_sptr hier_block2::flatten() const
{
    flat_flowgraph_sptr flat = stocks<&hier_block2::flatten>()(this);
    compiled_flowgraph::flattened(*this, flat);
    return flat;
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): the signature is GNU Radio's.
void hier_block2::connect(basic_block_sptr src, int src_port, basic_block_sptr dst, int dst_port)
{
    using with_ports = void (hier_block2::*)(basic_block_sptr, int, basic_block_sptr, int);
    stocks<static_cast<with_ports>(&hier_block2::connect)>()(this, src, src_port, dst, dst_port);
    if (dynamic_cast<top_block*>(this) == nullptr) {
        cldsp::note_member(*this, *src);
        cldsp::note_member(*this, *dst);
    }
}

void block::declare_sample_delay(unsigned delay)
{
    set_scheduling<static_cast<block_setter<unsigned>>(&block::declare_sample_delay)>(
        this, "declare_sample_delay", CLDSP_TWINS(declare_sample_delay), delay);
}

// A block has one delay for all its ports.
void block::declare_sample_delay(int which, unsigned delay)
{
    set_scheduling<static_cast<block_setter<int, unsigned>>(&block::declare_sample_delay)>(
        this, "declare_sample_delay", CLDSP_TWINS(declare_sample_delay), which, delay);
}

void block::set_tag_propagation_policy(tag_propagation_policy_t p)
{
    set_scheduling<&block::set_tag_propagation_policy>(this, "set_tag_propagation_policy",
                                                       CLDSP_TWINS(set_tag_propagation_policy), p);
}

void block::set_max_noutput_items(int m)
{
    set_scheduling<&block::set_max_noutput_items>(this, "set_max_noutput_items",
                                                  CLDSP_TWINS(set_max_noutput_items), m);
}

void block::unset_max_noutput_items()
{
    set_scheduling<&block::unset_max_noutput_items>(this, "unset_max_noutput_items",
                                                    CLDSP_TWINS(unset_max_noutput_items));
}

void block::set_output_multiple(int multiple)
{
    set_scheduling<&block::set_output_multiple>(this, "set_output_multiple",
                                                CLDSP_TWINS(set_output_multiple), multiple);
}

// A twin keeps its history on the device, and cannot take another.
void block::set_history(unsigned history)
{
    set_scheduling<&block::set_history>(this, "set_history", nullptr, history);
}

void block::set_relative_rate(uint64_t interpolation, uint64_t decimation)
{
    set_scheduling<static_cast<block_setter<uint64_t, uint64_t>>(&block::set_relative_rate)>(
        this, "set_relative_rate", &follow_rate, interpolation, decimation);
}

} // namespace gr
