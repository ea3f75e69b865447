// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "files/output_file.h"
#include "files/sidecar.h"

#include <memory>

namespace gr::cldsp::files {

//! What becomes of a recording that has the new one's name, with rollover or without.
enum class earlier {
    keep, //!< It is an error
    replace,
    replace_own_kind, //!< Only one that rolled over as the new one does. Another stays beside it.
};

//! What is known of one integration.
struct integration_facts {
    sequence_number sequence;
    uint64_t sequence_step = 0;      //!< To the next; 0 means the integration's length
    std::optional<long double> time; //!< Of its start, in seconds
    std::optional<double> seconds;
    std::optional<double> center_freq;
    std::vector<float> counts; //!< Of valid spectra for each product; empty if all are
};

/*!
 * Writes integrations to data files and keeps their side files up to date. It knows no scheduler.
 *
 * Bad arguments throw std::invalid_argument, and everything else std::runtime_error.
 */
class visibility_writer
{
public:
    /*!
     * Creates the first pair of files, but an earlier recording stays until the first integration
     * begins. The arguments are those of visibility_sink.
     */
    visibility_writer(std::string base, visibility_info info, double rollover_size_mb,
                      earlier found);

    const visibility_info& info() const { return d_info; }

    //! The channels that the current integration still lacks.
    size_t channels_wanted() const { return d_info.num_channels - d_channels; }

    //! Adds to the side file.
    void label_channels(std::vector<double> frequencies);

    //! Corrects the length of an integration, unless some are written already.
    void label_integration(int64_t spectra);

    //! Puts the next integration's number in the side file ahead of its data. write() does so too.
    void begin_integration(sequence_number sequence, uint64_t sequence_step = 0);

    //! Appends up to channels_wanted() channels of an integration.
    void write(const void* data, size_t channels, const integration_facts& facts);

    //! Takes an unfinished integration out of the file again.
    void drop_unfinished();

    //! The number of finished integrations in all files.
    uint64_t integrations() const { return d_total; }

private:
    //! A file beside the data with a record for some of the integrations. It is made at the first.
    struct log {
        std::unique_ptr<output_file> file;
        uint64_t finished_bytes = 0;
    };

    void record(log& where, const char* suffix, const void* values, size_t bytes);
    std::string path_of(size_t part) const;
    std::vector<std::string> earlier_files() const;
    void replace_earlier_recording();
    void update_labels() const;
    void require_free(const std::string& path) const;
    void open_next();
    uint64_t finished_bytes() const;

    const std::string d_base;
    visibility_info d_info;
    const double d_rollover_bytes;
    const earlier d_earlier;

    std::unique_ptr<output_file> d_file; //!< Null while an earlier recording stays
    size_t d_part = 0;
    sequence_breaks d_breaks;
    learned_labels d_learned;
    log d_times;
    log d_counts;
    uint64_t d_in_file = 0; // Finished integrations
    uint64_t d_total = 0;
    size_t d_channels = 0; // Of the unfinished one
};

} // namespace gr::cldsp::files
