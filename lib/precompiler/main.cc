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
        std::vector<size_t> sizes; // To know them, PoCL must compile.
        return where.program(source, argv[2]).getInfo(CL_PROGRAM_BINARY_SIZES, &sizes) == CL_SUCCESS
                   ? 0
                   : 1;
    } catch (const std::exception& error) {
        std::cerr << error.what() << '\n';
        return 1;
    }
}
