// SPDX-License-Identifier: GPL-3.0-or-later
// Stand-ins for GNU Radio's register of block names, which keeps them in a linked list. With that
// list, a flowgraph of 5000 blocks and their twins takes a minute to make and to end.
#include "preload/interposing.h"

#include <gnuradio/basic_block.h>
#include <gnuradio/block_registry.h>

#include <mutex>
#include <set>
#include <unordered_map>
#include <unordered_set>

namespace gr {

namespace {

//! The numbers that tell blocks of one name apart. A new block gets the lowest that is free.
class numbering
{
public:
    long take() { return d_free.empty() ? d_next++ : d_free.extract(d_free.begin()).value(); }
    void give_back(long number) { d_free.insert(number); }

private:
    long d_next = 0;
    std::set<long> d_free;
};

struct block_names {
    std::mutex mutex;
    std::unordered_set<const basic_block*> blocks;
    std::unordered_map<std::string, numbering> numbers;
    std::unordered_map<std::string, basic_block*> by_symbol;

    void add(basic_block* block, std::string symbol)
    {
        if (!by_symbol.emplace(std::move(symbol), block).second) {
            throw std::runtime_error("symbol already exists, can not re-use!"); // As stock's
        }
    }
};

block_names& all_names()
{
    static auto& only = *new block_names; // Blocks may outlive static objects.
    return only;
}

} // namespace

using cldsp::preload::stocks;

// The signatures are GNU Radio's.
// NOLINTBEGIN(readability-convert-member-functions-to-static,performance-unnecessary-value-param)

long block_registry::block_register(basic_block* block)
{
    const std::lock_guard lock(all_names().mutex);
    all_names().blocks.insert(block);
    return all_names().numbers[block->name()].take();
}

std::string block_registry::register_symbolic_name(basic_block* block)
{
    std::string symbol = block->name() + std::to_string(block->symbolic_id());
    register_symbolic_name(block, symbol);
    return symbol;
}

void block_registry::register_symbolic_name(basic_block* block, std::string name)
{
    const std::lock_guard lock(all_names().mutex);
    all_names().add(block, std::move(name));
}

void block_registry::update_symbolic_name(basic_block* block, std::string name)
{
    const std::lock_guard lock(all_names().mutex);
    all_names().add(block, std::move(name));
    if (block->alias_set()) {
        all_names().by_symbol.erase(block->alias());
    }
}

// The real register has the blocks of a GNU Radio that was loaded first, or binds its own symbols.

void block_registry::block_unregister(basic_block* block)
{
    block_names& names = all_names();
    const std::lock_guard lock(names.mutex);
    if (block->alias_set()) {
        names.by_symbol.erase(block->alias());
    }
    if (names.blocks.erase(block) == 0) {
        return stocks<&block_registry::block_unregister>()(this, block);
    }
    names.numbers[block->name()].give_back(block->symbolic_id());
    names.by_symbol.erase(block->symbol_name());
}

basic_block_sptr block_registry::block_lookup(pmt::pmt_t symbol)
{
    if (pmt::is_symbol(symbol)) {
        const std::lock_guard lock(all_names().mutex);
        const auto found = all_names().by_symbol.find(pmt::symbol_to_string(symbol));
        if (found != all_names().by_symbol.end()) {
            return found->second->shared_from_this();
        }
    }
    return stocks<&block_registry::block_lookup>()(this, symbol);
}

// NOLINTEND(readability-convert-member-functions-to-static,performance-unnecessary-value-param)

} // namespace gr
