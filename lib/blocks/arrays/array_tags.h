// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

// The keys of the tags that pass from sequence_aligner through xengine to visibility_sink.

namespace gr::cldsp {

constexpr const char* aligned_tag = "aligned";
constexpr const char* first_sample_tag = "first_sample";

} // namespace gr::cldsp
