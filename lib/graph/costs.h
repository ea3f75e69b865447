// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <cstddef>

// The cost model: what a block's work takes as stock, and what it takes on a device.

namespace gr::cldsp {

//! The time that some work takes, and the time of all the host's cores that it uses meanwhile.
struct price {
    double seconds = 0;
    double core_seconds = 0;

    price& operator+=(const price& more)
    {
        seconds += more.seconds;
        core_seconds += more.core_seconds;
        return *this;
    }
    friend price operator+(price a, const price& b) { return a += b; }
    friend price operator*(const price& a, double times)
    {
        return { a.seconds * times, a.core_seconds * times };
    }
};

//! The unit of a loop's work: a sample of a Costas loop has 8 bytes of 8 steps each.
constexpr double costas_steps = 64;

//! The figures that are measured once for each device. The host's defaults are those of the
//! machine on which table/costs.py was measured, and the device's are those of an ideal one.
struct machine_costs {
    double cores = 1;
    double host_slowness = 1;        //!< The factor on the table's times for stock blocks
    double scheduler_byte = 0.15e-9; //!< The seconds for each byte into or out of a stock block

    price round;    //!< One that moves nothing
    price launch;   //!< Of a kernel
    price transfer; //!< Of a few bytes
    price upload_byte;
    price download_byte;
    price memory_byte; //!< One that a kernel reads or writes
    price product;     //!< A real multiplication and addition
    price stage;       //!< One sample's way through one of a transform's log2(N) stages
    price loop_step;   //!< A Costas loop with the device to itself takes `costas_steps` a sample.

    double launch_bytes = 1 << 24; //!< On the widest edge, when nothing sets the pace
    bool kernels_use_host = false; //!< Whether the device is the host's own cores

    // These two are about the same on PoCL and on NVIDIA's driver, and are not measured.
    double start_seconds = 0.35; //!< To open the device and set up a region
    double build_seconds = 0.04; //!< To take one kind of block's kernels from the driver's cache
};

//! How the work of one kind of block grows with its shape. The defaults suit a block in Python.
struct twin_cost {
    enum method_type {
        stream,    //!< Its work follows the bytes that it reads and writes.
        filter,    //!< Direct sums or overlap-save, whichever is cheaper
        sums,      //!< Direct sums
        transform, //!< Of each item
        serial,    //!< One work-item does it all.
        reader,    //!< It uses no device, but fills a device's ring on several threads.
    };

    method_type method = stream;

    // Stock's nanoseconds. Where the method has taps, only its output bytes count.
    double stock_byte = 5;
    double stock_product = 0;
    double stock_stage = 0;
    double stock_group = 0; //!< For each group of inputs that it handles in one step

    // The twin's work. For a serial one, products are loop steps, and only output bytes count.
    double passes = 1;        //!< Over its inputs and outputs
    double byte_products = 4; //!< Its arithmetic for each byte, apart from sums and transforms
    double tap_products = 1;  //!< The factor on the price of its direct sums
    double launches = 1;

    //! Whether a block that has run must stay on its side, since the other would start from rest.
    bool keeps_state = true;

    //! What it can be to the passes that merge work (pipeline/stages.h). A rotator is a step too.
    enum part_type { plain, step, rotator, tuner, scan };
    part_type part = plain;
};

//! What a block does for each input item, or a source for each output item.
struct block_shape {
    double input_bytes = 0;  //!< Over all ports
    double output_bytes = 0; //!< Likewise
    double rate = 1;
    double taps = 1;  //!< Those that one output takes
    double group = 1; //!< Its output multiple

    //! A sum over its taps that is the same for all tuners of one bank
    double taps_print = 0;
};

//! Seconds for each item. A block without a `twin_cost` counts as cheap, since nothing is known.
double stock_seconds(const block_shape& shape, const twin_cost* kind, const machine_costs& on);

//! Of its kernels for each item, without the launches.
price device_price(const block_shape& shape, const twin_cost& kind, const machine_costs& on);

//! Of one of so many loops that run side by side.
price serial_price(const block_shape& shape, const twin_cost& kind, double loops,
                   const machine_costs& on);

//! Of a bank of so many such tuners.
price bank_price(const block_shape& shape, const twin_cost& kind, double tuners,
                 const machine_costs& on);

} // namespace gr::cldsp
