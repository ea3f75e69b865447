// SPDX-License-Identifier: GPL-3.0-or-later
#include "ops/elementwise/elementwise.h"
#include "compat/adapters.h"
#include "compat/kernel_file.h"
#include "runtime/runner.h"

#include <atomic>
#include <cmath>
#include <map>
#include <set>

namespace gr::cldsp::compat {

using ops::formula;

namespace {

formula formula_for(const std::string& function, int type)
{
    const auto c = ops::type_of<gr_complex>;
    const auto f = ops::type_of<float>;
    const auto pair = ops::type_of<cl_float2>;
    const auto item = type == complex_items ? c : type == float_items ? f : ops::type_of<int32_t>;
    // A real constant, which OpenCL applies to both parts of a complex item.
    const auto k = type == int_items ? item : f;
    const char* const product = type == complex_items ? "complex_multiply" : "multiply";

    const std::map<std::string, formula> formulas{
        { "a * b", { product, formula::join, item, item } },
        { "a + b", { "add", formula::join, item, item } },
        { "a - b", { "subtract", formula::join, item, item } },
        { "a * conj(b)", { "multiply_conjugate", formula::join, c, c } },
        { "0 * a * b", { "zero", formula::join, item, item } },
        { "a * k", { "multiply", formula::map, item, item, k } },
        { "a + k", { "add", formula::map, item, item, k } },
        { "a - k", { "subtract", formula::map, item, item, k } },
        { "conj(a)", { "conjugate", formula::map, c, c } },
        { "0 * a", { "zero", formula::map, item, item, k } },
        { "magnitude", { "magnitude", formula::map, c, f } },
        { "angle", { "angle", formula::map, c, f } },
        { "to polar", { "to_polar", formula::split, c, f } },
        { "from polar", { "from_polar", formula::join, f, c } },
        { "log", { "unfloored_log10", formula::map, f, f, pair } },
        { "snr", { "level_gap", formula::join, f, f, pair } },
        { "phase step", { "phase_step", formula::pair, c, f } },
    };
    formula found = formulas.at(function);
    if (std::set<std::string>{ "zero", "unfloored_log10", "level_gap" }.count(found.function) > 0) {
        found.definitions = kernel_file("formulas");
    }
    return found;
}

opencl::argument encode(int type, const std::vector<double>& constants)
{
    if (constants.size() == 2) {
        return cl_float2{ { float(constants[0]), float(constants[1]) } };
    }
    const double k = constants.empty() ? 0 : constants.front();
    if (type != int_items) {
        return float(k);
    }
    if (!(std::trunc(k) >= INT32_MIN && std::trunc(k) <= INT32_MAX)) {
        throw std::invalid_argument("the constant " + std::to_string(k) +
                                    " does not fit a 32-bit integer");
    }
    return int32_t(k);
}

std::unique_ptr<runner> formula_runner(const std::string& name, const std::string& function,
                                       int type, const std::vector<double>& constants,
                                       const std::string& device, int max_batch)
{
    return runner::make(name, device, max_batch, [&](const opencl::queue& queue) {
        return std::make_unique<ops::elementwise>(queue, formula_for(function, type), 1,
                                                  encode(type, constants));
    });
}

class with_constant_impl : public with_constant
{
public:
    with_constant_impl(std::unique_ptr<runner> made, int type, double k)
        : with_constant(std::move(made)), d_type(type), d_k(k)
    {
    }

    double k() const override { return d_k; }

    void set_k(double k) override
    {
        get_runner().with_op<ops::elementwise>([&](ops::elementwise& op) {
            op.set_constant(encode(d_type, { k }));
            d_k = k;
        });
    }

#ifdef GR_CTRLPORT
    void setup_rpc() override
    {
        const pmt::pmt_t least = pmt::from_double(INT32_MIN);
        const pmt::pmt_t most = pmt::from_double(INT32_MAX);
        const pmt::pmt_t usual = pmt::from_double(1);
        add_rpc_variable(std::make_shared<rpcbasic_register_get<with_constant, double>>(
            alias(), "Constant", &with_constant::k, least, most, usual, "", "The constant k",
            RPC_PRIVLVL_MIN, DISPTIME | DISPOPTSTRIP));
        add_rpc_variable(std::make_shared<rpcbasic_register_set<with_constant, double>>(
            alias(), "Constant", &with_constant::set_k, least, most, usual, "", "The constant k",
            RPC_PRIVLVL_MIN, DISPNULL));
    }
#endif

private:
    const int d_type;
    std::atomic<double> d_k;
};

} // namespace

auto elementwise::make(const std::string& name, const std::string& function, int type,
                       const std::vector<double>& constants, const std::string& device,
                       int max_batch) -> sptr
{
    return make_plain_block<elementwise>(
        formula_runner(name, function, type, constants, device, max_batch));
}

auto with_constant::make(const std::string& function, int type, double k, const std::string& device,
                         int max_batch) -> sptr
{
    return gnuradio::make_block_sptr<with_constant_impl>(
        formula_runner("clMathConst", function, type, { k }, device, max_batch), type, k);
}

} // namespace gr::cldsp::compat
