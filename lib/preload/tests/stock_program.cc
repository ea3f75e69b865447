// SPDX-License-Identifier: GPL-3.0-or-later
// A program that knows nothing of gr-cldsp. Its first argument names one of the scenes below, and
// qa_compiled.py compares what it does with and without cldsp-run.
#include <gnuradio/analog/pwr_squelch_cc.h>
#include <gnuradio/blocks/file_sink.h>
#include <gnuradio/blocks/file_source.h>
#include <gnuradio/blocks/multiply_const.h>
#include <gnuradio/blocks/null_sink.h>
#include <gnuradio/blocks/null_source.h>
#include <gnuradio/blocks/vector_sink.h>
#include <gnuradio/digital/costas_loop_cc.h>
#include <gnuradio/filter/freq_xlating_fir_filter.h>
#include <gnuradio/top_block.h>

#include <unistd.h>

#include <atomic>
#include <chrono>
#include <csignal>
#include <iostream>
#include <thread>

namespace {

using namespace std::chrono_literals;
using words = std::vector<std::string>;

constexpr int item = sizeof(gr_complex);
const std::vector<float> taps{ 0.1F, 0.2F, 0.4F, 0.2F, 0.1F };

template <class Condition>
void await(const Condition& condition)
{
    for (int tries = 0; !condition(); ++tries) {
        if (tries > 300'000) {
            throw std::runtime_error("the flowgraph stands still");
        }
        std::this_thread::sleep_for(1ms);
    }
}

void join(gr::hier_block2& whole, const std::vector<gr::basic_block_sptr>& chain)
{
    for (size_t i = 1; i < chain.size(); ++i) {
        whole.connect(chain[i - 1], 0, chain[i], 0);
    }
}

//! Gives two tones, but only as far as it is allowed, so that each change lands on a known item.
class metered_source : public gr::sync_block
{
public:
    metered_source()
        : gr::sync_block("metered", gr::io_signature::make(0, 0, 0),
                         gr::io_signature::make(1, 1, item))
    {
        message_port_register_out(pmt::mp("tune"));
    }

    int work(int noutput_items, gr_vector_const_void_star& /*input_items*/,
             gr_vector_void_star& output_items) override
    {
        while (d_given == allowed) {
            boost::this_thread::interruption_point();
            std::this_thread::sleep_for(1ms);
        }
        const int items = std::min(noutput_items, allowed - d_given);
        for (int i = 0; i < items; ++i, ++d_given) {
            static_cast<gr_complex*>(output_items[0])[i] =
                gr_complex(std::polar(1.0, 0.6283 * d_given) + std::polar(0.3, 0.9 * d_given));
            if (d_given % 1000 == 400) {
                add_item_tag(0, nitems_written(0) + i, pmt::mp("mark"), pmt::from_long(d_given));
            }
        }
        return items;
    }

    std::atomic<int> allowed{ 0 };

private:
    int d_given = 0;
};

class receiver : public gr::hier_block2
{
public:
    receiver()
        : gr::hier_block2("receiver", gr::io_signature::make(1, 1, item),
                          gr::io_signature::make(1, 1, item))
    {
        join(*this, { self(), tuner, gain, squelch, loop, self() });
    }

