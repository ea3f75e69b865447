// SPDX-License-Identifier: GPL-3.0-or-later
#include "blocks/arrays/alignment_watchdog.h"
#include "blocks/arrays/array_tags.h"
#include "blocks/arrays/sequence_count.h"
#include "blocks/arrays/upstream.h"
#include "ops/numbers.h"
#include "runtime/failures.h"

#include <gnuradio/cldsp/sequence_aligner.h>
#include <gnuradio/io_signature.h>

#include <algorithm>
#include <cstring>
#include <limits>
#include <mutex>
#include <optional>

namespace gr::cldsp {

namespace {

struct port_state : sequence_count {
    uint64_t dropped = 0;
    uint64_t dropped_in_a_row = 0;
    alignment_watchdog watchdog;
    uint64_t filled = 0;
    bool filling = false;

    // A radio tells these once, and the items that had them may have been dropped.
    std::optional<std::pair<long double, long double>> time; //!< With the number that had it
    std::optional<std::pair<uint64_t, long double>>
        early_time; //!< With its offset, before any number
    std::optional<double> rate;
    std::optional<double> frequency;
    bool owes_radio_tags = false;
};

class sequence_aligner_impl : public sequence_aligner
{
public:
    sequence_aligner_impl(int item_size, int ports, const std::string& key, uint64_t max_drop,
                          uint64_t max_fill)
        : sequence_aligner("sequence_aligner", gr::io_signature::make(ports, ports, item_size),
                           gr::io_signature::make(ports, ports, item_size)),
          d_item_size(item_size),
          d_key(key.empty() ? pmt::PMT_NIL : pmt::intern(key)),
          d_max_drop(max_drop),
          d_max_fill(max_fill),
          d_ports(ports)
    {
        keep_off_standard_output(*d_logger);
        set_tag_propagation_policy(TPP_DONT);
        // Without a cap, GNU Radio would set one from a small ring.
        set_max_noutput_items(std::numeric_limits<int>::max());
        message_port_register_out(d_sync_port);
    }

    uint64_t alignments() const override
    {
        const std::lock_guard lock(d_mutex);
        return d_alignments;
    }

    std::vector<uint64_t> dropped() const override { return of_each_port(&port_state::dropped); }
    std::vector<uint64_t> filled() const override { return of_each_port(&port_state::filled); }

    std::string last_error() const override
    {
        const std::lock_guard lock(d_mutex);
        return d_error;
    }

    bool start() override
    {
        const std::lock_guard lock(d_mutex);
        std::fill(d_ports.begin(), d_ports.end(), port_state{});
        d_next_out.reset();
        d_alignments = 0;
        d_error.clear();
        return true;
    }

    bool stop() override
    {
        // A stream that ends with nothing passed must not look like a success.
        const std::lock_guard lock(d_mutex);
        if (d_alignments == 0 && d_error.empty()) {
            give_up_beyond(0);
        }
        return true;
    }

    void forecast(int /*noutput_items*/, gr_vector_int& ninput_items_required) override
    {
        std::fill(ninput_items_required.begin(), ninput_items_required.end(), 1);
    }

    int general_work(int noutput_items, gr_vector_int& ninput_items,
                     gr_vector_const_void_star& input_items,
                     gr_vector_void_star& output_items) override
    {
        const std::lock_guard lock(d_mutex);
        std::optional<uint64_t> target;
        for (size_t i = 0; i < d_ports.size(); ++i) {
            read_numbers(i, ninput_items[i]);
            target = std::max(target, d_ports[i].next);
        }
        if (d_next_out && target > d_next_out && *target - *d_next_out <= d_max_fill) {
            target = d_next_out;
        }
        if (drop_up_to(target) || !target) {
            if (d_max_drop > 0) {
                give_up_beyond(d_max_drop);
            }
            return d_error.empty() ? 0 : WORK_DONE;
        }
        if (target != d_next_out) {
            announce(*target);
        }
        const auto missing = [&](const port_state& port) {
            return port.next.value_or(*target) - *target;
        };
        uint64_t count = noutput_items;
        for (const port_state& port : d_ports) {
            count = std::min(count, missing(port) > 0 ? missing(port) : port.run);
        }
        for (size_t i = 0; i < d_ports.size(); ++i) {
            if (missing(d_ports[i]) > 0) {
                fill(i, output_items[i], count, missing(d_ports[i]));
                continue;
            }
            std::memcpy(output_items[i], input_items[i], count * d_item_size);
            pass_tags(i, count);
            consume(int(i), int(count));
            d_ports[i].next = *target + count;
            d_ports[i].dropped_in_a_row = 0;
            d_ports[i].watchdog = {};
        }
        d_next_out = *target + count;
        return int(count);
    }

private:
    std::vector<uint64_t> of_each_port(uint64_t port_state::*count) const
    {
        const std::lock_guard lock(d_mutex);
        std::vector<uint64_t> counts(d_ports.size());
        std::transform(d_ports.begin(), d_ports.end(), counts.begin(),
                       [&](const port_state& port) { return port.*count; });
        return counts;
    }

