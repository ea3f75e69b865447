// SPDX-License-Identifier: GPL-3.0-or-later
// Runs a recurrence over many chunks of a stream at once. Items are vectors of `channels`.
//
// scan_summarise finds the map of each chunk: what it does to any state. scan_climb joins maps in
// pairs, up a binary tree. scan_run then takes the carried state down the tree to each chunk's start,
// and steps through the chunk. The file that comes before this one defines
//
//     RULE_PARAMETERS, RULE_ARGUMENTS     its kernel parameters, and their names
//     state, map                          types
//     state resume(state)                 as a launch begins
//     OUT take_step(RULE_PARAMETERS, state*, const past*, IN)
//     map no_change()
//     void extend(RULE_PARAMETERS, map*, const past*, IN)
//     map join(RULE_PARAMETERS, map first, map second, uint bits)    `second` has 2^bits items
//     state jump(RULE_PARAMETERS, state, map, uint bits)
//
// and if what a step gives is not yet what goes to the output, also STORED, the output's type, and
//
//     void store(RULE_PARAMETERS, global STORED*, uint place, OUT)
//
// With PARTIAL, not every map fits every state, as `bool fits(RULE_PARAMETERS, state, map)` tells.
// Then scan_walk goes along the stream, in the longest jumps that fit, and steps only through chunks
// where none does. It leaves the states that it finds in the tree.

#ifdef STORED
#define STORE(place, value) store(RULE_ARGUMENTS, out, place, value)
#else
#define STORED OUT
#define STORE(place, value) out[place] = (value)
#endif

typedef struct {
    map whole;
#if PARTIAL
    state start;
    uint walked;
#endif
} node;

// The host allocates by these sizes.
typedef char node_has_its_size[sizeof(node) <= NODE_BYTES ? 1 : -1];
typedef char state_has_its_size[sizeof(state) == STATE_BYTES ? 1 : -1];

#define SCAN_PARAMETERS                                                                            \
    global const IN *NO_ALIAS in, global const IN *NO_ALIAS before, global node *tree, uint items, \
        uint channels, uint chunks, uint chunk_bits, uint levels, RULE_PARAMETERS

// Each node lies between its children.
#define NODE(level, index) tree[(((2 * (index) + 1) << (level)) - 1) * channels + channel]

INLINE void set_node(global node* target, map whole)
{
    target->whole = whole;
#if PARTIAL
    target->walked = 0;
#endif
}

// With few channels, neighbouring work-items are a chunk apart in memory. So a group moves TILE items
// of each of its chunks at a time through local memory. STAGED is then the number of channels.
// Loads have no condition, so that they can all be under way at once.
#if STAGED
#define FOR_EACH_OF_TILE(done, statement)                                                          \
    _Pragma("unroll") for (uint round = 0; round < TILE; ++round) {                                \
        const uint cell = round * get_local_size(0) + get_local_id(0);                             \
        const uint row = cell / (TILE * STAGED) * STAGED + cell % STAGED;                          \
        const uint column = cell / STAGED % TILE;                                                  \
        const uint chunk_of_row = (get_group_id(0) * get_local_size(0) + row) / STAGED;            \
        const uint item = (min(chunk_of_row, chunks) << chunk_bits) + (done) + column;             \
        const uint place = min(item, items - 1) * STAGED + cell % STAGED;                          \
        statement;                                                                                 \
    }
#endif

