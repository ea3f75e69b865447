// SPDX-License-Identifier: GPL-3.0-or-later
#include "blocks/op_block.h"
#include "ops/reshaping/retiming.h"

#include <gnuradio/cldsp/probe_signal.h>
#include <gnuradio/cldsp/probe_signal_v.h>

namespace gr::cldsp {

namespace {

//! `Level` is one `T`, or a vector of them.
template <class Interface, class T, class Level>
class probe_impl : public op_block<Interface, ops::sampler>
{
public:
    probe_impl(const std::string& name, size_t size, const std::string& device, int max_batch)
        : op_block<Interface, ops::sampler>(name, device, max_batch, size * sizeof(T)),
          d_latest(size)
    {
        this->set_output_signature(gr::io_signature::make(0, 0, 0));
    }

    Level level() const override
    {
        const std::lock_guard lock(d_mutex);
        if constexpr (std::is_same_v<Level, T>) {
            return d_latest.front();
        } else {
            return d_latest;
        }
    }

private:
    void take_results(size_t /*count*/, const void* results) override
    {
        const std::lock_guard lock(d_mutex);
        std::copy_n(static_cast<const T*>(results), d_latest.size(), d_latest.begin());
    }

    mutable std::mutex d_mutex;
    std::vector<T> d_latest;
};

} // namespace

template <class T>
auto probe_signal<T>::make(const std::string& device, int max_batch) -> sptr
{
    return gnuradio::make_block_sptr<probe_impl<probe_signal, T, T>>(typed_name<T>("probe_signal"),
                                                                     1, device, max_batch);
}

template <class T>
auto probe_signal_v<T>::make(size_t size, const std::string& device, int max_batch) -> sptr
{
    const std::string name = std::string("probe_signal_v") + type_letter<T>;
    runner::naming_errors(name, [&] { ops::count_in_range("size", size, 1, ops::max_vlen); });
    return gnuradio::make_block_sptr<probe_impl<probe_signal_v, T, std::vector<T>>>(
        name, size, device, max_batch);
}

template class probe_signal<gr_complex>;
template class probe_signal<float>;
template class probe_signal<int32_t>;
template class probe_signal<int16_t>;
template class probe_signal<uint8_t>;
template class probe_signal_v<gr_complex>;
template class probe_signal_v<float>;
template class probe_signal_v<int32_t>;
template class probe_signal_v<int16_t>;
template class probe_signal_v<uint8_t>;

} // namespace gr::cldsp