    std::optional<uint64_t> number_in(const gr::tag_t& tag) const
    {
        if (pmt::eq(tag.key, d_key)) {
            return whole_number_in(tag);
        }
        return pmt::is_null(d_key) ? unsigned_in(tag) : std::nullopt;
    }

    void read_numbers(size_t index, uint64_t offered)
    {
        get_tags_in_window(d_tags, index, 0, offered);
        port_state& port = d_ports[index];
        port.read(d_tags, nitems_read(index), offered,
                  [this](const gr::tag_t& tag) { return number_in(tag); });
        if (port.next && port.early_time) {
            const auto [offset, time] = *port.early_time;
            port.time = { static_cast<long double>(*port.next) - (nitems_read(index) - offset),
                          time };
            port.early_time.reset();
        }
    }

    //! Drops what is known to come before `target`. Returns whether there was any.
    bool drop_up_to(std::optional<uint64_t> target)
    {
        bool any = false;
        for (size_t i = 0; i < d_ports.size(); ++i) {
            port_state& port = d_ports[i];
            const std::optional<uint64_t> number = port.next;
            if (const uint64_t count = number > target ? 0 : port.skip_toward(target); count > 0) {
                note_radio_tags(i, count, number);
                if (!port.next && port.dropped == 0) {
                    d_logger->warn("dropping input {} until a tag gives its sequence number", i);
                }
                consume(int(i), int(count));
                port.dropped += count;
                port.dropped_in_a_row += count;
                any = true;
                if (d_max_drop == 0) {
                    give_up_if_hopeless(i, number, count, target);
                }
            }
        }
        return any;
    }

    //! A port has just dropped `count` items, of which the first had this `number`.
    void give_up_if_hopeless(size_t index, std::optional<uint64_t> number, uint64_t count,
                             std::optional<uint64_t> target)
    {
        port_state& port = d_ports[index];
        const auto behind = port.next ? std::optional(target.value_or(0) - *port.next) : port.next;
        if (number && d_next_out && target >= d_next_out && has_restarted(*number, *d_next_out)) {
            fail(restarted_message(index, *number, target.value_or(0)));
        } else if (port.watchdog.is_hopeless(count, behind)) {
            fail(not_aligned_message(index, port.dropped_in_a_row, port.next));
        }
    }

    void fail(const std::string& error)
    {
        if (d_error.empty()) {
            d_error = error;
            report_failure(*d_logger, d_error);
        }
    }

    //! Sets the error if a port has dropped more than `limit` items in a row.
    void give_up_beyond(uint64_t limit)
    {
        // A port without numbers is the likeliest cause.
        const auto blame = [limit](const port_state& port) {
            return std::pair(port.dropped_in_a_row > limit, !port.next);
        };
        const auto worst = std::max_element(
            d_ports.begin(), d_ports.end(),
            [&](const port_state& a, const port_state& b) { return blame(a) < blame(b); });
        if (worst->dropped_in_a_row > limit) {
            fail(
                not_aligned_message(worst - d_ports.begin(), worst->dropped_in_a_row, worst->next));
        }
    }

    void announce(uint64_t number)
    {
        if (d_next_out) {
            d_logger->warn("a gap: the sequence goes on at {}, not {}", number, *d_next_out);
        }
        ++d_alignments;
        const uint64_t item = nitems_written(0);
        const pmt::pmt_t value = pmt::make_tuple(pmt::from_uint64(item), pmt::from_uint64(number));
        for (size_t i = 0; i < d_ports.size(); ++i) {
            add_item_tag(i, item, pmt::intern(aligned_tag), value, alias_pmt());
            d_ports[i].owes_radio_tags = true;
            d_ports[i].filling = false;
        }
        message_port_pub(d_sync_port,
                         pmt::cons(pmt::intern("synctimestamp"), pmt::from_uint64(number)));
    }