kernel void scan_summarise(SCAN_PARAMETERS)
{
    const uint channel = get_global_id(0) % channels;
    const uint chunk = get_global_id(0) / channels;
    const uint first = chunk < chunks ? chunk << chunk_bits : items;
    const uint length = min(1U << chunk_bits, items - first);
    past at = past_at(in, before, channels, channel, first);
    map whole = no_change();
#if STAGED
    local IN given[MOST_GROUP][TILE + 1];
    for (uint done = 0; done < min(1U << chunk_bits, items); done += TILE) {
        FOR_EACH_OF_TILE(done, given[row][column] = in[place])
        barrier(CLK_LOCAL_MEM_FENCE);
        for (uint i = done; i < min(done + TILE, length); ++i) {
            const IN x = given[get_local_id(0)][i - done];
            extend(RULE_ARGUMENTS, &whole, &at, x);
            move_past(&at, x);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
#else
    for (uint i = 0; i < length; ++i) {
        const IN x = in[(first + i) * channels + channel];
        extend(RULE_ARGUMENTS, &whole, &at, x);
        move_past(&at, x);
    }
#endif
    if (chunk < chunks) {
        set_node(&NODE(0, chunk), whole);
    }
}

// A group takes twice as many nodes of level `from` as it has work-items, up to level `to`.
kernel void scan_climb(SCAN_PARAMETERS, uint from, uint to)
{
    const uint channel = get_group_id(0) % channels;
    for (uint level = from; level < to; ++level) {
        const uint parents = get_local_size(0) >> (level - from);
        const uint index = get_group_id(0) / channels * parents + get_local_id(0);
        if (get_local_id(0) < parents && (2 * index) << level < chunks) {
            map whole = NODE(level, 2 * index).whole;
            if ((2 * index + 1) << level < chunks) {
                whole = join(RULE_ARGUMENTS, whole, NODE(level, 2 * index + 1).whole,
                             level + chunk_bits);
            }
            set_node(&NODE(level + 1, index), whole);
        }
        barrier(CLK_GLOBAL_MEM_FENCE);
    }
}

#if PARTIAL
kernel MANY_REGISTERS void scan_walk(SCAN_PARAMETERS, global const state* NO_ALIAS carried)
{
    const uint channel = get_global_id(0);
    if (channel >= channels) {
        return;
    }
    state now = resume(carried[channel]);
    for (uint chunk = 0, level = levels; chunk < chunks;) {
        global node* const here = &NODE(level, chunk >> level);
        here->start = now;
        here->walked = 1;
        if (fits(RULE_ARGUMENTS, now, here->whole)) {
            now = jump(RULE_ARGUMENTS, now, here->whole, level + chunk_bits);
        } else if (level > 0) {
            --level;
            continue;
        } else {
            past at = past_at(in, before, channels, channel, chunk << chunk_bits);
            for (const uint end = min((chunk + 1) << chunk_bits, items); at.item < end;) {
                const IN x = in[at.item * channels + channel];
                take_step(RULE_ARGUMENTS, &now, &at, x);
                move_past(&at, x);
            }
        }
        chunk += 1 << level;
        level = 31 - clz(chunk & -chunk);
    }
}
#endif

kernel MANY_REGISTERS void scan_run(SCAN_PARAMETERS, global const state* NO_ALIAS carried,
                                    global STORED* NO_ALIAS out, global state* NO_ALIAS to_carry,
                                    global IN* NO_ALIAS next_before)
{
    const uint channel = get_global_id(0) % channels;
    const uint chunk = get_global_id(0) / channels;
    const uint first = chunk < chunks ? chunk << chunk_bits : items;
    const uint length = min(1U << chunk_bits, items - first);
    past at = past_at(in, before, channels, channel, first);

    state now = resume(carried[channel]);
    for (uint rest = chunk < chunks ? chunk : 0; rest != 0;) {
        const uint level = 31 - clz(rest);
        rest -= 1 << level;
#if PARTIAL
        if (NODE(level, chunk >> level).walked) {
            now = NODE(level, chunk >> level).start;
            continue;
        }
#endif
        now = jump(RULE_ARGUMENTS, now, NODE(level, (chunk >> level) - 1).whole, level + chunk_bits);
    }

#if STAGED
    local IN given[MOST_GROUP][TILE + 1];
    local OUT made[MOST_GROUP][TILE + 1];
    for (uint done = 0; done < min(1U << chunk_bits, items); done += TILE) {
        FOR_EACH_OF_TILE(done, given[row][column] = in[place])
        barrier(CLK_LOCAL_MEM_FENCE);
        for (uint i = done; i < min(done + TILE, length); ++i) {
            const IN x = given[get_local_id(0)][i - done];
            made[get_local_id(0)][i - done] = take_step(RULE_ARGUMENTS, &now, &at, x);
            move_past(&at, x);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        FOR_EACH_OF_TILE(done, if (item < items) STORE(place, made[row][column]))
    }
#else
    for (uint i = 0; i < length; ++i) {
        const IN x = in[(first + i) * channels + channel];
        STORE((first + i) * channels + channel, take_step(RULE_ARGUMENTS, &now, &at, x));
        move_past(&at, x);
    }
#endif

    if (chunk == chunks - 1) {
        to_carry[channel] = now;
        for (int i = 0; i < LOOKBACK; ++i) {
            next_before[i * channels + channel] = fetch_earlier(&at, i + 1);
        }
    }
}
