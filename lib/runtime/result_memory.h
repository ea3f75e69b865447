// SPDX-License-Identifier: GPL-3.0-or-later
// Memory for the arrays that a pipeline hands out. The system clears each fresh page, which takes
// longer than a GPU needs to fill it. So the last large arrays that were freed are used again.
#pragma once

#include <cstddef>

namespace gr::cldsp {

//! As realloc(), but it throws std::bad_alloc.
void* resize_result(void* memory, size_t bytes);

void free_result(void* memory);

} // namespace gr::cldsp
