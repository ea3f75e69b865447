// SPDX-License-Identifier: GPL-3.0-or-later
#include "blocks/op_block.h"
#include "ops/analog/noise.h"

#include <gnuradio/cldsp/fastnoise_source.h>
#include <gnuradio/cldsp/noise_source.h>

#include <random>

namespace gr::cldsp {

namespace {

using gr::analog::noise_type_t;

ops::distribution distribution_of(const std::string& name, noise_type_t type)
{
    return runner::naming_errors(name, [&] {
        return ops::distribution(
            ops::in_range("type", type, gr::analog::GR_UNIFORM, gr::analog::GR_IMPULSE) -
            gr::analog::GR_UNIFORM);
    });
}

template <class Interface>
class noise_block : public op_block<Interface, ops::noise>
{
public:
    using op_block<Interface, ops::noise>::op_block;

    noise_type_t type() const override
    {
        return this->with_op(
            [](ops::noise& op) { return noise_type_t(gr::analog::GR_UNIFORM + int(op.type())); });
    }
    float amplitude() const override
    {
        return this->with_op([](ops::noise& op) { return op.amplitude(); });
    }

    void set_type(noise_type_t type) override
    {
        const ops::distribution wanted = distribution_of(this->name(), type);
        this->with_op([&](ops::noise& op) { op.set_type(wanted); });
    }
    void set_amplitude(float amplitude) override
    {
        this->with_op([&](ops::noise& op) { op.set_amplitude(amplitude); });
    }
};

template <class T>
class fastnoise_impl : public noise_block<fastnoise_source<T>>
{
public:
    fastnoise_impl(const std::string& name, noise_type_t type, float amplitude, int64_t seed,
                   int64_t count, const std::string& device, int max_batch)
        : noise_block<fastnoise_source<T>>(
              name, device, max_batch, ops::samples_of<T>, distribution_of(name, type), amplitude,
              seed,
              runner::naming_errors(name,
                                    [&] { return ops::in_range("samples", count, 1, 1 << 28); })),
          d_count(count),
          d_random(seed)
    {
    }

    std::vector<T> samples() const override
    {
        std::vector<T> values(d_count);
        this->with_op([&](ops::noise& op) { op.load_pool(values.data(), 0, d_count); });
        return values;
    }

    T sample() override { return pick(false); }
    T sample_unbiased() override { return pick(true); }

private:
    T pick(bool either_sign)
    {
        return this->with_op([&](ops::noise& op) {
            T value{};
            op.load_pool(&value, d_random() % d_count, 1);
            return either_sign && d_random() % 2 == 1 ? -value : value;
        });
    }

    const size_t d_count;
    std::mt19937_64 d_random;
};

} // namespace

template <class T>
auto noise_source<T>::make(noise_type_t type, float ampl, int64_t seed, const std::string& device,
                           int max_batch) -> sptr
{
    const std::string name = typed_name<T>("noise_source");
    return gnuradio::make_block_sptr<noise_block<noise_source>>(
        name, device, max_batch, ops::samples_of<T>, distribution_of(name, type), ampl, seed, 0);
}

template <class T>
auto fastnoise_source<T>::make(noise_type_t type, float ampl, int64_t seed, int64_t samples,
                               const std::string& device, int max_batch) -> sptr
{
    return gnuradio::make_block_sptr<fastnoise_impl<T>>(typed_name<T>("fastnoise_source"), type,
                                                        ampl, seed, samples, device, max_batch);
}

template class noise_source<gr_complex>;
template class noise_source<float>;
template class fastnoise_source<gr_complex>;
template class fastnoise_source<float>;

} // namespace gr::cldsp
