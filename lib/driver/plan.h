// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "driver/pacer.h"
#include "driver/ports.h"
#include "driver/roll_call.h"
#include "driver/sizes.h"

#include <atomic>
#include <list>
#include <memory>
#include <mutex>

namespace gr::cldsp {

/*!
 * What our blocks in one flowgraph share for one run: the rings, the links and the pacer. The first
 * of them to start makes it for all, and it ends when the last has stopped.
 */
class plan
{
public:
    //! Sees that `member`, and each of our blocks that streams join to it, has been given one.
    static void make_for(driver& member, gr::block& block);

    explicit plan(gr::block& any) : d_found(any) {}
    plan(const plan&) = delete;
    plan& operator=(const plan&) = delete;
    ~plan();

    const wiring& ports_of(size_t node) const { return d_wirings[node]; }

    //! The device memory that is here on a block's behalf.
    size_t bytes_of(size_t node) const { return d_link_bytes[node]; }

    //! Lets the pacer look at the flowgraph, unless it has just done so. For any block's thread.
    void tend();

    pacing_clock::duration gather_time() const { return d_pacer->gather_time(); }
    bool jammed() const { return d_jammed; }

    //! While one lives, the pacer counts a launch as under way.
    class launch_timer
    {
    public:
        explicit launch_timer(plan& owner);
        launch_timer(const launch_timer&) = delete;
        launch_timer& operator=(const launch_timer&) = delete;
        ~launch_timer();

    private:
        plan& d_owner;
    };

private:
    //! Linked blocks, and those that share an upload.
    struct team {
        explicit team(opencl::context& where) : queue(where.shared_from_this(), true) {}

        opencl::queue queue;
        std::mutex uploads;
    };

    void build();
    void allocate(const sizes& chosen);
    void prove_room_for_transfers() const;
    void wire(const sizes& chosen);
    void link_outputs(size_t node, const sizes& chosen);
    void share_upload(size_t edge, const sizes& chosen);
    void choose_granules(const sizes& chosen);
    void form_teams();
    std::vector<input_port*> readers_in(const opencl::context& where, size_t edge);
    void set_windows();

    scan d_found;
    std::vector<std::shared_ptr<paced_ring>> d_rings; //!< For each edge that is paced
    std::vector<wiring> d_wirings;                    //!< These three are for each node.
    std::vector<team*> d_team_of;
    std::vector<size_t> d_link_bytes;
    std::list<team> d_teams;
    std::vector<std::unique_ptr<link>> d_links;

    std::mutex d_pacer_mutex; //!< Guards these three
    std::optional<pacer> d_pacer;
    traffic d_seen;
    roll_call d_roll_call;
    std::atomic<bool> d_jammed{ false };

    std::mutex d_timer_mutex; //!< Guards these three
    int d_launches = 0;
    pacing_clock::time_point d_busy_since;
    pacing_clock::duration d_busy{};
};

} // namespace gr::cldsp
