// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/block.h>

namespace gr::cldsp {

/*!
 * \brief Maps byte v to `D` entries of a table, starting at index v * D. Past the table's end it
 * gives zeros.
 *
 * Each connected input has an output. A vector on the port `set_symbol_table`, or in a tag with
 * that key, replaces the table.
 */
template <class T>
class CLDSP_API chunks_to_symbols : public interpolator
{
public:
    using sptr = std::shared_ptr<chunks_to_symbols>;

    static sptr make(const std::vector<T>& symbol_table, unsigned D = 1,
                     const std::string& device = "", int max_batch = 0);

    virtual unsigned D() const = 0;
    virtual std::vector<T> symbol_table() const = 0;
    virtual void set_symbol_table(const std::vector<T>& symbol_table) = 0;

protected:
    using interpolator::interpolator;
};

using chunks_to_symbols_bc = chunks_to_symbols<gr_complex>;
using chunks_to_symbols_bf = chunks_to_symbols<float>;

} // namespace gr::cldsp
