// SPDX-License-Identifier: GPL-3.0-or-later
// A squelch's envelope, from flags that say whether the power is above the threshold.
//
// The envelope cycles through stages: 0 is closed, 1 to `ramp` are rising, ramp + 1 has just opened,
// ramp + 2 is open, and the next `ramp` are falling. Once begun, a rise or a fall runs to its end.
// With one channel, `events` gets 2 i for a burst that starts at output i, and 2 i + 1 for its end.

#define RULE_PARAMETERS                                                                            \
    uint ramp, uint gate, uint reporting, global uint *events, global const SAMPLE *NO_ALIAS samples
#define RULE_ARGUMENTS ramp, gate, reporting, events, samples
#define STORED SAMPLE

#define OPENED (ramp + 1)
#define OPEN (ramp + 2)
#define CYCLE (2 * ramp + 3)

// The two counts start at zero in each launch.
typedef struct {
    uint stage;
    uint passed;
    uint events;
} state;

// Without a ramp there are three stages. Element s of each vector is for a chunk that starts in stage s.
typedef struct {
    uint4 stage;
    uint4 events;
    uint items;
    uint above;
    uint2 padding;
} map;

INLINE state resume(state now)
{
    now.passed = now.events = 0;
    return now;
}

// Returns the item's place in the output, and its envelope: 0 if closed, or else 1 + the ramp's step.
INLINE OUT take_step(RULE_PARAMETERS, state* now, const past* at, IN above)
{
    const uint was = now->stage;
    const uint next = was == 0                       ? above
                      : was == OPENED || was == OPEN ? OPEN + !above
                                                     : was + 1;
    const uint place = gate ? now->passed : at->item;
    if (reporting && was == OPENED) {
        events[now->events++] = 2 * place;
    }
    if (reporting && next == CYCLE) {
        events[now->events++] = 2 * place + 1;
    }
    now->stage = next == CYCLE ? 0 : next;
    now->passed += now->stage != 0;
    return (uint2)(place, now->stage == 0 ? 0 : min(min(next, OPENED), CYCLE + 1 - next));
}

INLINE map no_change()
{
    map none; // Mesa 22.3 miscompiles a constant initialiser of this struct.
    none.stage = (uint4)(0, 1, 2, 2);
    none.events = 0;
    none.items = none.above = 0;
    none.padding = 0;
    return none;
}

INLINE void extend(RULE_PARAMETERS, map* so_far, const past* at, IN above)
{
    const uint4 open = min(so_far->stage, (uint4)1);
    so_far->events += (so_far->stage & 1U) + (above ? (uint4)0 : open);
    so_far->stage = above ? open + 1U : (uint4)0;
    so_far->items += 1;
    so_far->above += above;
}

INLINE bool fits(RULE_PARAMETERS, state now, map over)
{
    return ramp == 0           ? true
           : now.stage == 0    ? over.above == 0
           : now.stage == OPEN ? over.above == over.items
                               : now.stage + over.items <= (now.stage < OPEN ? OPENED : CYCLE - 1);
}

INLINE uint pick(uint4 from, uint stage) { return stage == 0 ? from.x : stage == 1 ? from.y : from.z; }

INLINE uint4 pick_each(uint4 from, uint4 stages)
{
    return (uint4)(pick(from, stages.x), pick(from, stages.y), pick(from, stages.z), 0);
}

INLINE state jump(RULE_PARAMETERS, state now, map over, uint bits)
{
    if (ramp == 0) {
        now.events += reporting ? pick(over.events, now.stage) : 0;
        now.stage = pick(over.stage, now.stage);
        now.passed += over.above;
    } else if (now.stage != 0) {
        now.stage += now.stage == OPEN ? 0 : over.items;
        now.passed += over.items;
    }
    return now;
}

INLINE map join(RULE_PARAMETERS, map first, map second, uint bits)
{
    const map both = { pick_each(second.stage, first.stage),
                       first.events + pick_each(second.events, first.stage),
                       first.items + second.items, first.above + second.above };
    return both;
}

INLINE void store(RULE_PARAMETERS, global SAMPLE* out, uint place, uint2 told)
{
    SAMPLE value = samples[place];
    if (told.y == 0) {
        value = 0;
    } else if (told.y <= ramp) {
        const float root = sinpi(0.5f * (float)(told.y - 1) / (float)ramp);
        value *= root * root;
    }
    if (!gate || told.y > 0) {
        out[gate ? told.x : place] = value;
    }
}
