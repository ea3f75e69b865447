// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "placing/front_end.h"
#include "placing/setter_log.h"

#include <gnuradio/top_block.h>

#include <any>

namespace gr::cldsp {

//! What accelerate() asks for the blocks that are made while it is in force.
struct acceleration_scope {
    std::shared_ptr<twin_device> device;
    std::vector<std::string> keep;
    bool require_device = false;
};

//! The items that a block gives before it ends or repeats.
struct stream_length {
    double items = INFINITY;
    bool repeats = false;
};

//! One call of a stock block's method, in the form in which its twin can be given it.
struct method_call {
    std::string name;
    bool is_setter = false;

    //! It returns the twin's answer as stock's type, or nothing. It is null if the twin has no such
    //! method.
    std::function<std::any(gr::block& twin)> on_twin;

    //! What it does to the length of the block's stream, if anything.
    std::function<void(const gr::block& stock, stream_length&)> on_length;
};

//! How one block that C++ has made gets its twin.
struct twin_recipe {
    std::string kind;
    twin_cost cost;
    std::string remark;
    std::function<gr::block_sptr()> make; //!< Null if the block has no twin

    //! Gives `taps` and `taps_print`, as a twin_offer has them.
    std::function<std::pair<double, double>(gr::block& stock)> taps;
    stream_length length;
};

/*!
 * A stock block that C++ has made: how it was made, and what has been set on it since. Each change
 * goes to the stock block first, so that block can always take the work back.
 */
class CLDSP_API candidate : public std::enable_shared_from_this<candidate>
{
public:
    candidate(const gr::block_sptr& stock, twin_recipe recipe,
              std::shared_ptr<const acceleration_scope> scope);

    //! Whether this thread is within call(), which then stands for any call that the block makes.
    bool is_in_call() const;

    //! Returns the twin's answer if there is one, and otherwise that of `on_stock`.
    std::any call(const method_call& made, const std::function<std::any()>& on_stock);

    //! Adds the offer and the length. `names` are what `keep` may call the block.
    //! `flowgraph` is locked and unlocked if the block needs that to take the work back.
    void describe(block_notes& notes, const std::vector<std::string>& names,
                  const std::weak_ptr<gr::top_block>& flowgraph);

    const std::string& kind() const { return d_recipe.kind; }
    twin_device& device() const { return *d_scope->device; }
    substitution& stock() const { return *d_stock; }

private:
    std::any ask(const method_call& getter);
    std::string pass_on(const method_call& setter, std::any& answer);
    std::variant<std::string, std::vector<gr::block_sptr>> make_twin();

    gr::block& d_block; //!< It owns this.
    const std::shared_ptr<substitution> d_stock;
    const twin_recipe d_recipe;
    const std::shared_ptr<const acceleration_scope> d_scope;

    std::mutex d_mutex; //!< Guards the rest
    std::weak_ptr<gr::block> d_twin;
    std::weak_ptr<gr::top_block> d_flowgraph;
    setter_log<method_call> d_changes;
    stream_length d_length;
};

//! Whether `keep` has one of the names. It may leave out a class's module and its types' letters.
CLDSP_API bool is_kept(const std::vector<std::string>& names, const std::vector<std::string>& keep);

} // namespace gr::cldsp
