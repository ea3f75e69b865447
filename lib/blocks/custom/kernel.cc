// SPDX-License-Identifier: GPL-3.0-or-later
#include "ops/custom/user_kernel.h"
#include "runtime/runner.h"

#include <gnuradio/cldsp/kernel.h>

namespace gr::cldsp {

namespace {

std::vector<ops::scalar> values_of(const std::vector<kernel_arg>& args)
{
    std::vector<ops::scalar> values;
    values.reserve(args.size());
    for (const kernel_arg& each : args) {
        values.push_back(each.value());
    }
    return values;
}

std::vector<std::vector<ops::scalar>> tables_of(const std::vector<std::vector<kernel_arg>>& tables)
{
    std::vector<std::vector<ops::scalar>> all(tables.size());
    std::transform(tables.begin(), tables.end(), all.begin(), values_of);
    return all;
}

class kernel_impl : public kernel
{
    using op = ops::user_kernel;

public:
    explicit kernel_impl(std::unique_ptr<runner> made) : kernel(std::move(made)) {}

    std::vector<kernel_arg> args() const override
    {
        return get_runner().with_op<op>([](const op& user) {
            return std::vector<kernel_arg>(user.values().begin(), user.values().end());
        });
    }

    void set_args(const std::vector<kernel_arg>& args) override
    {
        get_runner().with_op<op>([&](op& user) { user.set_values(values_of(args)); });
    }

    void set_arg(int index, const kernel_arg& value) override
    {
        get_runner().with_op<op>([&](op& user) {
            if (index < 0 || size_t(index) >= user.values().size()) {
                throw std::invalid_argument("index is " + std::to_string(index) +
                                            ", but args has " +
                                            std::to_string(user.values().size()) + " values");
            }
            replace(user, index, value);
        });
    }

    void set_arg(const std::string& name, const kernel_arg& value) override
    {
        get_runner().with_op<op>([&](op& user) { replace(user, user.index_of(name), value); });
    }

    void set_table(int index, const std::vector<kernel_arg>& values) override
    {
        get_runner().with_op<op>([&](op& user) {
            user.set_tables(
                ops::in_range("the table's index", index, 0, int64_t(user.table_count()) - 1),
                { values_of(values) });
        });
    }

    void set_tables(const std::vector<std::vector<kernel_arg>>& tables) override
    {
        get_runner().with_op<op>([&](op& user) {
            ops::count_in_range("the number of tables", tables.size(), user.table_count(),
                                user.table_count());
            user.set_tables(0, tables_of(tables));
        });
    }

private:
    static void replace(op& user, size_t index, const kernel_arg& value)
    {
        std::vector<ops::scalar> values = user.values();
        values[index] = value.value();
        user.set_values(values);
    }
};

} // namespace

auto kernel::make(const std::string& source, const std::string& name,
                  const std::vector<std::string>& input_types,
                  const std::vector<std::string>& output_types, const std::vector<kernel_arg>& args,
                  int history, const std::string& device, int max_batch, int vlen,
                  const std::vector<std::vector<kernel_arg>>& tables, int decimation,
                  int interpolation, const std::vector<kernel_arg>& state) -> sptr
{
    return gnuradio::make_block_sptr<kernel_impl>(
        runner::make("kernel", device, max_batch, [&](const opencl::queue& queue) {
            return std::make_unique<ops::user_kernel>(
                queue, ops::user_kernel_design{ ops::user_source::from_either(source), name,
                                                input_types, output_types, values_of(args), history,
                                                false, vlen, tables_of(tables), decimation,
                                                interpolation, values_of(state) });
        }));
}

} // namespace gr::cldsp
