// SPDX-License-Identifier: GPL-3.0-or-later
#include "ops/elementwise/tables.h"

#include "blocks/op_block.h"

#include <gnuradio/cldsp/add_const_v.h>
#include <gnuradio/cldsp/chunks_to_symbols.h>
#include <gnuradio/cldsp/multiply_const_v.h>
#include <gnuradio/cldsp/multiply_matrix.h>

namespace gr::cldsp {

using ops::table_use;

namespace {

//! The elements of a tuple, a list or any kind of vector.
std::vector<pmt::pmt_t> elements_of(const pmt::pmt_t& list)
{
    std::vector<pmt::pmt_t> all;
    for (size_t i = 0; i < pmt::length(list); ++i) {
        all.push_back(pmt::is_f32vector(list)   ? pmt::from_double(pmt::f32vector_ref(list, i))
                      : pmt::is_c32vector(list) ? pmt::from_complex(pmt::c32vector_ref(list, i))
                      : pmt::is_tuple(list)     ? pmt::tuple_ref(list, i)
                                                : pmt::vector_ref(list, i));
    }
    return all;
}

template <class T>
std::vector<T> numbers_of(const pmt::pmt_t& list)
{
    std::vector<T> values;
    for (const pmt::pmt_t& each : elements_of(list)) {
        if constexpr (std::is_same_v<T, float>) {
            values.push_back(pmt::to_float(each));
        } else {
            values.emplace_back(pmt::to_complex(each));
        }
    }
    return values;
}

template <class Interface, class T>
class table_block : public op_block<Interface, ops::with_table<T>>
{
public:
    using op_block<Interface, ops::with_table<T>>::op_block;

protected:
    std::vector<T> table() const
    {
        return this->with_op([](const ops::with_table<T>& op) { return op.table(); });
    }

    void set_table(const std::vector<T>& values)
    {
        this->with_op([&](ops::with_table<T>& op) { op.set_table(values); });
    }
};

template <class Interface, class T>
class vector_constant_block : public table_block<Interface, T>
{
public:
    vector_constant_block(const std::string& stem, table_use use, const std::vector<T>& k,
                          const std::string& device, int max_batch)
        : table_block<Interface, T>(stem + std::string(2, type_letter<T>), device, max_batch, use,
                                    k, k.size())
    {
    }

    std::vector<T> k() const override { return this->table(); }
    void set_k(const std::vector<T>& k) override { this->set_table(k); }
};

template <class T>
class multiply_matrix_impl : public table_block<multiply_matrix<T>, T>
{
public:
    using matrix = std::vector<std::vector<T>>;

    multiply_matrix_impl(const std::string& name, const matrix& rows, size_t columns,
                         const std::string& device, int max_batch)
        : table_block<multiply_matrix<T>, T>(name, device, max_batch, table_use::matrix, flat(rows),
                                             columns),
          d_rows(rows.size()),
          d_columns(columns)
    {
        this->listen("set_A", [this](const pmt::pmt_t& message) {
            matrix wanted;
            for (const pmt::pmt_t& row : elements_of(message)) {
                wanted.push_back(numbers_of<T>(row));
            }
            set_A(wanted);
        });
    }

    static bool has_columns(const matrix& rows, size_t columns)
    {
        return std::all_of(rows.begin(), rows.end(),
                           [&](const auto& row) { return row.size() == columns; });
    }

    matrix get_A() const override
    {
        const std::vector<T> values = this->table();
        matrix rows;
        for (auto row = values.begin(); row != values.end(); row += d_columns) {
            rows.emplace_back(row, row + d_columns);
        }
        return rows;
    }

    bool set_A(const matrix& new_A) override
    {
        if (new_A.size() != d_rows || !has_columns(new_A, d_columns)) {
            this->d_logger->warn("the matrix stays as it is: a new one needs {} rows of {}", d_rows,
                                 d_columns);
            return false;
        }
        this->set_table(flat(new_A));
        return true;
    }

private:
    static std::vector<T> flat(const matrix& rows)
    {
        std::vector<T> values;
        for (const std::vector<T>& row : rows) {
            values.insert(values.end(), row.begin(), row.end());
        }
        return values;
    }

