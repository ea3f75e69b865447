// SPDX-License-Identifier: GPL-3.0-or-later
#include "opencl/team.h"
#include "opencl/transfer_strategies.h"

#include <gnuradio/cldsp/error.h>

#include <algorithm>

namespace gr::cldsp::opencl {

namespace {

//! The bus moves one chunk while the host copies the next.
constexpr size_t chunk_bytes = size_t{ 4 } << 20;

//! A part of a piece and its place in the staging memory.
struct chunk : piece {
    char* staged;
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
                chunks.push_back(
                    { { static_cast<char*>(whole.host) + done, whole.memory, whole.offset + done,
                        std::min(chunk_bytes, whole.bytes - done) },
                      d_memory->data() + used + done });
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

    strategy kind() const override { return strategy::staged; }

    void reserve(size_t upload_bytes, size_t download_bytes) override
    {
        d_outbound.reserve(d_queue, upload_bytes);
        d_inbound.reserve(d_queue, download_bytes);
    }

    void upload(const std::vector<piece>& pieces) override
    {
        for (const chunk& each : d_outbound.lay_out(pieces)) {
            copy_together(copying_team(), each.staged, each.host, each.bytes, landing::memory);
            d_queue.write(*each.memory, each.offset, each.staged, each.bytes);
            if (each.bytes == chunk_bytes) {
                d_queue.flush();
            }
        }
    }

    void download(const std::vector<piece>& pieces) override
    {
        const std::vector<chunk> chunks = d_inbound.lay_out(pieces);
        const bool all_at_once = chunks.empty() || d_queue.shared();
        std::vector<cl::Event> arrived(chunks.size());
        for (size_t i = 0; i < chunks.size(); ++i) {
            d_queue.read(*chunks[i].memory, chunks[i].offset, chunks[i].staged, chunks[i].bytes,
                         all_at_once ? nullptr : &arrived[i]);
        }
        if (all_at_once) {
            d_queue.finish();
        }
        for (size_t i = 0; i < chunks.size(); ++i) {
            if (!all_at_once) {
                d_queue.wait(arrived[i]);
            }
            copy_together(copying_team(), chunks[i].host, chunks[i].staged, chunks[i].bytes,
                          landing::memory);
        }
    }

private:
    const queue& d_queue;
    staging_area d_outbound;
    staging_area d_inbound;
};

} // namespace

std::unique_ptr<transfer> make_staged_transfer(const queue& owner)
{
    return std::make_unique<staged_transfer>(owner);
}

} // namespace gr::cldsp::opencl
