// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/block.h>

#include <cstdlib>
#include <memory>
#include <vector>

namespace gr::cldsp {

/*!
 * \brief A chain of our blocks that runs on arrays, without a flowgraph.
 *
 * Output n of each block feeds input n of the next. Neighbours that were made under one
 * shared_context keep their items on the device. Calls continue one stream, so it does not matter
 * how the input is cut into calls, and the blocks' setters work between them.
 *
 * A block serves the pipeline or flowgraph that took it last. A pipeline that has lost a block, or
 * whose device has failed, throws std::runtime_error until reset() is called.
 */
class CLDSP_API pipeline
{
public:
    //! The items of one output.
    struct array {
        std::unique_ptr<void, void (*)(void*)> data{ nullptr, std::free };
        size_t items = 0;
    };

    /*!
     * Throws std::invalid_argument if the blocks' ports do not fit together.
     *
     * \param blocks In the order of the stream. The first may be a source.
     * \param inputs How many, where the first block lets one choose. 0 means the fewest that fit.
     * \param outputs Likewise for the last block. 0 means all, or one for each of its inputs.
     */
    explicit pipeline(std::vector<std::shared_ptr<block>> blocks, size_t inputs = 0,
                      size_t outputs = 0);
    pipeline(const pipeline&) = delete;
    pipeline& operator=(const pipeline&) = delete;
    ~pipeline();

    //! The bytes in an item of each port.
    std::vector<size_t> input_sizes() const;
    std::vector<size_t> output_sizes() const;

    //! Runs a chain with one input and one output. `Out` and `In` are items, or their elements.
    template <class Out, class In>
    std::vector<Out> run(const std::vector<In>& input)
    {
        feed({ input.data() }, items_in(input.size(), sizeof(In), sizeof(Out)));
        const array made = std::move(take().front());
        const auto* const first = static_cast<const Out*>(made.data.get());
        return std::vector<Out>(first, first + made.items * output_sizes().front() / sizeof(Out));
    }

    /*!
     * Runs so many `items` from each of the `inputs`, or from the source, through the chain.
     * `more` is how many will follow before take(), which saves moving the results.
     */
    void feed(const std::vector<const void*>& inputs, size_t items, size_t more = 0);

    //! For each output, what has been made since the last take().
    std::vector<array> take();

    //! Begins another stream, for which the blocks behave like new ones with their settings.
    void reset();

private:
    class state;

    size_t items_in(size_t values, size_t input_bytes, size_t output_bytes) const;

    std::unique_ptr<state> d_state;
};

} // namespace gr::cldsp