    void after_launch(launch& last) override
    {
        if (this->tag_propagation_policy() != gr::block::TPP_CUSTOM) {
            return;
        }
        for (size_t input = 0; input < d_columns; ++input) {
            const std::vector<gr::tag_t> tags = tags_in(last, input, last.inputs);
            const std::vector<T> weights = tags.empty() ? std::vector<T>() : this->table();
            for (const gr::tag_t& tag : tags) {
                for (size_t output = 0; output < d_rows; ++output) {
                    if (weights[output * d_columns + input] != T()) {
                        add_tag(last, output, tag);
                    }
                }
            }
        }
    }

    const size_t d_rows;
    const size_t d_columns;
};

template <class T>
class chunks_to_symbols_impl : public table_block<chunks_to_symbols<T>, T>
{
public:
    chunks_to_symbols_impl(const std::vector<T>& symbols, unsigned dimension,
                           const std::string& device, int max_batch)
        : table_block<chunks_to_symbols<T>, T>(typed_name<uint8_t, T>("chunks_to_symbols"), device,
                                               max_batch, table_use::symbols, symbols, dimension)
    {
        this->listen(pmt::symbol_to_string(d_key), obey());
    }

    unsigned D() const override { return this->interpolation(); }
    std::vector<T> symbol_table() const override { return this->table(); }
    void set_symbol_table(const std::vector<T>& symbol_table) override
    {
        this->set_table(symbol_table);
    }

private:
    std::function<void(const pmt::pmt_t&)> obey()
    {
        return [this](const pmt::pmt_t& symbols) { this->set_table(numbers_of<T>(symbols)); };
    }

    //! A table in a tag holds from that item on.
    size_t before_launch(launch& next) override
    {
        const uint64_t first = next.first_input;
        size_t offered = next.inputs;
        for (const gr::tag_t& tag : tags_in(next, 0, offered, d_key)) {
            if (tag.offset == first) {
                this->try_message(tag.value, obey());
            } else {
                offered = std::min<uint64_t>(offered, tag.offset - first);
            }
        }
        return offered;
    }

    const pmt::pmt_t d_key = pmt::intern("set_symbol_table");
};

} // namespace

template <class T>
auto multiply_const_v<T>::make(const std::vector<T>& k, const std::string& device, int max_batch)
    -> sptr
{
    return gnuradio::make_block_sptr<vector_constant_block<multiply_const_v, T>>(
        "multiply_const_v", table_use::multiply, k, device, max_batch);
}

template <class T>
auto add_const_v<T>::make(const std::vector<T>& k, const std::string& device, int max_batch) -> sptr
{
    return gnuradio::make_block_sptr<vector_constant_block<add_const_v, T>>(
        "add_const_v", table_use::add, k, device, max_batch);
}

template <class T>
auto multiply_matrix<T>::make(const std::vector<std::vector<T>>& A,
                              tag_propagation_policy_t tag_propagation_policy,
                              const std::string& device, int max_batch) -> sptr
{
    const std::string name = typed_name<T, T>("multiply_matrix");
    const size_t columns = A.empty() ? 0 : A.front().size();
    if (!multiply_matrix_impl<T>::has_columns(A, columns)) {
        throw std::invalid_argument("cldsp." + name + ": the rows of A must all have one length");
    }
    sptr made =
        gnuradio::make_block_sptr<multiply_matrix_impl<T>>(name, A, columns, device, max_batch);
    made->set_tag_propagation_policy(tag_propagation_policy);
    return made;
}

template <class T>
auto chunks_to_symbols<T>::make(const std::vector<T>& symbol_table, unsigned D,
                                const std::string& device, int max_batch) -> sptr
{
    return gnuradio::make_block_sptr<chunks_to_symbols_impl<T>>(symbol_table, D, device, max_batch);
}

template class multiply_const_v<gr_complex>;
template class multiply_const_v<float>;
template class multiply_const_v<int32_t>;
template class add_const_v<gr_complex>;
template class add_const_v<float>;
template class add_const_v<int32_t>;
template class multiply_matrix<gr_complex>;
template class multiply_matrix<float>;
template class chunks_to_symbols<gr_complex>;
template class chunks_to_symbols<float>;

} // namespace gr::cldsp
