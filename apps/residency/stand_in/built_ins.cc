// SPDX-License-Identifier: GPL-3.0-or-later
#include "built_ins.h"

#include <link.h>

#include <string_view>

namespace gr::cldsp::stand_in {

namespace {

using namespace std::string_view_literals;

struct kind {
    std::string_view name;
    bool fills;
    uint64_t item_bytes;
};

constexpr std::array<kind, 7> kinds{ {
    { "CopyBufferToBufferLeftLeftover\0"sv, false, 1 },
    { "CopyBufferToBufferMiddle\0"sv, false, 16 },
    { "CopyBufferToBufferMiddleMisaligned\0"sv, false, 16 },
    { "CopyBufferToBufferRightLeftover\0"sv, false, 1 },
    { "FillBufferLeftLeftover\0"sv, true, 1 },
    { "FillBufferMiddle\0"sv, true, 4 },
    { "FillBufferRightLeftover\0"sv, true, 1 },
} };

//! In a compiled program, these sizes come before a kernel's name. The parts follow it.
struct sizes {
    uint32_t name;
    uint32_t patch_list; //!< The last part
    uint32_t code;
    std::array<uint32_t, 3> heaps;
    uint32_t unpadded_code;
};

//! One of the kernels as compiled for some GPU, and where its first four arguments go.
struct binary {
    struct place {
        uint32_t offset = 0;
        uint32_t bytes = 0;
    };

    const kind* what = nullptr;
    std::string_view code;
    std::array<place, 4> arguments;
};

std::array<binary, 1024> binaries;
size_t binaries_found = 0;

void read_patch_list(std::string_view list, binary& kernel)
{
    constexpr uint32_t pointer_token = 30;
    constexpr uint32_t value_token = 17;
    constexpr uint32_t from_an_argument = 1;
    for (std::array<uint32_t, 6> token{}; list.size() >= sizeof(token);
         list.remove_prefix(std::clamp<size_t>(token[1], 1, list.size()))) {
        std::memcpy(token.data(), list.data(), sizeof(token));
        const bool is_value = token[0] == value_token && token[2] == from_an_argument;
        const uint32_t argument = token[is_value ? 3 : 2];
        if ((is_value || token[0] == pointer_token) && argument < kernel.arguments.size()) {
            kernel.arguments[argument] = { token[4], token[5] };
        }
    }
}

void find_binaries(std::string_view image, const kind& what)
{
    for (size_t name = sizeof(sizes);
         (name = image.find(what.name, name)) != std::string_view::npos; ++name) {
        sizes size{};
        std::memcpy(&size, &image[name - sizeof(size)], sizeof(size));
        const size_t code = name + size.name;
        const size_t list = code + size.code + size.heaps[0] + size.heaps[1] + size.heaps[2];
        const bool is_binary = size.name - what.name.size() < 8 && size.unpadded_code > 0 &&
                               size.unpadded_code <= size.code && list < image.size();
        if (is_binary && binaries_found < binaries.size()) {
            binary& kernel = binaries[binaries_found++];
            kernel = { &what, image.substr(code, size.unpadded_code), {} };
            read_patch_list(image.substr(list, size.patch_list), kernel);
        }
    }
}

int search_library(dl_phdr_info* library, size_t /*size*/, void* /*data*/)
{
    if (std::strstr(library->dlpi_name, "libigdrcl") == nullptr) {
        return 0;
    }
    for (int i = 0; i < library->dlpi_phnum; ++i) {
        if (const auto& part = library->dlpi_phdr[i]; part.p_type == PT_LOAD) {
            // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives numbers
            const auto* const first = reinterpret_cast<char*>(library->dlpi_addr + part.p_vaddr);
            for (const kind& each : kinds) {
                find_binaries({ first, part.p_filesz }, each);
            }
        }
    }
    return 1;
}

void fill(const address_space& memory, uint64_t pattern, uint64_t pattern_bytes, uint64_t to,
          uint64_t bytes)
{
    uint64_t done = std::min(pattern_bytes, bytes);
    memory.copy(pattern, to, done);
    for (; done > 0 && done < bytes; done *= 2) {
        memory.copy(to, to + done, std::min(done, bytes - done));
    }
}

} // namespace

void imitate_built_in(const address_space& memory, uint64_t code, uint64_t arguments,
                      uint64_t items)
{
    if (binaries_found == 0) {
        dl_iterate_phdr(search_library, nullptr);
    }
    const region loaded = memory.at(code);
    const std::string_view text(loaded.host, loaded.bytes);
    const binary* const begin = binaries.data();
    const binary* const end = begin + binaries_found;
    const binary* const kernel = std::find_if(begin, end, [&](const binary& each) {
        return text.substr(0, each.code.size()) == each.code;
    });
    if (kernel == end) {
        return;
    }
    const auto argument = [&](size_t index) {
        const auto [offset, bytes] = kernel->arguments[index];
        return memory.read(arguments + offset, std::min<size_t>(bytes, sizeof(uint64_t)));
    };
    const uint64_t item_bytes = kernel->what->item_bytes;
    if (kernel->what->fills) { // (target, offset, pattern, the pattern's items)
        fill(memory, argument(2), argument(3) * item_bytes, argument(0) + argument(1),
             items * item_bytes);
    } else { // (source, target, source's offset, target's offset)
        memory.copy(argument(0) + argument(2), argument(1) + argument(3), items * item_bytes);
    }
}

} // namespace gr::cldsp::stand_in
