// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "files/dataset.h"

#include <nlohmann/json.hpp>

namespace gr::cldsp::files {

//! The JSON of a SigMF recording or collection. Faults throw std::invalid_argument.
class sigmf_metadata
{
public:
    sigmf_metadata(std::filesystem::path name, const std::string& text);

    //! The recordings of a collection.
    std::vector<std::string> streams() const;

    //! Empty unless the samples are in a file of another name.
    std::string dataset_name() const;

    bool stands_alone() const;

    //! Fills in a dataset whose file runs from its first segment's first byte to `end`.
    void describe(dataset& found, uint64_t end, const std::optional<ops::packing>& asked) const;

    [[noreturn]] void refuse(const std::string& cause) const { files::refuse(d_name, cause); }

private:
    using json = nlohmann::json;

    void make_text_strict();
    const json& section(const char* key) const;
    void require_known_extensions(const json& fields) const;
    ops::packing datatype() const;
    capture facts_of(const json& fields) const;
    void add_captures(dataset& found, uint64_t end) const;

    std::optional<double> number(const json& fields, const char* key) const;
    std::optional<uint64_t> count(const json& fields, const char* key) const;

    std::filesystem::path d_name;
    std::string d_text; //!< As strict JSON in UTF-8
    json d_document;
};

} // namespace gr::cldsp::files
