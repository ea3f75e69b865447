// SPDX-License-Identifier: GPL-3.0-or-later
#include "ops/reshaping/gather.h"
#include "runtime/runner.h"

#include <gnuradio/cldsp/deinterleave.h>
#include <gnuradio/cldsp/interleave.h>
#include <gnuradio/cldsp/stream_to_streams.h>
#include <gnuradio/cldsp/stream_to_vector.h>
#include <gnuradio/cldsp/streams_to_stream.h>
#include <gnuradio/cldsp/streams_to_vector.h>
#include <gnuradio/cldsp/vector_to_stream.h>
#include <gnuradio/cldsp/vector_to_streams.h>

namespace gr::cldsp {

namespace {

constexpr bool dealing = true;
constexpr bool collecting = false;

template <class Interface>
auto make_commutator(const std::string& name, const ops::commutator::design& wanted,
                     const std::string& device, int max_batch)
{
    return make_plain_block<Interface>(
        make_runner<ops::commutator>(name, device, max_batch, wanted));
}

} // namespace

auto stream_to_vector::make(size_t itemsize, size_t nitems_per_block, const std::string& device,
                            int max_batch) -> sptr
{
    return make_plain_block<stream_to_vector>(make_runner<ops::regroup>(
        "stream_to_vector", device, max_batch, itemsize, nitems_per_block, false));
}

auto vector_to_stream::make(size_t itemsize, size_t nitems_per_block, const std::string& device,
                            int max_batch) -> sptr
{
    return make_plain_block<vector_to_stream>(make_runner<ops::regroup>(
        "vector_to_stream", device, max_batch, itemsize, nitems_per_block, true));
}

auto streams_to_vector::make(size_t itemsize, size_t nstreams, const std::string& device,
                             int max_batch) -> sptr
{
    return make_commutator<streams_to_vector>(
        "streams_to_vector", { collecting, itemsize, nstreams, true }, device, max_batch);
}

auto vector_to_streams::make(size_t itemsize, size_t nstreams, const std::string& device,
                             int max_batch) -> sptr
{
    return make_commutator<vector_to_streams>(
        "vector_to_streams", { dealing, itemsize, nstreams, true }, device, max_batch);
}

auto stream_to_streams::make(size_t itemsize, size_t nstreams, const std::string& device,
                             int max_batch) -> sptr
{
    return make_commutator<stream_to_streams>(
        "stream_to_streams", { dealing, itemsize, nstreams, false }, device, max_batch);
}

auto streams_to_stream::make(size_t itemsize, size_t nstreams, const std::string& device,
                             int max_batch) -> sptr
{
    return make_commutator<streams_to_stream>(
        "streams_to_stream", { collecting, itemsize, nstreams, false }, device, max_batch);
}

auto interleave::make(size_t itemsize, unsigned blocksize, const std::string& device, int max_batch)
    -> sptr
{
    return make_commutator<interleave>("interleave", { collecting, itemsize, {}, false, blocksize },
                                       device, max_batch);
}

auto deinterleave::make(size_t itemsize, unsigned blocksize, const std::string& device,
                        int max_batch) -> sptr
{
    return make_commutator<deinterleave>(
        "deinterleave", { dealing, itemsize, {}, false, blocksize }, device, max_batch);
}

} // namespace gr::cldsp
