// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "placing/candidate.h"

#include <gnuradio/blocks/file_source.h>
#include <gnuradio/blocks/head.h>
#include <gnuradio/blocks/vector_source.h>
#include <gnuradio/blocks/wavfile_source.h>

#include <filesystem>

// How many items the stock blocks that end a stream will give. Each class has an overload of
// `length_change` for the arguments of its make(), and one for each setter that matters.

namespace gr::cldsp::preload {

using length_changer = decltype(method_call::on_length);

template <class Stock>
struct class_tag {
};

template <class Stock, class... Arguments>
length_changer length_change(class_tag<Stock> /*of*/, const Arguments&... /*others*/)
{
    return nullptr;
}

inline double item_size_of(const gr::block& source)
{
    return source.output_signature()->sizeof_stream_item(0);
}

//! A pipe or a device counts as endless.
inline double bytes_in(const char* filename)
{
    std::error_code failure;
    const auto size = std::filesystem::file_size(filename, failure);
    return failure ? INFINITY : double(size);
}

inline length_changer length_change(class_tag<gr::blocks::head> /*of*/, uint64_t nitems)
{
    return
        [=](const gr::block& /*stock*/, stream_length& length) { length.items = double(nitems); };
}

inline length_changer length_change(class_tag<gr::blocks::head> of, size_t /*itemsize*/,
                                    uint64_t nitems)
{
    return length_change(of, nitems);
}

template <class T>
length_changer length_change(class_tag<gr::blocks::vector_source<T>> /*of*/, const bool& repeat)
{
    return [=](const gr::block& /*stock*/, stream_length& length) { length.repeats = repeat; };
}

template <class T>
length_changer length_change(class_tag<gr::blocks::vector_source<T>> /*of*/,
                             const std::vector<T>& data, const std::vector<gr::tag_t>& /*tags*/)
{
    return
        [bytes = double(data.size() * sizeof(T))](const gr::block& stock, stream_length& length) {
            length.items = bytes / item_size_of(stock);
        };
}

template <class T>
length_changer length_change(class_tag<gr::blocks::vector_source<T>> /*of*/,
                             const std::vector<T>& data, const bool& repeat, const unsigned& vlen,
                             const std::vector<gr::tag_t>& /*tags*/)
{
    return [made = stream_length{ double(data.size()) / vlen, repeat }](
               const gr::block& /*stock*/, stream_length& length) { length = made; };
}

inline length_changer length_change(class_tag<gr::blocks::file_source> /*of*/, const char* filename,
                                    bool repeat, uint64_t offset, uint64_t len)
{
    return [=, bytes = bytes_in(filename)](const gr::block& stock, stream_length& length) {
        const double rest = bytes / item_size_of(stock) - double(offset);
        length = { len > 0 ? std::min(rest, double(len)) : rest, repeat };
    };
}

inline length_changer length_change(class_tag<gr::blocks::file_source> of, size_t /*itemsize*/,
                                    const char* filename, bool repeat, uint64_t offset,
                                    uint64_t len)
{
    return length_change(of, filename, repeat, offset, len);
}

//! A compressed file counts as having a value in each byte.
inline length_changer length_change(class_tag<gr::blocks::wavfile_source> /*of*/,
                                    const char* filename, bool repeat)
{
    return [=, bytes = bytes_in(filename)](const gr::block& stock, stream_length& length) {
        const auto& source = dynamic_cast<const gr::blocks::wavfile_source&>(stock);
        length = { bytes / (std::max(source.bits_per_sample() / 8, 1) * source.channels()),
                   repeat };
    };
}

} // namespace gr::cldsp::preload
