// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "placing/candidate.h"

// What the stand-ins of lib/preload have seen of the blocks that C++ makes. Each note lasts as long
// as its block does.

namespace gr::cldsp {

//! The path of the library of stand-ins, which lies beside this one.
CLDSP_API std::string stand_ins_library();

//! Blocks are noted only while there is a scope.
CLDSP_API void set_compiled_scope(std::shared_ptr<const acceleration_scope> scope);
CLDSP_API std::shared_ptr<const acceleration_scope> compiled_scope();

//! Call it before any other thread can know of the block.
CLDSP_API void note_made(const gr::block_sptr& stock, twin_recipe recipe);

//! The hierarchical block `whole` has connected `member`.
CLDSP_API void note_member(const gr::hier_block2& whole, gr::basic_block& member);

//! The candidate that a call on the complete object at that address concerns, if any. Some stock
//! blocks call their own methods for each sample, so it is quick for a block that stays stock.
CLDSP_API std::shared_ptr<candidate> candidate_called(const void* object);

//! From now on the block with that unique_id() gets no twin through its stand-in.
CLDSP_API void leave_stock(long id, const std::string& reason);

std::vector<std::shared_ptr<candidate>> all_candidates();

//! A hierarchical block's unique_id() and name.
using enclosing_block = std::pair<long, std::string>;

//! Those around the block with that unique_id(), from the inside out.
CLDSP_API std::vector<enclosing_block> blocks_around(long id);

//! All that `keep` may call it: its class, its name in the report, and the blocks around it.
std::vector<std::string> names_of_compiled(long id);

//! `names` are further ones that `keep` may call the block.
CLDSP_API block_notes describe_compiled(long id, std::vector<std::string> names,
                                        const gr::top_block_sptr& flowgraph);

//! While one lives, what its thread sets on a stock block's scheduling is GNU Radio's doing or
//! ours, and not the program's. Flowgraphs that the thread starts are not placed.
class CLDSP_API scheduling_scope
{
public:
    scheduling_scope();
    scheduling_scope(const scheduling_scope&) = delete;
    scheduling_scope& operator=(const scheduling_scope&) = delete;
    ~scheduling_scope();

    static bool is_open();
};

} // namespace gr::cldsp
