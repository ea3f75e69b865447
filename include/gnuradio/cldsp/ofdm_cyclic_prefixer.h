// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/block.h>

#include <variant>

namespace gr::cldsp {

/*!
 * \brief Adds a cyclic prefix to each OFDM symbol, and makes a stream of them.
 *
 * `output_size` is the length of a symbol with its prefix, or a list of prefix lengths that are
 * used in turn. Symbols fade into each other over `rolloff_len` samples. With a `len_tag_key`, that
 * tag gives a packet's length: in symbols on the input, and in samples on the output.
 */
class CLDSP_API ofdm_cyclic_prefixer : public block
{
public:
    using sptr = std::shared_ptr<ofdm_cyclic_prefixer>;

    static sptr make(size_t input_size, const std::variant<int, std::vector<int>>& output_size,
                     int rolloff_len = 0, const std::string& len_tag_key = "",
                     const std::string& device = "", int max_batch = 0);

protected:
    using block::block;
};

} // namespace gr::cldsp
