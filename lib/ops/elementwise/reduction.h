// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "ops/samples.h"

#include <array>

namespace gr::cldsp::ops {

//! What sums and peaks share: the passes of kernels/elementwise/reduction.cl.
class reduction : public op
{
protected:
    reduction(const opencl::queue& owner, const std::string& kernel, bool places);

    //! The results that a pass leaves of so many terms.
    size_t parts_of(size_t terms) const { return divide_up(terms, d_terms_a_part); }

    void reserve_parts(size_t bytes);

    const opencl::queue& d_queue;
    opencl::kernel d_kernel;
    std::array<opencl::buffer, 2> d_parts; //!< Passes take turns with these.

private:
    size_t d_terms_a_part;
};

//! The sum of each `length` items. It carries an unfinished one from launch to launch.
class integrator : public reduction
{
public:
    integrator(const opencl::queue& owner, samples kind, int64_t length, size_t vlen);

    amount fit(amount limit) const override;
    void reserve(amount capacity) override;
    void run(const job& work) override;
    tag_map tag_places() const override;
    void advance(amount done) override;
    void restart() override { d_filled = 0; }
    void inherit_state(const op& previous) override;
    std::optional<chain_host> as_chain_host() override;

private:
    size_t d_width; //!< Floats in an item
    size_t d_filled = 0;
    std::array<opencl::buffer, 2> d_carried; //!< Before and after the next launch
};

//! The greatest element of one vector from each input, or with `places` its index and its input.
class peak_finder : public reduction
{
public:
    peak_finder(const opencl::queue& owner, size_t vlen, bool places);

    void reserve(amount capacity) override;
    void run(const job& work) override;

private:
    size_t d_vlen;
};

} // namespace gr::cldsp::ops
