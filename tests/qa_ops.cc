// SPDX-License-Identifier: GPL-3.0-or-later
#include "ops/filters/fir.h"
#include "ops/spectra/fft.h"
#include "support.h"

#include <random>
#include <set>

namespace gr::cldsp::tests {

//! What flowgraphs cannot reach: a forced method, a far-off place in the stream, the largest sizes.
class qa_ops : public CppUnit::TestFixture
{
    CPPUNIT_TEST_SUITE(qa_ops);
    CPPUNIT_TEST(every_filter_method_in_every_style);
    CPPUNIT_TEST(direct_form_in_every_layout);
    CPPUNIT_TEST(direct_form_with_the_most_taps);
    CPPUNIT_TEST(a_decimators_lengths_share_one_program);
    CPPUNIT_TEST(cheaper_method_follows_the_taps_for_each_output);
    CPPUNIT_TEST(tuner_keeps_its_phase_after_2_to_the_32_samples);
    CPPUNIT_TEST(long_transforms);
    CPPUNIT_TEST(a_transform_that_local_memory_takes_in_pieces);
    CPPUNIT_TEST(cpu_fuses_only_what_its_vector_form_holds);
    CPPUNIT_TEST(phases_of_turns);
    CPPUNIT_TEST_SUITE_END();

    static wide phasor(double turns) { return std::polar(1.0, 2 * M_PI * turns); }

    //! The definition, in double precision, for a filter that starts from rest.
    static std::vector<wide> filtered(const ops::fir_design& design,
                                      const std::vector<ops::complex>& x)
    {
        const auto up = size_t(design.interpolation);
        const auto down = size_t(design.decimation);
        const auto streams = size_t(design.vlen);
        std::vector<wide> y(x.size() / streams / down * up * streams);
        for (size_t i = 0; i < y.size(); ++i) {
            const size_t place = i / streams * down;
            for (size_t k = place % up; k < design.taps.size() && k <= place; k += up) {
                y[i] += wide(design.taps[k]) * wide(x[(place - k) / up * streams + i % streams]);
            }
        }
        return y;
    }

    void every_filter_method_in_every_style()
    {
        const std::vector<ops::complex> x = noise(307, 2);
        ops::fir_design design;
        design.taps = noise(37);
        const std::set styles{ opencl::kernel_style::gpu, test_queue().context().style() };
        for (const auto style : styles) {
            const opencl::queue queue = test_queue(style);
            for (const size_t decimation : { 1, 3 }) {
                design.decimation = int64_t(decimation);
                const std::vector<wide> expected = filtered(design, x);
                for (const auto method :
                     { ops::fir_design::direct_form, ops::fir_design::overlap_save }) {
                    design.method = method;
                    ops::fir filter(queue, design);
                    assert_close(run_op(queue, filter, x, 250), expected);
                }
            }
        }
    }

    struct rates {
        size_t up, down, taps, streams;
    };

    //! As a GPU runs it, over `items` of noise in launches of `batch`.
    static void check_direct_form(rates shape, size_t items, size_t batch)
    {
        ops::fir_design design;
        design.taps = noise(shape.taps);
        design.interpolation = int64_t(shape.up);
        design.decimation = int64_t(shape.down);
        design.vlen = int64_t(shape.streams);
        design.method = ops::fir_design::direct_form;
        items -= items % shape.down;
        const std::vector<ops::complex> x = noise(items * shape.streams, 2);
        const opencl::queue queue = test_queue(opencl::kernel_style::gpu);
        ops::fir filter(queue, design);
        assert_close(run_op(queue, filter, x, batch), filtered(design, x));
    }

    //! Periods above and below the length, lanes that do not divide them, and ragged last groups
    void direct_form_in_every_layout()
    {
        for (const rates shape : { rates{ 1, 10, 241, 1 }, rates{ 1, 23, 7, 1 },
                                   rates{ 3, 4, 99, 1 }, rates{ 3, 2, 20, 3 } }) {
            check_direct_form(shape, 400, 290);
        }
        std::mt19937 random(1);
        const auto up_to = [&](size_t most) { return 1 + random() % most; };
        for (int trial = 0; trial < 24 && full_size(); ++trial) {
            const size_t up = trial % 2 == 0 ? 1 : up_to(40);
            const rates shape{ up, up_to(trial % 3 == 0 ? 4 : 70),
                               up_to(up * (trial % 5 == 0 ? 6000 : 300)), trial % 4 < 3 ? 1U : 5U };
            check_direct_form(shape, 7000, 70 + up_to(5000));
        }
    }

