// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "opencl/merged_kernels.h"
#include "opencl/scratch.h"

namespace gr::cldsp::opencl {

/*!
 * Makes like launches of independent ops into one. The ops know nothing of it.
 *
 * While it records, launches on its queue are only noted, each in the lane of its op. Any other
 * command has them enqueued first. Where several lanes of a step have the same kernel next, those
 * launches become one of the kernel's batch form (batch_source.h). That needs each parameter's
 * buffers in one slab, so buffers that are scattered are moved into a new one. A launch on slices
 * takes the batch form even if it is alone. Until that has been compiled, it works on copies.
 *
 * Say that four lanes each launch a demodulator and a filter, and that the second has had to copy
 * its history first. The lanes are zipped from the longest on, and nine launches become three:
 *
 *     lane 0:        demodulate  filter
 *     lane 1:  copy  demodulate  filter    ==>    copy, demodulate x 4, filter x 4
 *     lane 2:        demodulate  filter
 *     lane 3:        demodulate  filter
 */
class batcher
{
public:
    //! Fewer launches than `least_lanes` stay as they are.
    batcher(const queue& owner, merged_kernels& kernels, size_t least_lanes)
        : d_queue(owner), d_kernels(kernels), d_least_lanes(least_lanes)
    {
    }

    //! Records while it lives, and drops whatever has not been flushed by its end.
    class recording
    {
    public:
        //! The tables of arguments go through `memory`.
        recording(batcher& owner, scratch& memory);
        recording(const recording&) = delete;
        recording& operator=(const recording&) = delete;
        ~recording();

    private:
        batcher& d_owner;
    };

    //! Later launches may depend on all earlier ones. So many `lanes` will share the device.
    void next_step(size_t lanes);
    size_t lanes() const { return d_lane_count; }

    //! Later launches depend on no others of this step. At the next flush, `width` is set to the
    //! number of lanes that share the last of them.
    void next_lane(unsigned* width = nullptr);

    //! Enqueues all that has been noted.
    void flush();

private:
    friend class kernel;

    struct launch {
        kernel* which;
        size_t groups;
        size_t group_size;
        size_t rows;
        size_t first_argument;
        size_t arguments;
        unsigned* width;
    };

    //! Launches that are to be one, if they are several.
    struct batch {
        std::vector<const launch*> members;
        kernel* merged = nullptr;
        size_t first_word = 0;
    };

    void note(kernel& which, size_t groups, size_t group_size, size_t rows,
              const std::vector<argument>& arguments);
    void expect(const kernel& which, size_t group_size, const std::vector<argument>& arguments);
    void clear();

    void zip(size_t first_lane, size_t end_lane, std::vector<batch>& batches) const;
    template <class Arguments>
    kernel* batch_form(const kernel& plain, size_t group_size, const Arguments& give_arguments);
    std::vector<const storage*> slabs_of(const batch& like, size_t parameter) const;
    void gather_buffers(const batch& like);
    void split_by_slabs(const batch& like, std::vector<batch>& batches) const;
    void write_table(std::vector<batch>& batches);
    void enqueue(const batch& each);
    void enqueue_alone(const launch& each);
    bool has_slices(const launch& each) const;

    std::vector<argument> arguments_of(const launch& each) const;
    storage* memory_of(const launch& each, size_t index) const
    {
        return d_arguments[each.first_argument + index].memory();
    }

    const queue& d_queue;
    merged_kernels& d_kernels;
    const size_t d_least_lanes;
    scratch* d_scratch = nullptr;
    std::map<std::tuple<cl_program, std::string, size_t>, merged_kernels::entry*> d_forms;
    buffer d_table;
    std::vector<buffer> d_copies; //!< Of slices, for each parameter

    std::vector<launch> d_launches;
    std::vector<argument> d_arguments;
    std::vector<size_t> d_lanes{ 0 }; //!< The first launch of each
    std::vector<size_t> d_steps{ 0 }; //!< The first lane of each
    unsigned* d_width = nullptr;
    size_t d_lane_count = 1;
};

} // namespace gr::cldsp::opencl
