// SPDX-License-Identifier: GPL-3.0-or-later
#include "opencl/thread_pool.h"
#include "opencl/transfer_strategies.h"

#include <gnuradio/cldsp/error.h>

#include <algorithm>
#include <cstring>

namespace gr::cldsp::opencl {

namespace {

//! The bus moves one chunk while the host copies the next.
constexpr size_t chunk_bytes = size_t{ 4 } << 20;

//! What one command moves: a part of a large piece, or several small ones.
struct chunk : piece {
    char* staged;
    std::vector<piece> parts;

    //! Copies the parts from the host's memory to the staging memory, or back.
    void copy(bool up) const
    {
        if (parts.size() == 1) {
            void* const own = parts.front().host;
            copy_together(copying_pool(), up ? staged : own, up ? own : staged, bytes,
                          landing::memory);
            return;
        }
        copying_pool().share(bytes, [&](size_t start, size_t count) {
            const auto is_earlier = [&](const piece& each) { return each.offset < offset + start; };
            for (auto part = std::partition_point(parts.begin(), parts.end(), is_earlier);
                 part != parts.end() && part->offset < offset + start + count; ++part) {
                char* const place = staged + (part->offset - offset);
                std::memcpy(up ? place : part->host, up ? part->host : place, part->bytes);
            }
        });
    }
};

class staging_area
{
public:
    void reserve(const queue& owner, size_t bytes)
    {
        if (bytes > size()) {
            d_memory = std::make_unique<mapped_buffer>(owner, buffer(owner, bytes, placement::host),
                                                       CL_MAP_READ | CL_MAP_WRITE);
        }
    }

    std::vector<chunk> lay_out(const std::vector<piece>& pieces) const
    {
        std::vector<chunk> chunks;
        size_t used = 0;
        for (const piece& whole : pieces) {
            if (whole.bytes > size() - used) {
                throw device_error("a transfer would pass the end of the staging memory");
            }
            for (size_t done = 0; done < whole.bytes; done += chunk_bytes) {
                const piece part{ static_cast<char*>(whole.host) + done, whole.memory,
                                  whole.offset + done, std::min(chunk_bytes, whole.bytes - done) };
                if (chunks.empty() || !chunks.back().is_followed_by(part) ||
                    chunks.back().bytes + part.bytes > chunk_bytes) {
                    chunks.push_back({ { nullptr, part.memory, part.offset, 0 },
                                       d_memory->data() + used + done });
                }
                chunks.back().bytes += part.bytes;
                chunks.back().parts.push_back(part);
            }
            used += whole.bytes;
        }
        return chunks;
    }

private:
    size_t size() const { return d_memory ? d_memory->size() : 0; }

    std::unique_ptr<mapped_buffer> d_memory;
};

class staged_transfer : public transfer
{
public:
    explicit staged_transfer(const queue& owner) : d_queue(owner) {}

    void reserve(size_t upload_bytes, size_t download_bytes) override
    {
        d_outbound.reserve(d_queue, upload_bytes);
        d_inbound.reserve(d_queue, download_bytes);
    }

    void upload(const std::vector<piece>& pieces, cl::Event* done) override
    {
        const std::vector<chunk> chunks = d_outbound.lay_out(pieces);
        for (const chunk& each : chunks) {
            each.copy(true);
            d_queue.write(*each.memory, each.offset, each.staged, each.bytes,
                          &each == &chunks.back() ? done : nullptr);
            if (each.bytes == chunk_bytes) {
                d_queue.flush();
            }
        }
    }

    void start_download(const std::vector<piece>& pieces, const cl::Event* after) override
    {
        d_coming = d_inbound.lay_out(pieces);
        d_arrivals.assign(d_coming.size(), {});
        for (size_t i = 0; i < d_coming.size(); ++i) {
            const chunk& each = d_coming[i];
            d_queue.read(*each.memory, each.offset, each.staged, each.bytes, &d_arrivals[i],
                         i == 0 ? after : nullptr);
        }
    }

    void finish_download() override
    {
        if (d_coming.empty()) {
            d_queue.finish();
        }
        for (size_t i = 0; i < d_coming.size(); ++i) {
            d_queue.wait(d_arrivals[i]);
            d_coming[i].copy(false);
        }
        d_arrivals.clear();
    }

private:
    const queue& d_queue;
    staging_area d_outbound;
    staging_area d_inbound;
    std::vector<chunk> d_coming;
    std::vector<cl::Event> d_arrivals; //!< For each of those
};

} // namespace

std::unique_ptr<transfer> make_staged_transfer(const queue& owner)
{
    return std::make_unique<staged_transfer>(owner);
}

} // namespace gr::cldsp::opencl
