// SPDX-License-Identifier: GPL-3.0-or-later
// How an element-wise kernel walks over its elements. On a GPU a work-item has one. On a CPU it has
// ELEMENT_RUN of them, in a loop. Compilers vectorise that only if all loads and stores are scalars.

#if ELEMENT_RUN
#define ELEMENT_INDEX size_t
#define FOR_EACH_ELEMENT(i, count)                                                                 \
    _Pragma("clang loop vectorize(assume_safety) vectorize_width(8)") for (                        \
        size_t i = get_global_id(0) * ELEMENT_RUN, end = LESSER(i + ELEMENT_RUN, count); i < end; ++i)
#define PAIR_ACCESS(type)                                                                          \
    INLINE type##2 load_##type##2(global const type##2 * from, size_t i)                           \
    {                                                                                              \
        return (type##2)(((global const type*)from)[2 * i], ((global const type*)from)[2 * i + 1]); \
    }                                                                                              \
    INLINE void store_##type##2(global type##2 * to, size_t i, type##2 value)                      \
    {                                                                                              \
        ((global type*)to)[2 * i] = value.x;                                                       \
        ((global type*)to)[2 * i + 1] = value.y;                                                   \
    }
#else
#define ELEMENT_INDEX uint
#define FOR_EACH_ELEMENT(i, count)                                                                 \
    const uint i = get_global_id(0);                                                               \
    if (i < (count))
#define PAIR_ACCESS(type) WHOLE_ACCESS(type##2)
#endif

#define WHOLE_ACCESS(type)                                                                         \
    INLINE type load_##type(global const type* from, ELEMENT_INDEX i) { return from[i]; }          \
    INLINE void store_##type(global type* to, ELEMENT_INDEX i, type value) { to[i] = value; }

WHOLE_ACCESS(float)
WHOLE_ACCESS(int)
WHOLE_ACCESS(uint)
WHOLE_ACCESS(short)
WHOLE_ACCESS(char)
WHOLE_ACCESS(uchar)
PAIR_ACCESS(float)
PAIR_ACCESS(short)
PAIR_ACCESS(char)
PAIR_ACCESS(uchar)

#define ACCESS(verb, type) verb##_##type
#define load_element(type, from, i) ACCESS(load, type)(from, i)
#define store_element(type, to, i, value) ACCESS(store, type)(to, i, value)
