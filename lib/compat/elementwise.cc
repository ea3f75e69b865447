// SPDX-License-Identifier: GPL-3.0-or-later
#include "ops/elementwise.h"
#include "blocks/driver.h"
#include "compat/adapters.h"

#include <cmath>
#include <map>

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
        { "snr", { "level_gap", formula::combine, f, f, pair } },
        { "phase step", { "phase_step", formula::pair, c, f } },
    };
    return formulas.at(function);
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

class elementwise_impl : public elementwise
{
public:
    elementwise_impl(std::unique_ptr<driver> made, int type)
        : elementwise(std::move(made)), d_type(type)
    {
    }

    void set_constants(const std::vector<double>& constants) override
    {
        drive().with_op<ops::elementwise>(
            [&](ops::elementwise& op) { op.set_constant(encode(d_type, constants)); });
    }

private:
    const int d_type;
};

} // namespace

auto elementwise::make(const std::string& name, const std::string& function, int type,
                       const std::vector<double>& constants, const std::string& device,
                       int max_batch) -> sptr
{
    auto made = driver::make(name, device, max_batch, [&](const opencl::queue& queue) {
        return std::make_unique<ops::elementwise>(queue, formula_for(function, type), 1,
                                                  encode(type, constants));
    });
    return gnuradio::make_block_sptr<elementwise_impl>(std::move(made), type);
}

} // namespace gr::cldsp::compat
