// SPDX-License-Identifier: GPL-3.0-or-later
// The kernel of fused steps that have no other to join. They name all their buffers themselves.

kernel void element_chain(CHAIN_PARAMETERS uint count)
{
    FOR_EACH_ELEMENT(i, count) chain_store(none, i, chain_load(none, i));
}
