// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/block.h>
#include <gnuradio/flowgraph.h>

#include <mutex>
#include <optional>

namespace gr::cldsp {

//! How the objection of a twin begins whose device has failed.
constexpr const char* device_failed = "the device failed: ";

//! The name of the flowgraph in which stock blocks take over from their twins.
constexpr const char* takeover_flowgraph = "cldsp takeover";

/*!
 * A program's stock block, and the twin that may run in its place. The program keeps the stock
 * block, and that keeps all settings, so it can take the work back at any time.
 *
 * The stock block may be hierarchical, and then has several plain *members*. The twin may be a
 * chain of our blocks. It does not keep the stock block alive.
 */
class CLDSP_API substitution : public std::enable_shared_from_this<substitution>
{
public:
    //! A hierarchical block must not have been connected to others yet. With `required`, a device
    //! that fails ends the stream, as it does for our blocks by name.
    substitution(const gr::basic_block_sptr& stock, bool required);

    bool required() const { return d_required; }

    // The stock block as plain blocks.

    std::vector<gr::block_sptr> members() const;
    gr::edge_vector_t inner_edges() const;
    gr::endpoint_vector_t readers_of_input(int port) const;
    gr::endpoint writer_of_output(int port) const;

    //! The port of the whole that a member's port is, if any.
    std::optional<int> input_at(const gr::endpoint& reader) const;
    std::optional<int> output_at(const gr::endpoint& writer) const;

    // For any thread.

    //! Whether setters and getters are to reach the twin.
    bool uses_twin() const;

    //! Whether the stock block does the work from now on.
    bool stays_stock() const;

    //! Why the twin has given way, or "".
    std::string objection() const;

    //! Hands the work to the stock block for good. Returns false if a running region cannot do
    //! that by itself, and so needs a lock() and an unlock().
    bool give_way(const std::string& reason);

    //! Has the stock block obey the messages that the twin has, so that a setter comes after them.
    void catch_up();

    // For placing.

    std::vector<gr::block_sptr> twin() const;

    //! Whether it has been on either side in a flowgraph that ran.
    bool has_run() const;

    //! Setters reach a twin from the moment at which it is being made.
    void expect_twin();
    void adopt(std::vector<gr::block_sptr> chain);

    //! Waits until the twin has stopped.
    void wait_for_twin() const;

    //! The flowgraph is about to run, with the twin if `on_device`. With `for_good`, the stock
    //! block will have state that a twin would lack.
    void settle(bool on_device, bool for_good);

    //! Gives up the twin, as the process ends. The stock block is left as it is.
    std::vector<gr::block_sptr> abandon_twin();

    // For the twin's threads.

    //! Lets the stock block's counts follow the twin's, once that has its rings.
    void show_counts() const;

    //! Passes on what has been posted to the stock block.
    void collect_messages();

    //! Notes a message for the stock block. Returns whether the twin is still the one to obey it.
    bool note_message(const pmt::pmt_t& port, const pmt::pmt_t& message);

private:
    struct member_port {
        std::weak_ptr<gr::basic_block> block;
        int port;

        gr::endpoint locked() const { return { block.lock(), port }; }
    };

    struct message {
        pmt::pmt_t port;
        pmt::pmt_t subject; //!< A later message on the same subject makes this one needless.
        pmt::pmt_t content;
    };

    void look_inside(const gr::basic_block_sptr& whole);
    void pass_messages_back();

    const bool d_required;
    bool d_is_plain = true;
    std::vector<std::weak_ptr<gr::block>> d_members;
    std::vector<std::pair<member_port, member_port>> d_inner_edges;
    std::vector<std::vector<member_port>> d_inputs;
    std::vector<member_port> d_outputs;
    std::vector<pmt::pmt_t> d_message_ports;

    mutable std::mutex d_mutex; //!< Guards the rest
    std::vector<gr::block_sptr> d_twin;
    std::vector<message> d_messages;
    std::string d_objection;
    bool d_uses_twin = false;
    bool d_stays_stock = false;
    bool d_has_run = false;
};

//! A block's ports for incoming messages, but for the one that GNU Radio gives every block.
std::vector<pmt::pmt_t> message_inputs(gr::basic_block& block);

} // namespace gr::cldsp
