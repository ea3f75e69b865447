// SPDX-License-Identifier: GPL-3.0-or-later
// Where element-wise steps can join a kernel. lib/ops/fused_chain.cc puts its own definitions before
// these. The kernel's parameters begin with CHAIN_PARAMETERS, which end in a comma if there are any.

#ifndef CHAIN_PARAMETERS
#define CHAIN_PARAMETERS
#define CHAIN_ARGUMENTS
#endif

#ifndef CHAINED_LOAD
#define CHAINED_LOAD 0
#define chain_load(in, i) (in)[i]
#endif

#ifndef CHAINED_STORE
#define CHAINED_STORE 0
#define chain_store(out, i, value) (out)[i] = (value)
#endif
