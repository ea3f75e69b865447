// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "opencl/device.h"

#include <array>
#include <chrono>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <utility>

namespace gr::cldsp::opencl {

//! How work is laid out: many narrow work-items for a GPU, few wide ones for a CPU.
enum class kernel_style { gpu, cpu };

//! A program that is built sooner than this was in the driver's cache.
constexpr std::chrono::milliseconds cached_within{ 250 };

//! An OpenCL context on one device, with the programs built in it. Safe to share among threads.
class context : public std::enable_shared_from_this<context>
{
public:
    //! Without a `style`, the device's type decides. A `shared` one is for several blocks.
    explicit context(const opencl::device& target, std::optional<kernel_style> style = {},
                     bool shared = false);

    const opencl::device& device() const { return d_device; }
    const cl::Context& handle() const { return d_handle; }
    kernel_style style() const { return d_style; }
    bool shared() const { return d_shared; }

    //! Builds `source`, or finds it built. With `aside`, a second process goes first.
    cl::Program program(const std::string& source, const std::string& options, bool aside = false);

    //! It never waits for a compiler.
    std::optional<cl::Program> find_program(const std::string& source, const std::string& options);

    size_t programs_built();

    //! The options and the source of one of those programs.
    const std::pair<std::string, std::string>& text_of(cl_program built);

    //! Does what precompile.h says for one of those programs, once for each size of group.
    void precompile(cl_program built, const std::array<size_t, 3>& group);

    /*!
     * Intel's driver from 21.44 to 23.21 reads its table of mapped buffers without a lock in every
     * read and write call. Those calls hold this mutex, and so does whatever changes the table (a
     * buffer's first map, its release). Nobody holds it while waiting. If transfers shared it, they
     * could starve a thread that maps.
     */
    std::mutex& map_table_mutex() { return d_map_table_mutex; }

private:
    cl::Program build(const std::string& source, const std::string& options) const;

    opencl::device d_device;
    kernel_style d_style;
    bool d_shared;
    cl::Context d_handle;
    std::mutex d_map_table_mutex;
    std::mutex d_programs_mutex;
    std::map<std::pair<std::string, std::string>, cl::Program> d_programs;
    std::map<std::pair<std::string, std::string>, std::mutex> d_building; //!< Held by its builder
    std::set<std::pair<cl_program, std::array<size_t, 3>>> d_precompiled;
};

} // namespace gr::cldsp::opencl
