// SPDX-License-Identifier: GPL-3.0-or-later
#include "harness/catalogue.h"
#include "harness/checking.h"
#include "harness/tool.h"
#include "ops/custom/user_source.h"

#include <gnuradio/cldsp/kernel.h>

namespace {

using namespace gr::cldsp::harness;

//! With no reference, what can be checked is that the output does not depend on the launches.
double difference_between_cuts(const workload& work, const target& on)
{
    const circuit whole = work.ours(on);
    const std::vector<bytes> inputs = check_inputs(work, whole);
    const target finely{ on.device, on.max_batch == 997 ? 499 : 997 };
    // As bytes, so that NaN equals itself.
    return run_through(whole, inputs) == run_through(work.ours(finely), inputs) ? 0 : 1;
}

} // namespace

int main(int argc, char** argv)
{
    bool one = false;
    bool two = false;
    bool complex = false;
    bool real = false;
    bool integer = false;
    int history = 0;
    std::string file;
    std::string name;
    std::string like;
    tool program("test-clkernel", "Checks and times a kernel of your own");
    program.flag("1to1", one, "one input and one output");
    program.flag("2to1", two, "two inputs and one output");
    program.flag("complex", complex, "the items are complex");
    program.flag("float", real, "the items are floats");
    program.flag("int", integer, "the items are 32-bit integers");
    program.text("kernelfile", file, "the file of OpenCL C (required)");
    program.text("fnname", name, "the kernel function (required)");
    program.count("history", history, "the earlier items that come before the new ones", 0);
    program.text("like", like, "a stock block that it must equal, such as multiply_cc");
    program.require({ "kernelfile", "fnname" });

    return program.run(argc, argv, [&] {
        if (one == two || complex + real + integer != 1) {
            throw std::invalid_argument(
                "give one of --1to1 and --2to1, and one of --complex, --float and --int");
        }
        const std::string text = gr::cldsp::ops::user_source::from_file(file).text;
        program.out() << "Function: " << name << "\nFile: " << file << "\n\n" << text;

        const std::string type = complex ? "complex" : real ? "float" : "int";
        workload work{ name, "Kernel " + name, [&](const target& on) {
                          return chain({ gr::cldsp::kernel::make(
                              file, name, std::vector<std::string>(two ? 2 : 1, type), { type }, {},
                              history, on.device, on.max_batch) });
                      } };
        work.input = work.output = integer ? element::i32 : element::f32;
        work.sample_bytes = complex ? sizeof(gr_complex) : sizeof(float);
        if (like.empty()) {
            work.own_check = difference_between_cuts;
            work.tolerance = 0;
            program.out() << "\nWithout --like there is no reference. The check is only that the "
                             "output does not depend on the size of the launches.\n";
        } else {
            const workload reference = workload_named(like);
            if (reference.stock.empty() || reference.sample_bytes != work.sample_bytes ||
                reference.stock.front()().inputs.size() != (two ? 2U : 1U)) {
                throw std::invalid_argument(like + " has no stock block with the kernel's inputs");
            }
            work.stock = reference.stock;
            work.tolerance = reference.tolerance;
        }
        program.report(work);
    });
}