    //! Leaves the tags of so many items, of which the first has this number, in d_tags.
    void note_radio_tags(size_t index, uint64_t count, std::optional<uint64_t> number)
    {
        port_state& port = d_ports[index];
        get_tags_in_window(d_tags, index, 0, count);
        for (const gr::tag_t& tag : d_tags) {
            if (pmt::eq(tag.key, d_rate_key)) {
                port.rate = real_in(tag.value);
            } else if (pmt::eq(tag.key, d_frequency_key)) {
                port.frequency = real_in(tag.value);
            } else if (pmt::eq(tag.key, d_time_key)) {
                if (const auto time = time_in(tag.value); time && number) {
                    port.time = { *number + (tag.offset - nitems_read(index)), *time };
                } else if (time) {
                    port.early_time = { tag.offset, *time };
                }
            }
        }
    }

    void repeat_radio_tags(size_t index)
    {
        const port_state& port = d_ports[index];
        const auto put = [&](const pmt::pmt_t& key, const pmt::pmt_t& value) {
            get_tags_in_window(d_tags, index, 0, 1, key);
            if (d_tags.empty()) {
                add_item_tag(index, nitems_written(index), key, value, alias_pmt());
            }
        };
        if (port.frequency) {
            put(d_frequency_key, pmt::from_double(*port.frequency));
        }
        if (port.rate) {
            put(d_rate_key, pmt::from_double(*port.rate));
        }
        if (port.rate && *port.rate > 0 && port.time && port.next &&
            *port.next >= port.time->first) {
            // The rate is the radio's, also behind a channelizer.
            const long double samples =
                (*port.next - port.time->first) * upstream_facts(*this, int(index)).source_items;
            put(d_time_key, time_value(port.time->second + samples / *port.rate));
        }
    }

    void fill(size_t index, void* to, uint64_t count, uint64_t missing)
    {
        port_state& port = d_ports[index];
        std::memset(to, 0, count * d_item_size);
        if (!port.filling) {
            add_item_tag(index, nitems_written(index), pmt::intern(filled_tag),
                         pmt::from_long(long(missing)), alias_pmt());
        }
        port.filling = count < missing;
        port.filled += count;
    }

    void pass_tags(size_t index, uint64_t count)
    {
        port_state& port = d_ports[index];
        if (std::exchange(port.owes_radio_tags, false)) {
            repeat_radio_tags(index);
        }
        note_radio_tags(index, count, port.next);
        for (gr::tag_t& tag : d_tags) {
            tag.offset += nitems_written(index) - nitems_read(index);
            add_item_tag(index, tag);
        }
    }

    const pmt::pmt_t d_sync_port = pmt::intern("sync");
    const pmt::pmt_t d_time_key = pmt::intern(time_tag);
    const pmt::pmt_t d_rate_key = pmt::intern(rate_tag);
    const pmt::pmt_t d_frequency_key = pmt::intern(frequency_tag);
    const size_t d_item_size;
    const pmt::pmt_t d_key;
    const uint64_t d_max_drop;
    const uint64_t d_max_fill;

    mutable std::mutex d_mutex;
    std::vector<port_state> d_ports;
    std::vector<gr::tag_t> d_tags;
    std::optional<uint64_t> d_next_out;
    uint64_t d_alignments = 0;
    std::string d_error;
};

} // namespace

auto sequence_aligner::make(int item_size, int num_ports, const std::string& key, int64_t max_drop,
                            int64_t max_fill) -> sptr
{
    const std::string prefix = "cldsp.sequence_aligner: ";
    ops::in_range(prefix + "item_size", item_size, 1, std::numeric_limits<int>::max());
    ops::in_range(prefix + "num_ports", num_ports, 1, 1024);
    ops::in_range(prefix + "max_drop", max_drop, 0, std::numeric_limits<int64_t>::max());
    ops::in_range(prefix + "max_fill", max_fill, 0, std::numeric_limits<int>::max());
    return gnuradio::make_block_sptr<sequence_aligner_impl>(item_size, num_ports, key, max_drop,
                                                            max_fill);
}

} // namespace gr::cldsp
