// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace gr::cldsp {

//! Where a block's time and bytes have gone since the flowgraph last started.
struct block_stats {
    uint64_t calls = 0;             //!< Launches, with their transfers
    double mean_batch = 0;          //!< Input items per call (a source's output items)
    uint64_t bytes_to_device = 0;   //!< Uploaded. Linked ports add nothing.
    uint64_t bytes_from_device = 0; //!< Downloaded. Linked ports add nothing.
    double transfer_seconds = 0;    //!< The sum of these two is exact; their split is sampled
    double kernel_seconds = 0;
    uint64_t buffer_bytes = 0;        //!< The OpenCL buffers that the block holds
    std::string transfer;             //!< "staged", "mapped", "direct" or "in_place"
    std::vector<bool> linked_inputs;  //!< Which inputs come straight from a block on the device
    std::vector<bool> linked_outputs; //!< Which outputs go straight to such a block

    // How the block's last full-sized launch was merged with other blocks'. Each count includes the
    // block itself.
    unsigned fused = 1;   //!< The blocks in a chain that one kernel served
    unsigned batched = 1; //!< The similar blocks or chains that one launch served
    unsigned shared = 1;  //!< The tuners that one filter bank served
};

} // namespace gr::cldsp
