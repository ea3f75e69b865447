// SPDX-License-Identifier: GPL-3.0-or-later
#include "blocks/op_block.h"
#include "ops/reshaping/cyclic_prefix.h"

#include <gnuradio/cldsp/ofdm_cyclic_prefixer.h>

namespace gr::cldsp {

namespace {

class cyclic_prefixer_impl : public op_block<ofdm_cyclic_prefixer, ops::cyclic_prefix>
{
public:
    cyclic_prefixer_impl(size_t length, const std::vector<int>& prefixes, int rolloff,
                         const std::string& key, const std::string& device, int max_batch)
        : op_block("ofdm_cyclic_prefixer", device, max_batch, length, prefixes, rolloff),
          d_key(key.empty() ? nullptr : pmt::intern(key))
    {
        set_tag_propagation_policy(TPP_DONT);
    }

private:
    //! Finds where packets end, and puts each tag at its symbol's first output.
    size_t before_launch(launch& next) override
    {
        ops::cyclic_prefix& op = op_in_launch();
        std::vector<gr::tag_t> tags = tags_in(next, 0, next.inputs);
        std::vector<size_t> ends;
        d_left = next.first_input == 0 ? 0 : d_left;
        uint64_t end = d_left;
        const auto close_packet = [&] {
            if (end > 0 && end <= next.inputs) {
                ends.push_back(size_t(end));
            }
        };
        close_packet();
        for (gr::tag_t& tag : tags) {
            if (d_key && tag.offset - next.first_input == end && pmt::eqv(tag.key, d_key)) {
                const uint64_t start = end;
                end += ops::in_range("a packet's length", pmt::to_long(tag.value), 1, 1 << 30);
                tag.value =
                    pmt::from_long(long(op.outputs_of(end) - op.outputs_of(start) + op.tail()));
                close_packet();
            }
        }
        if (d_key && end < next.inputs) {
            throw std::runtime_error("symbol " + std::to_string(next.first_input + end) +
                                     " begins a packet, but has no tag " +
                                     pmt::symbol_to_string(d_key));
        }
        d_left = d_key ? end - next.inputs : 0;
        op.end_packets(ends);
        for (gr::tag_t& tag : tags) {
            tag.offset = next.first_output + op.start_of(size_t(tag.offset - next.first_input));
            add_tag(next, 0, tag);
        }
        return next.inputs;
    }

    const pmt::pmt_t d_key;
    uint64_t d_left = 0; //!< The symbols that the present packet still lacks
};

} // namespace

auto ofdm_cyclic_prefixer::make(size_t input_size,
                                const std::variant<int, std::vector<int>>& output_size,
                                int rolloff_len, const std::string& len_tag_key,
                                const std::string& device, int max_batch) -> sptr
{
    const int* const size = std::get_if<int>(&output_size);
    return gnuradio::make_block_sptr<cyclic_prefixer_impl>(
        input_size,
        size != nullptr ? std::vector{ *size - int(input_size) }
                        : std::get<std::vector<int>>(output_size),
        rolloff_len, len_tag_key, device, max_batch);
}

} // namespace gr::cldsp
