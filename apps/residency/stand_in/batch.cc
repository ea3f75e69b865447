// SPDX-License-Identifier: GPL-3.0-or-later
#include "batch.h"

#include "built_ins.h"

#include <bitset>

namespace gr::cldsp::stand_in {

namespace {

// The high half of a command's first word, by the names in Intel's manuals. In those that begin
// with MI, the low 7 bits of that half are flags.
enum opcode : uint32_t {
    mi_batch_buffer_end = 0x0500,
    mi_first_with_a_length = 0x0800,
    mi_batch_buffer_start = 0x1880,
    mi_beyond_the_last = 0x2000,
    state_base_address = 0x6101,
    pipeline_select = 0x6904,
    media_interface_descriptor_load = 0x7002,
    gpgpu_walker = 0x7105,
    pipe_control = 0x7a00,
};

constexpr uint64_t word_bytes = 4;
constexpr uint64_t descriptor_bytes = 32;

struct command {
    uint32_t word(uint64_t index) const
    {
        return memory.read(address + word_bytes * index, word_bytes);
    }

    uint64_t pair(uint64_t index) const { return word(index) | uint64_t{ word(index + 1) } << 32; }

    uint32_t code() const
    {
        const uint32_t high = word(0) >> 16;
        return high < mi_beyond_the_last ? high & ~0x7fU : high;
    }

    uint64_t words() const
    {
        const bool single = code() < mi_first_with_a_length || code() == pipeline_select;
        return single ? 1 : (word(0) & 0xff) + 2;
    }

    const address_space& memory;
    uint64_t address;
};

void set_bases(const command& next, heaps& bases)
{
    for (const auto& [index, base] :
         { std::pair{ 6, &bases.dynamic }, { 8, &bases.arguments }, { 10, &bases.code } }) {
        if ((next.word(index) & 1) != 0) {
            *base = next.pair(index) & ~uint64_t{ 0xfff };
        }
    }
}

void write_tag(const command& next)
{
    static uint64_t time = 0;
    if (const uint32_t what = next.word(1) >> 14 & 3; what != 0) {
        next.memory.write(next.pair(2), what == 1 ? next.pair(4) : ++time);
    }
}

void launch(const command& next, const heaps& bases)
{
    const uint64_t descriptor =
        bases.dynamic + bases.descriptors + descriptor_bytes * (next.word(1) & 63);
    const uint64_t code = bases.code + (next.memory.read(descriptor, word_bytes) & ~63U);
    const uint64_t lanes = 8 << (next.word(4) >> 30);
    const uint64_t full_threads = next.word(4) & 63;
    const std::bitset<32> last_thread(next.word(13) & ((uint64_t{ 1 } << lanes) - 1));
    imitate_built_in(next.memory, code, bases.arguments + (next.word(3) & ~63U),
                     next.word(7) * (full_threads * lanes + last_thread.count()));
}

} // namespace

void run_batch(const address_space& memory, heaps& bases, uint64_t start)
{
    for (command next{ memory, start }; memory.at(next.address).bytes > 0;) {
        switch (next.code()) {
        case mi_batch_buffer_end:
            return;
        case mi_batch_buffer_start:
            next.address = next.pair(1);
            continue;
        case state_base_address:
            set_bases(next, bases);
            break;
        case media_interface_descriptor_load:
            bases.descriptors = next.word(3);
            break;
        case gpgpu_walker:
            launch(next, bases);
            break;
        case pipe_control:
            write_tag(next);
            break;
        default:
            break;
        }
        next.address += word_bytes * next.words();
    }
}

} // namespace gr::cldsp::stand_in
