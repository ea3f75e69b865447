// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/block.h>

#include <complex>
#include <type_traits>
#include <variant>

namespace gr::cldsp {

//! A number for a kernel's scalar parameter. It is converted to the type that the kernel declares.
class kernel_arg
{
public:
    using value_type = std::variant<int64_t, uint64_t, double, std::complex<double>>;

    template <class T>
    kernel_arg(const T& number) // NOLINT(google-explicit-constructor)
    {
        if constexpr (std::is_floating_point_v<T>) {
            d_value = double(number);
        } else if constexpr (std::is_signed_v<T>) {
            d_value = int64_t(number);
        } else if constexpr (std::is_unsigned_v<T>) {
            d_value = uint64_t(number);
        } else {
            d_value = value_type(number);
        }
    }

    const value_type& value() const { return d_value; }

private:
    value_type d_value;
};

/*!
 * \brief Runs your own OpenCL C, with one work-item for each output.
 *
 * The kernel's parameters are a pointer for each input, a pointer for each output, and then a
 * scalar for each of `args`. It needs no bounds check. It may also declare `uint item_count` and
 * `ulong first_item`, which the block fills in. See docs/custom-kernels.md.
 */
class CLDSP_API kernel : public block
{
public:
    using sptr = std::shared_ptr<kernel>;

    /*!
     * \param source OpenCL C, or the path of a file of it, of up to 1 MiB
     * \param name The kernel function to run
     * \param input_types For each port "complex", "float", "int", "short", "byte", a NumPy name
     *        such as "uint16", or an OpenCL name such as "short2". There may be none.
     * \param output_types The same for the outputs, of which there is at least one
     * \param args The values of the scalar parameters
     * \param history How many earlier items come before the new ones in each input, so that the
     *        item for out[i] is in[i + history]. They start as zeros.
     * \param vlen The elements in an item of every port. Each has a work-item.
     * \param tables The values behind each `global const` pointer that follows the outputs
     * \param decimation, interpolation Every `decimation` inputs give `interpolation` outputs. A
     * launch holds a whole number of such groups. \param state The initial state. If it is not
     * empty, two pointers follow the tables: one to the state that the last launch left, and one to
     * the state for the next launch
     */
    static sptr make(const std::string& source, const std::string& name,
                     const std::vector<std::string>& input_types,
                     const std::vector<std::string>& output_types,
                     const std::vector<kernel_arg>& args = {}, int history = 0,
                     const std::string& device = "", int max_batch = 0, int vlen = 1,
                     const std::vector<std::vector<kernel_arg>>& tables = {}, int decimation = 1,
                     int interpolation = 1, const std::vector<kernel_arg>& state = {});

    virtual std::vector<kernel_arg> args() const = 0;

    //! All new values take effect on the same item.
    virtual void set_args(const std::vector<kernel_arg>& args) = 0;

    //! Sets one value, by its index in `args` or by the parameter's name.
    virtual void set_arg(int index, const kernel_arg& value) = 0;
    virtual void set_arg(const std::string& name, const kernel_arg& value) = 0;

    //! A table's length cannot change. set_tables() changes all tables on the same item.
    virtual void set_table(int index, const std::vector<kernel_arg>& values) = 0;
    virtual void set_tables(const std::vector<std::vector<kernel_arg>>& tables) = 0;

protected:
    using block::block;
};

} // namespace gr::cldsp
