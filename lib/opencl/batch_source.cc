// SPDX-License-Identifier: GPL-3.0-or-later
#include "opencl/batch_source.h"

#include <sstream>

namespace gr::cldsp::opencl {

namespace {

//! The bits of a value that starts at `word` of the row, in a type of its size.
std::string bits_at(size_t word, size_t bytes)
{
    const std::string place = "batch_row + " + std::to_string(word);
    if (bytes > 4) {
        return "vload" + std::to_string(bytes / 4) + "(0, " + place + ")";
    }
    return (bytes == 1 ? "(uchar)*(" : bytes == 2 ? "(ushort)*(" : "*(") + place + ")";
}

size_t closing_bracket(const std::string& text, size_t opening)
{
    size_t place = opening + 1;
    for (int depth = 1; depth > 0; ++place) {
        depth += text.at(place) == '(' ? 1 : text[place] == ')' ? -1 : 0;
    }
    return place - 1;
}

} // namespace

std::string batch_source(const std::string& source, const std::string& name,
                         const std::vector<argument>& arguments)
{
    std::string parameters = "(global const uint* restrict batch_table, uint batch_first";
    std::string names;
    std::string values;
    size_t word = 1;
    for (const argument& each : arguments) {
        const std::string number = std::to_string(word);
        names += (names.empty() ? "p" : ", p") + number;
        values += " p" + number + " = ";
        if (each.is_buffer()) {
            parameters += ", global uchar* batch_slab" + number;
            values += "(global void*)(batch_slab" + number + " + " + bits_at(word, 4) + ");";
        } else {
            values += std::string("as_") + each.type() + "(" + bits_at(word, each.size()) + ");";
        }
        word += words_of(each);
    }

    // The preprocessor splits the old parameters, which may themselves be macros.
    std::ostringstream text;
    text << "#define BATCH_UNPACK(" << names << ")" << values << "\n"
         << "#define BATCH_APPLY(macro, list) macro list\n"
         << "#define get_num_groups unknown_in_a_batch;\n"
         << "#define get_global_size unknown_in_a_batch;\n";
    size_t copied = 0;
    for (size_t found = 0; (found = source.find(name + "(", found + 1)) != std::string::npos;) {
        if (source.compare(found - 5, 4, "void") != 0) {
            continue;
        }
        const size_t opening = found + name.size();
        const size_t closing = closing_bracket(source, opening);
        text << source.substr(copied, opening - copied) << parameters << ")\n{\n"
             << "global const uint* batch_row = batch_table + batch_first + get_group_id(2) * "
             << std::to_string(word) << ";\n"
             << "if (get_group_id(0) >= *batch_row) { return; }\n"
             << "BATCH_APPLY(BATCH_UNPACK, " << source.substr(opening, closing + 1 - opening)
             << ")";
        copied = source.find('{', closing) + 1;
    }
    return text.str() + source.substr(copied);
}

} // namespace gr::cldsp::opencl