    gr::filter::freq_xlating_fir_filter_ccf::sptr tuner =
        gr::filter::freq_xlating_fir_filter_ccf::make(4, taps, 100, 1000);
    gr::blocks::multiply_const_cc::sptr gain = gr::blocks::multiply_const_cc::make(2);
    gr::analog::pwr_squelch_cc::sptr squelch = gr::analog::pwr_squelch_cc::make(-30, 0.5);
    gr::digital::costas_loop_cc::sptr loop = gr::digital::costas_loop_cc::make(0.002F, 2);
};

void print_results(const gr::blocks::vector_sink_c& sink)
{
    for (const gr_complex each : sink.data()) {
        std::cout << "sample " << each.real() << ' ' << each.imag() << '\n';
    }
    for (const gr::tag_t& each : sink.tags()) {
        std::cout << "tag " << each.offset << ' ' << each.key << ' ' << each.value << '\n';
    }
}

//! Changes a running receiver in each way that a program can.
void steer()
{
    const auto graph = gr::make_top_block("steered");
    const auto source = gnuradio::make_block_sptr<metered_source>();
    const auto inner = gnuradio::make_block_sptr<receiver>();
    const auto sink = gr::blocks::vector_sink_c::make();
    join(*graph, { source, inner, sink });
    graph->msg_connect(source, "tune", inner->tuner, "freq");
    const auto feed = [&] {
        source->allowed += 2048;
        await([&] { return sink->data().size() == size_t(source->allowed / 4); });
        std::cout << "values " << inner->gain->k().real() << ' ' << inner->tuner->center_freq()
                  << ' ' << inner->tuner->taps()[0] << ' ' << inner->squelch->unmuted() << ' '
                  << inner->loop->get_frequency() << ' ' << inner->loop->get_phase() << '\n';
    };

    inner->gain->set_k(3);
    inner->gain->declare_sample_delay(7);
    inner->loop->set_frequency(0.001F);
    graph->start();
    feed();
    await([&] { return inner->tuner->nitems_read(0) == 2048; });

    const gr::basic_block_sptr any = inner->gain;
    std::dynamic_pointer_cast<gr::blocks::multiply_const_cc>(any)->set_k({ 1, 1 });
    gr::blocks::control_loop& base = *inner->loop;
    base.set_loop_bandwidth(0.001F);
    base.set_phase(1);
    feed();

    inner->tuner->set_taps({ 0.3F, 0.2F, 0.1F, 0.2F, 0.3F });
    source->message_port_pub(pmt::mp("tune"), pmt::cons(pmt::mp("freq"), pmt::from_double(101)));
    await([&] { return inner->tuner->center_freq() == 101; });
    feed();
    inner->tuner->_post(pmt::mp("freq"), pmt::cons(pmt::mp("freq"), pmt::from_double(99)));
    await([&] { return inner->tuner->center_freq() == 99; });
    feed();

    inner->squelch->set_threshold(40);
    inner->gain->set_tag_propagation_policy(gr::block::TPP_DONT);
    feed();
    graph->stop();
    graph->wait();
    print_results(*sink);
    std::cout << "type " << typeid(*any.get()).name() << '\n';
}

//! Puts other blocks into a running flowgraph, and into one that has stopped.
void rewire()
{
    const auto graph = gr::make_top_block("rewired");
    const auto source = gnuradio::make_block_sptr<metered_source>();
    const auto first = gr::blocks::multiply_const_cc::make(2);
    auto second = gr::blocks::multiply_const_cc::make(3);
    const auto sink = gr::blocks::vector_sink_c::make();
    const auto feed = [&] {
        source->allowed += 256;
        await([&] { return sink->data().size() == size_t(source->allowed); });
    };
    const auto replace = [&](float k) {
        graph->disconnect(first, 0, second, 0);
        graph->disconnect(second, 0, sink, 0);
        std::weak_ptr<gr::block> old =
            std::exchange(second, gr::blocks::multiply_const_cc::make(k));
        join(*graph, { first, second, sink });
        return old;
    };
    join(*graph, { source, first, second, sink });
    graph->start();
    feed();
    graph->lock();
    std::weak_ptr<gr::block> old = replace(5);
    graph->unlock();
    std::cout << "values " << old.expired() << '\n';
    feed();
    graph->stop();
    graph->wait();
    std::cout << "values " << replace(7).expired() << '\n';
    graph->start();
    feed();

    second->set_history(2); // No twin can follow this.
    graph->lock();
    graph->unlock();
    graph->stop();
    graph->wait();
    print_results(*sink);
}

//! Filters the file `from` into the file `to`.
void convert(const std::string& from, const std::string& to)
{
    const auto graph = gr::make_top_block("converter");
    const auto source = gr::blocks::file_source::make(item, from.c_str());
    const auto inner = gnuradio::make_block_sptr<receiver>();
    source->seek(8, SEEK_CUR);
    source->seek(8, SEEK_CUR);
    join(*graph, { source, gr::blocks::multiply_const_cc::make(2), inner,
                   gr::blocks::file_sink::make(item, to.c_str()) });
    graph->run();
}

//! As a program's main object may be, it is static, and still runs when the program ends.
void start_endless()
{
    static gr::top_block_sptr graph;
    graph = gr::make_top_block("endless");
    const auto sink = gr::blocks::null_sink::make(item);
    join(*graph, { gr::blocks::null_source::make(item), gr::blocks::multiply_const_cc::make(2),
                   gr::blocks::multiply_const_cc::make(3), sink });
    graph->start();
    await([&] { return sink->nitems_read(0) > 0; });
}

//! Shows what it was given, and what a program that it starts is given.
int show_process(const words& given)
{
    start_endless();
    for (const std::string& each : given) {
        std::cout << "argument " << each << '\n';
    }
    std::cout << std::flush;
    // PoCL sets that variable in any process that loads it.
    const int status = std::system("env | grep -v ^HWLOC_ | sort; ls /proc/self/fd; "
                                   "grep SigIgn /proc/self/status");
    return status == 0 ? 7 : 1;
}

void await_signal(bool handles)
{
    if (handles) {
        for (const int number : { SIGTERM, SIGUSR1 }) {
            std::signal(number, [](int /*number*/) { _exit(9); });
        }
    }
    start_endless();
    std::cout << "running" << std::endl;
    while (true) {
        pause();
    }
}

void miswire()
{
    const auto graph = gr::make_top_block("miswired");
    join(*graph, { gr::blocks::null_source::make(item), gr::blocks::multiply_const_cc::make(2) });
    graph->start();
}

} // namespace

int main(int argc, char** argv)
{
    try {
        const words given(argv, argv + argc);
        const std::string& scene = given.at(1);
        if (scene == "steer") {
            steer();
        } else if (scene == "rewire") {
            rewire();
        } else if (scene == "convert") {
            convert(given.at(2), given.at(3));
        } else if (scene == "process") {
            return show_process(given);
        } else if (scene == "miswire") {
            miswire();
        } else {
            await_signal(scene == "handle");
        }
    } catch (const std::exception& error) {
        std::cout << "error " << error.what() << '\n';
        return 3;
    }
}
