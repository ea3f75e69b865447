// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "files/dataset.h"

namespace gr::cldsp::files {

bool starts_as_meta_header(std::string_view head);

/*!
 * Reads what GNU Radio's File Meta Sink wrote. The headers lie among the samples, unless `detached`
 * has them. A format that `found` has already is kept if the headers allow it.
 */
void read_meta_sink(input& bytes, input* detached, dataset& found);

} // namespace gr::cldsp::files
