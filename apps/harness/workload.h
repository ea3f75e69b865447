// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/block.h>
#include <gnuradio/top_block.h>

#include <functional>
#include <string>
#include <vector>

namespace gr::cldsp::harness {

//! What a port's items are made of. Complex items count as floats.
enum class element { f32, i32, i16, i8 };

//! A stream's contents, whatever their type.
using bytes = std::vector<uint8_t>;

//! The last two arguments of every block.
struct target {
    std::string device;
    int max_batch = 0;
};

struct endpoint {
    gr::block_sptr block;
    int port = 0;
};

//! Blocks that do a job between them, and how they are connected.
struct circuit {
    std::vector<gr::block_sptr> blocks;
    std::vector<std::pair<endpoint, endpoint>> wires;
    std::vector<std::vector<endpoint>> inputs; //!< Each input may feed several ports
    std::vector<endpoint> outputs;

    //! Connects the blocks in `graph`.
    void wire_into(gr::top_block& graph) const;

    //! Throws if one of our blocks ended its stream with an error.
    void throw_on_failure() const;

    size_t input_item_size(size_t input) const;
    size_t output_item_size(size_t output) const;
};

//! Connects the blocks in a row. The first has at least `inputs` input ports.
circuit chain(const std::vector<gr::block_sptr>& blocks, int inputs = 0);

//! One way in which stock GNU Radio does a job.
using stock_form = std::function<circuit()>;

//! A job that can be checked and timed.
struct workload {
    std::string name;  //!< Short, for filters and JSON
    std::string title; //!< For people
    std::function<circuit(const target&)> ours;
    std::vector<stock_form> stock; //!< The first is the reference; none if stock cannot do the job

    element input = element::f32;
    element output = element::f32;

    //! The bytes on input 0 (on output 0 for a source) that count as one sample in a rate.
    double sample_bytes = sizeof(gr_complex);

    //! Input samples in a check, and the error allowed, as a share of full scale.
    size_t check_samples = 100'000;
    double tolerance = 2e-5;

    //! If set, replaces the comparison with stock: runs the block and returns its error.
    std::function<double(const workload&, const target&)> own_check;
};

} // namespace gr::cldsp::harness
