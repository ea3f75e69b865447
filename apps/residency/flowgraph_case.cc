// SPDX-License-Identifier: GPL-3.0-or-later
#include "cases.h"

#include "opencl/kernel.h"
#include "opencl/selector.h"

#include <gnuradio/analog/sig_source.h>
#include <gnuradio/blocks/head.h>
#include <gnuradio/cldsp/multiply.h>
#include <gnuradio/cldsp/shared_context.h>
#include <gnuradio/io_signature.h>
#include <gnuradio/top_block.h>

#include <algorithm>
#include <condition_variable>
#include <iostream>
#include <optional>

// A complex sine and a complex cosine, both fanned out to four multiplies.

namespace gr::cldsp::residency {

namespace {

constexpr int branches = 4;
constexpr int page_items = 4096 / sizeof(gr_complex);
constexpr int most_items = branches * 2 * page_items;

io_signature::sptr ports(int count) { return io_signature::make(count, count, sizeof(gr_complex)); }

/// Holds its callers until there has been a call from every branch.
class rendezvous
{
public:
    void arrive_and_wait()
    {
        std::unique_lock lock(d_mutex);
        d_missing = std::max(d_missing - 1, 0);
        d_changed.notify_all();
        d_changed.wait(lock, [this] { return d_missing == 0; });
    }

private:
    std::mutex d_mutex;
    std::condition_variable d_changed;
    int d_missing = branches;
};

/// Multiplies the unsafe way: non-blocking writes from the input rings, a blocking read into the
/// output ring.
class ring_pointer_multiply : public sync_block
{
public:
    ring_pointer_multiply(const std::string& device, rendezvous* all_written)
        : sync_block("ring_pointer_multiply", ports(2), ports(1)),
          d_queue(std::make_shared<opencl::context>(opencl::select_device(device))),
          d_all_written(all_written)
    {
        // Whole pages: any two calls that start together then collide in Intel's driver.
        set_output_multiple(page_items);
    }

    int work(int items, gr_vector_const_void_star& in, gr_vector_void_star& out) override
    {
        const size_t bytes = items * sizeof(gr_complex);
        try {
            d_queue.write(d_a, 0, in[0], bytes);
            d_queue.write(d_b, 0, in[1], bytes);
            if (d_all_written != nullptr) {
                d_all_written->arrive_and_wait();
            }
            d_kernel.launch(items, { { d_a, bytes }, { d_b, bytes }, opencl::to_uint(items) });
            d_queue.check(
                d_queue.handle().enqueueReadBuffer(d_a.handle(), CL_TRUE, 0, bytes, out[0]),
                "clEnqueueReadBuffer");
        } catch (const std::exception& error) {
            std::cerr << error.what() << "\n";
            std::_Exit(2); // The other branches may be waiting for this one
        }
        return items;
    }

private:
    static constexpr const char* source = R"(
        kernel void multiply(global float2* a, global const float2* b, uint count)
        {
            const uint i = get_global_id(0);
            if (i < count)
                a[i] = a[i].x * b[i] + a[i].y * (float2)(-b[i].y, b[i].x);
        })";

    opencl::queue d_queue;
    opencl::buffer d_a{ d_queue, most_items * sizeof(gr_complex) };
    opencl::buffer d_b{ d_queue, most_items * sizeof(gr_complex) };
    opencl::kernel d_kernel{ d_queue, source, {}, "multiply" };
    rendezvous* d_all_written;
};

/// Counts the items for which input 2 is the product of inputs 0 and 1.
class product_checker : public sync_block
{
public:
    product_checker() : sync_block("product_checker", ports(3), ports(0)) {}

    size_t count() const { return d_count; }
    size_t right() const { return d_right; }

    int work(int items, gr_vector_const_void_star& in, gr_vector_void_star& /*out*/) override
    {
        for (int i = 0; i < items; i++) {
            const auto item = [&](int port) { return static_cast<const gr_complex*>(in[port])[i]; };
            d_right += std::norm(item(0) * item(1) - item(2)) < 2e-5F * 2e-5F ? 1 : 0;
        }
        d_count += items;
        return items;
    }

private:
    size_t d_count = 0;
    size_t d_right = 0;
};

//! None does over a stand-in for the GPU.
bool kernels_run(const std::string& device)
{
    const opencl::queue queue(std::make_shared<opencl::context>(opencl::select_device(device)));
    const opencl::buffer mark(queue, std::vector<cl_uint>{ 1 });
    opencl::kernel(queue, "kernel void change(global uint* mark) { *mark = 2; }", {}, "change")
        .launch_groups(1, 1, 1, { { mark, mark.size() } });
    cl_uint found = 0;
    mark.load(&found, sizeof(found));
    return found != 1;
}

class fan_out
{
public:
    fan_out(bool ring_pointers, size_t rounds, const std::string& device, bool lockstep)
        : d_items(rounds * 2 * page_items), d_device(device)
    {
        const block_sptr sine = tone(analog::GR_SIN_WAVE, 1009);
        const block_sptr cosine = tone(analog::GR_COS_WAVE, 7919);
        for (int branch = 1; branch <= branches; branch++) {
            block_sptr multiply;
            if (ring_pointers) {
                multiply = gnuradio::make_block_sptr<ring_pointer_multiply>(
                    device, lockstep ? &d_all_written : nullptr);
            } else {
                multiply = cldsp::multiply_cc::make(1, device);
            }
            multiply->set_max_noutput_items(most_items / branches * branch);
            d_checkers.push_back(gnuradio::make_block_sptr<product_checker>());
            for (const block_sptr& reader : { multiply, block_sptr(d_checkers.back()) }) {
                d_graph->connect(sine, 0, reader, 0);
                d_graph->connect(cosine, 0, reader, 1);
            }
            d_graph->connect(multiply, 0, d_checkers.back(), 2);
        }
        d_graph->start();
    }

    //! Ends the process if a branch is wrong. Returns whether values could be judged.
    bool finish() const
    {
        d_graph->wait();
        bool judged = true;
        for (const auto& checker : d_checkers) {
            judged = judged && (checker->right() == d_items || kernels_run(d_device));
            if (const size_t good = judged ? checker->right() : checker->count(); good != d_items) {
                std::cerr << "a branch gave " << good << (judged ? " right" : "") << " items of "
                          << d_items << "\n";
                std::_Exit(1);
            }
        }
        return judged;
    }

private:
    block_sptr tone(analog::gr_waveform_t shape, double frequency) const
    {
        block_sptr head = blocks::head::make(sizeof(gr_complex), d_items);
        d_graph->connect(analog::sig_source_c::make(1e6, shape, frequency, 1), 0, head, 0);
        return head;
    }

    size_t d_items;
    std::string d_device;
    rendezvous d_all_written;
    top_block_sptr d_graph = make_top_block("residency");
    std::vector<std::shared_ptr<product_checker>> d_checkers;
};

} // namespace

} // namespace gr::cldsp::residency

void run_flowgraph_case(const std::string& name, size_t rounds, const std::string& device,
                        bool lockstep)
{
    using namespace gr::cldsp::residency;

    const bool churn = name == "flowgraph-churn";
    std::optional<gr::cldsp::shared_context> scope;
    if (churn || name == "flowgraph-shared") {
        scope.emplace(device);
    }
    const fan_out lasting(name == "flowgraph-ring", rounds, device, lockstep);
    for (size_t round = 0; churn && round < rounds; round += 100) {
        fan_out(false, 1, device, false).finish();
    }
    if (!lasting.finish()) {
        std::cout << only_counted << "\n";
    }
}
