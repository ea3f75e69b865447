// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "placing/twin_device.h"
#include "runtime/substitution.h"

#include <cmath>
#include <functional>
#include <variant>

namespace gr::cldsp {

//! A twin that could be made for a stock block.
struct twin_offer {
    std::shared_ptr<substitution> stock;
    std::shared_ptr<twin_device> device;
    std::string kind; //!< The stock block's class
    twin_cost cost;
    double taps = 0;       //!< For each output, or 0 if the stock block's history tells
    double taps_print = 0; //!< As block_shape has it
    std::string objection; //!< Why it must stay stock, or ""
    std::string remark;    //!< What a user should know if it moves

    //! Gives the twin with all of the stock block's settings, or the reason why there is none. Any
    //! thread may call it.
    std::function<std::variant<std::string, std::vector<gr::block_sptr>>()> make;
};

//! What is known of a block only where it was made.
struct block_notes {
    std::string name;
    std::string no_twin = "it has no twin"; //!< The reason, if there is no offer
    std::optional<twin_offer> offer;        //!< The same for each member of a hierarchical block
    double length = INFINITY;               //!< The items after which its output ends
    double pace = 0;                        //!< A radio's rate, if it tells
};

//! The part of placing that knows the program's language.
struct front_end {
    //! Is given the unique_id() of every plain block of a flowgraph, and returns notes in that
    //! order.
    std::function<std::vector<block_notes>(const std::vector<long>&)> describe;

    //! Is given a line that says what has moved.
    std::function<void(const std::string&)> announce;
};

} // namespace gr::cldsp
