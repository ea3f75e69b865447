// SPDX-License-Identifier: GPL-3.0-or-later
#include "placing/compiled_blocks.h"

#include "scheduler/splicing.h"

#include <dlfcn.h>

#include <atomic>
#include <filesystem>
#include <shared_mutex>
#include <unordered_map>

namespace gr::cldsp {

namespace {

struct compiled_note {
    const void* object = nullptr;
    std::shared_ptr<candidate> made;
    std::optional<enclosing_block> whole;
};

struct compiled_notes {
    std::shared_mutex mutex;
    std::shared_ptr<const acceleration_scope> scope;
    std::unordered_map<long, compiled_note> by_id;
    std::unordered_map<const void*, std::shared_ptr<candidate>> by_object;
};

compiled_notes& all_notes()
{
    static auto& only = *new compiled_notes; // Blocks may outlive static objects.
    return only;
}

void forget_note(long id)
{
    compiled_notes& all = all_notes();
    compiled_note last; // A twin ends outside the lock.
    const std::unique_lock lock(all.mutex);
    last = std::move(all.by_id[id]);
    all.by_id.erase(id);
    all.by_object.erase(last.object);
}

//! Hold the mutex.
compiled_note& note_of(gr::basic_block& block)
{
    const long id = block.unique_id();
    const auto [found, is_new] = all_notes().by_id.try_emplace(id);
    if (is_new) {
        scheduler::attach(block, std::shared_ptr<void>(nullptr, [id](void*) { forget_note(id); }));
    }
    return found->second;
}

std::shared_ptr<candidate> candidate_numbered(long id)
{
    const std::shared_lock lock(all_notes().mutex);
    const auto found = all_notes().by_id.find(id);
    return found != all_notes().by_id.end() ? found->second.made : nullptr;
}

std::atomic<uint64_t> blocks_noted{ 0 };

thread_local int open_scheduling_scopes = 0;

} // namespace

std::string stand_ins_library()
{
    Dl_info library{};
    dladdr(reinterpret_cast<void*>(&all_notes), &library);
    return std::filesystem::absolute(library.dli_fname).replace_filename(CLDSP_STAND_INS);
}

void set_compiled_scope(std::shared_ptr<const acceleration_scope> scope)
{
    const std::unique_lock lock(all_notes().mutex);
    all_notes().scope.swap(scope);
}

std::shared_ptr<const acceleration_scope> compiled_scope()
{
    const std::shared_lock lock(all_notes().mutex);
    return all_notes().scope;
}

void note_made(const gr::block_sptr& stock, twin_recipe recipe)
{
    std::shared_ptr<const acceleration_scope> scope = compiled_scope();
    if (!scope) {
        return;
    }
    const auto made = std::make_shared<candidate>(stock, std::move(recipe), std::move(scope));
    const std::unique_lock lock(all_notes().mutex);
    compiled_note& note = note_of(*stock);
    note.object = dynamic_cast<const void*>(stock.get());
    note.made = all_notes().by_object[note.object] = made;
    ++blocks_noted;
}

void note_member(const gr::hier_block2& whole, gr::basic_block& member)
{
    const std::unique_lock lock(all_notes().mutex);
    if (all_notes().scope && &member != &whole) {
        note_of(member).whole = { whole.unique_id(), whole.name() };
    }
}

std::shared_ptr<candidate> candidate_called(const void* object)
{
    // The last object that this thread found to be stock for good, unless another has its address
    static thread_local std::pair<const void*, uint64_t> last_stock;
    const std::pair asked(object, blocks_noted.load());
    if (asked == last_stock) {
        return nullptr;
    }
    std::shared_lock lock(all_notes().mutex);
    const auto found = all_notes().by_object.find(object);
    std::shared_ptr<candidate> made =
        found != all_notes().by_object.end() ? found->second : nullptr;
    lock.unlock();
    if (made && made->is_in_call()) {
        return nullptr;
    }
    if (!made || made->stock().stays_stock()) {
        last_stock = asked;
        return nullptr;
    }
    return made;
}

void leave_stock(long id, const std::string& reason)
{
    if (const std::shared_ptr<candidate> made = candidate_numbered(id)) {
        made->stock().give_way(reason);
        made->stock().settle(false, true);
    }
}

std::vector<std::shared_ptr<candidate>> all_candidates()
{
    std::vector<std::shared_ptr<candidate>> found;
    const std::shared_lock lock(all_notes().mutex);
    for (const auto& [object, each] : all_notes().by_object) {
        found.push_back(each);
    }
    return found;
}

std::vector<enclosing_block> blocks_around(long id)
{
    std::vector<enclosing_block> around;
    const std::shared_lock lock(all_notes().mutex);
    const auto& notes = all_notes().by_id;
    // Notes outlast disconnect(), so two blocks can seem to hold each other.
    for (auto inner = notes.find(id);
         inner != notes.end() && inner->second.whole && around.size() < notes.size();
         inner = notes.find(around.back().first)) {
        around.push_back(*inner->second.whole);
    }
    return around;
}

std::vector<std::string> names_of_compiled(long id)
{
    std::vector<std::string> names;
    for (const auto& [whole, name] : blocks_around(id)) {
        names.push_back(name);
    }
    if (const std::shared_ptr<candidate> made = candidate_numbered(id)) {
        names.insert(names.end(), { made->kind(), made->kind() + "(" + std::to_string(id) + ")" });
    }
    return names;
}

block_notes describe_compiled(long id, std::vector<std::string> names,
                              const gr::top_block_sptr& flowgraph)
{
    block_notes notes;
    for (const auto& [whole, name] : blocks_around(id)) {
        notes.name.insert(0, name + "/");
    }
    if (const std::shared_ptr<candidate> made = candidate_numbered(id)) {
        const std::vector<std::string> own = names_of_compiled(id);
        names.insert(names.end(), own.begin(), own.end());
        made->describe(notes, names, flowgraph);
    }
    return notes;
}

scheduling_scope::scheduling_scope() { ++open_scheduling_scopes; }

scheduling_scope::~scheduling_scope() { --open_scheduling_scopes; }

bool scheduling_scope::is_open() { return open_scheduling_scopes > 0; }

} // namespace gr::cldsp