    void direct_form_with_the_most_taps()
    {
        if (small_size()) {
            return;
        }
        for (const rates shape : { rates{ 1, 4000, 4095, 2 }, rates{ 1, 1000, 70'000, 2 },
                                   rates{ 1, ops::max_taps, ops::max_taps, 1 },
                                   rates{ 1, 1 << 18, ops::max_taps, 2 } }) {
            check_direct_form(shape, shape.taps + 2 * shape.down, 2 * shape.down);
        }
    }

    void a_decimators_lengths_share_one_program()
    {
        const opencl::queue queue = test_queue(opencl::kernel_style::gpu);
        ops::fir_design design;
        design.decimation = 50;
        std::set<size_t> programs;
        for (const size_t length : { 3, 21, 45, 129, 2001 }) {
            design.taps = noise(length);
            const ops::fir filter(queue, design);
            programs.insert(queue.context().programs_built());
        }
        CPPUNIT_ASSERT_EQUAL(size_t{ 1 }, programs.size());
    }

    void cheaper_method_follows_the_taps_for_each_output()
    {
        const auto method = [](size_t taps, size_t decimation, size_t interpolation) {
            const ops::filter_bank bank{
                ops::samples::complex,          false, false, decimation, interpolation, taps,
                std::vector<ops::complex>(taps)
            };
            return ops::fir::cheaper_method(bank, opencl::kernel_style::gpu);
        };
        CPPUNIT_ASSERT(method(8, 1, 1) == ops::fir_design::direct_form);
        CPPUNIT_ASSERT(method(1024, 1, 1) == ops::fir_design::overlap_save);
        CPPUNIT_ASSERT(method(1024, 256, 1) == ops::fir_design::direct_form);
        CPPUNIT_ASSERT(method(1024, 1, 2) == ops::fir_design::direct_form);
    }

    void tuner_keeps_its_phase_after_2_to_the_32_samples()
    {
        const opencl::queue queue = test_queue();
        ops::fir_design design;
        design.taps.assign(10, 0.1F);
        design.decimation = 10;
        design.centres = { 100e3L / 1e6L };
        std::vector<ops::complex> x(200);
        for (size_t i = 0; i < x.size(); ++i) {
            x[i] = ops::complex(phasor(0.1 * double(i)) + phasor(0.3 * double(i)));
        }
        // Both tones repeat every 10 samples, so skipping a multiple of that changes nothing.
        for (const size_t skipped : { size_t{ 0 }, size_t{ 1 } << 32, size_t{ 1 } << 36 }) {
            ops::fir tuner(queue, design);
            tuner.advance({ 10 * skipped, skipped });
            std::vector<ops::complex> y = run_op(queue, tuner, x, 64);
            y.erase(y.begin()); // The filter is still filling.
            assert_close(y, std::vector<wide>(19, phasor(-0.45)));
        }
    }

    static void check_transform(const opencl::queue& queue, size_t size)
    {
        // A few impulses have a spectrum that is known in every bin.
        const std::vector<size_t> places{ 1, size / 3, size - 7 };
        std::vector<ops::complex> x(size);
        for (const size_t place : places) {
            x[place] = 1;
        }
        ops::fft transform(queue, ops::samples::complex, int(size), true, {}, false);
        const std::vector<ops::complex> y = run_op(queue, transform, x, 1);

        std::vector<ops::complex> actual;
        std::vector<wide> expected;
        for (size_t bin = 0; bin < size; bin += size / 20000 * 2 + 1) {
            actual.push_back(y.at(bin));
            expected.emplace_back();
            for (const size_t place : places) {
                expected.back() += phasor(-double(bin * place % size) / double(size));
            }
        }
        assert_close(actual, expected);
    }

    void a_transform_that_local_memory_takes_in_pieces()
    {
        opencl::device target = test_queue().device();
        target.platform_name = "NVIDIA CUDA";
        target.local_memory = 48 << 10;
        const opencl::queue queue(
            std::make_shared<opencl::context>(target, opencl::kernel_style::gpu));
        const auto layout =
            ops::fft_layout::choose(queue.context(), { 16384, false, false, true }, 256);
        CPPUNIT_ASSERT_EQUAL(size_t{ 2 }, layout.value().pieces);
        if (full_size()) {
            check_transform(queue, 16384);
        }
    }

    void long_transforms()
    {
        std::vector<size_t> sizes{ 30 };
        if (full_size()) {
            sizes.insert(sizes.end(), { 1'000'003, 1 << 24 });
        }
        if (long_form()) {
            sizes.insert(sizes.end(), { 16'777'213, 14'348'907 }); // The last prime, and 3^15
        }
        const opencl::queue queue = test_queue();
        for (const size_t size : sizes) {
            check_transform(queue, size);
        }
    }

    void cpu_fuses_only_what_its_vector_form_holds()
    {
        opencl::device target = test_queue().device();
        target.max_group = 4096;
        const auto longest = [&](uint64_t kibibytes, opencl::kernel_style style) {
            target.local_memory = kibibytes << 10;
            return ops::fft_plan::longest_fused(opencl::context(target, style));
        };
        CPPUNIT_ASSERT_EQUAL(size_t{ 2048 }, longest(256, opencl::kernel_style::cpu));
        CPPUNIT_ASSERT_EQUAL(size_t{ 4096 }, longest(512, opencl::kernel_style::cpu));
        CPPUNIT_ASSERT_EQUAL(size_t{ 16384 }, longest(2048, opencl::kernel_style::cpu));
        CPPUNIT_ASSERT_EQUAL(size_t{ 8192 }, longest(48, opencl::kernel_style::gpu));
    }

    void phases_of_turns()
    {
        const uint64_t quarter = uint64_t{ 1 } << 62;
        CPPUNIT_ASSERT_EQUAL(uint64_t{ 0 }, ops::phase_of_turns(-3));
        CPPUNIT_ASSERT_EQUAL(quarter, ops::phase_of_turns(5.25));
        CPPUNIT_ASSERT_EQUAL(2 * quarter, ops::phase_of_turns(0.5));
        CPPUNIT_ASSERT_EQUAL(3 * quarter, ops::phase_of_turns(-0.25));
        CPPUNIT_ASSERT_EQUAL(~uint64_t{ 0 }, ops::phase_of_turns(-0x1p-64L));
    }
};

CPPUNIT_TEST_SUITE_REGISTRATION(qa_ops);

} // namespace gr::cldsp::tests
