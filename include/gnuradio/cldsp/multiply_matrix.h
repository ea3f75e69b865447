// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/block.h>

namespace gr::cldsp {

/*!
 * \brief Output i is the sum over j of A[i][j] times input j.
 *
 * With TPP_CUSTOM, tags go only where A is not zero. The port `set_A` takes a list of rows.
 */
template <class T>
class CLDSP_API multiply_matrix : public block
{
public:
    using sptr = std::shared_ptr<multiply_matrix>;

    static sptr make(const std::vector<std::vector<T>>& A,
                     tag_propagation_policy_t tag_propagation_policy = TPP_ALL_TO_ALL,
                     const std::string& device = "", int max_batch = 0);

    virtual std::vector<std::vector<T>> get_A() const = 0;

    //! Returns false, and changes nothing, if the new matrix has another shape.
    virtual bool set_A(const std::vector<std::vector<T>>& new_A) = 0;

protected:
    using block::block;
};

using multiply_matrix_cc = multiply_matrix<gr_complex>;
using multiply_matrix_ff = multiply_matrix<float>;

} // namespace gr::cldsp
