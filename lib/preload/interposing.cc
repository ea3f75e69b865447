// SPDX-License-Identifier: GPL-3.0-or-later
#include "preload/interposing.h"

#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <filesystem>
#include <mutex>
#include <set>
#include <stdexcept>
#include <vector>

namespace gr::cldsp::preload {

namespace {

//! In the order in which they were loaded.
std::vector<dl_phdr_info> loaded_objects()
{
    std::vector<dl_phdr_info> found;
    dl_iterate_phdr(
        [](dl_phdr_info* each, size_t /*size*/, void* list) {
            static_cast<std::vector<dl_phdr_info>*>(list)->push_back(*each);
            return 0;
        },
        &found);
    return found;
}

//! Whether the dynamic linker has made the page read-only. It rounds the range's ends down.
bool is_protected(uintptr_t page, uintptr_t page_size)
{
    for (const dl_phdr_info& object : loaded_objects()) {
        for (size_t i = 0; i < object.dlpi_phnum; ++i) {
            const auto& part = object.dlpi_phdr[i];
            const uintptr_t first = object.dlpi_addr + part.p_vaddr;
            if (part.p_type == PT_GNU_RELRO && first < page + page_size &&
                page + page_size <= first + part.p_memsz) {
                return true;
            }
        }
    }
    return false;
}

} // namespace

void* hidden_by_name(const char* symbol)
{
    void* const found = dlsym(RTLD_NEXT, symbol);
    if (found == nullptr) {
        throw std::runtime_error(std::string("cldsp: GNU Radio does not define ") + symbol);
    }
    return found;
}

void* hidden_by(const void* stand_in)
{
    Dl_info ours{};
    dladdr(stand_in, &ours);
    return hidden_by_name(ours.dli_sname != nullptr ? ours.dli_sname : "a stand-in's original");
}

bool redirect(void** slot, void* hook, void** original)
{
    static auto& mutex = *new std::mutex; // Blocks may be made after static objects have gone.
    static auto& redirected = *new std::set<void**>;
    const std::lock_guard lock(mutex);
    if (redirected.count(slot) > 0) {
        return true;
    }
    const auto page_size = uintptr_t(sysconf(_SC_PAGESIZE));
    char* const page = reinterpret_cast<char*>(slot) - uintptr_t(slot) % page_size;
    const bool unprotect = is_protected(uintptr_t(page), page_size);
    if (*original != nullptr ||
        (unprotect && mprotect(page, page_size, PROT_READ | PROT_WRITE) != 0)) {
        return false;
    }
    *original = *slot;
    __atomic_store_n(slot, hook, __ATOMIC_RELEASE); // Other threads may be calling through it.
    if (unprotect) {
        mprotect(page, page_size, PROT_READ);
    }
    redirected.insert(slot);
    return true;
}

std::string library_ahead()
{
    Dl_info ours{};
    dladdr(reinterpret_cast<void*>(&library_ahead), &ours);
    for (const dl_phdr_info& object : loaded_objects()) {
        std::string file = std::filesystem::path(object.dlpi_name).filename();
        if (std::strcmp(object.dlpi_name, ours.dli_fname) == 0) {
            break;
        }
        for (const char* const module : { "runtime", CLDSP_STOCK_MODULES }) {
            if (file.rfind(std::string("libgnuradio-") + module + ".", 0) == 0) {
                return file;
            }
        }
    }
    return "";
}

} // namespace gr::cldsp::preload
