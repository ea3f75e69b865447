// SPDX-License-Identifier: GPL-3.0-or-later
// The second process of opencl/precompile.h. Arguments: a device's selector and the build options.
// The source comes on standard input.
#include "opencl/context.h"
#include "opencl/selector.h"

#include <iostream>
#include <iterator>

int main(int argc, char** argv)
{
    using namespace gr::cldsp::opencl;
    try {
        if (argc != 3) {
            throw std::invalid_argument("this is a helper of gr-cldsp's library, not a command");
        }
        const std::string source(std::istreambuf_iterator<char>(std::cin), {});
        context where(select_device(argv[1]));
        cl::Program program = where.program(source, argv[2]);
        // Drivers put off part of the work until one of these is asked for.
        std::vector<cl::Kernel> kernels;
        std::vector<size_t> sizes;
        return program.createKernels(&kernels) != CL_SUCCESS ||
               program.getInfo(CL_PROGRAM_BINARY_SIZES, &sizes) != CL_SUCCESS;
    } catch (const std::exception& error) {
        std::cerr << error.what() << '\n';
        return 1;
    }
}
