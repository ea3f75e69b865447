# SPDX-License-Identifier: GPL-3.0-or-later
"""The examples that have displays: compiled by grcc, run off screen, and judged by what they plot.

Sliders move before the start, so that results do not depend on timing. The delay sliders stay,
since stock's Delay counts twice a change that is made then.
"""

import os
import runpy
import time

import numpy as np
import yaml
from PyQt5 import Qt

import companion
import support

EXAMPLES = companion.ROOT / "examples"

os.environ["QT_QPA_PLATFORM"] = "offscreen"
os.environ["XDG_CONFIG_HOME"] = str(companion.FOLDER)
APPLICATION = Qt.QApplication([])


def plotted(name, display, items, **sliders):
    """The first `items` items that reach each input of the example's block named `display`."""
    path = EXAMPLES / f"{name}.grc"
    graph = runpy.run_path(str(companion.grcc(path)))[name]()
    for slider, value in sliders.items():
        getattr(graph, f"set_{slider}")(value)

    wires = sorted((int(port), source, int(source_port)) for source, source_port, sink, port
                   in yaml.safe_load(path.read_text())["connections"] if sink == display)
    taps = []
    for _, source, port in wires:
        size = getattr(graph, source).output_signature().sizeof_stream_item(port)
        # Vectors are plotted only as floats.
        dtype, vlen = (np.complex64, 1) if size == 8 else (np.float32, size // 4)
        taps.append(support.sink(dtype, vlen))
        graph.connect((getattr(graph, source), port), taps[-1])

    graph.show()
    with support.running(graph):
        deadline = time.monotonic() + 120
        while any(tap.nitems_read(0) < items for tap in taps):
            assert time.monotonic() < deadline, f"{name} has stalled"
            APPLICATION.processEvents()
            time.sleep(0.02)
            errors = [each.last_error() for each in vars(graph).values()
                      if hasattr(each, "last_error")]
            assert not any(errors), errors
    return [np.reshape(tap.data()[:items * vlen], (items, vlen)).squeeze() for tap in taps]


def amplitudes(samples):
    return np.abs(np.fft.fft(samples)) / len(samples)


class qa_gui_examples(support.TestCase):
    def test_sine_times_cosine(self):
        _, product, _ = plotted("sine_times_cosine", "waves", 2000, sine_freq=3000, cosine_freq=500)
        radians = 2 * np.pi * np.arange(2000) / 200e3
        self.assert_close(product, (np.sin(3500 * radians) + np.sin(2500 * radians)) / 2)

    def test_fm_tuner(self):
        for sliders, pitch in (({}, 1000), ({"tuning": -250e3}, 440)):
            [audio] = plotted("fm_tuner", "audio", 4800, **sliders)
            expected = 0.25 * (np.arange(1200) == pitch / 20)  # Half deviation; bins of 20 Hz
            self.assert_close(amplitudes(audio[2400:])[:1200], expected, tolerance=0.01)

    @support.not_quick
    def test_spectrum_monitor(self):
        mean, peak = (each[-1] for each in plotted("spectrum_monitor", "spectra", 4,
                                                   tone_freq=-50e3, tone_level=-30))
        self.assertEqual(np.argmax(mean), 512 - 100)
        self.assertAlmostEqual(np.max(mean), -30, delta=0.1)
        self.assertGreater(np.median(peak - mean), 5)

    @support.not_quick
    def test_channelizer(self):
        channels = plotted("channelizer", "channels", 2560, tone_freq=-118e3, tone_level=-6)
        expected = np.zeros((4, 1280))
        expected[3, 100] = 10 ** (-6 / 20)  # 10 kHz above the centre of channel 3
        self.assert_close([amplitudes(each[1280:]) for each in channels], expected, tolerance=0.01)

    @support.not_quick
    def test_delay_finder(self):
        [delays] = plotted("delay_finder", "found", 3)
        self.assert_close(delays, [37] * 3, tolerance=0.1, full_scale=1)
        [correlations] = plotted("delay_finder", "correlation", 3)
        self.assertEqual(np.argmax(correlations[-1]), 512 + 37)

    @support.not_quick
    def test_interferometer(self):
        [phases] = plotted("interferometer", "phase", 4)
        expected = np.exp(-2j * np.pi * 3 * np.arange(-32, 32) / 64)
        self.assert_close(np.exp(1j * phases[-1]), expected, tolerance=0.3)

    @support.not_quick
    def test_scanner(self):
        [levels] = plotted("scanner", "activity", 3)
        self.assertEqual(np.flatnonzero(levels[-1] > -60).tolist(), [40, 256 - 90])
        [audio] = plotted("scanner", "audio", 2500)
        self.assert_close(amplitudes(audio[1250:])[:625], 0.25 * (np.arange(625) == 100), 0.03)

    def test_custom_kernel(self):
        before, after = plotted("custom_kernel", "waves", 1000, drive=7)
        self.assertAlmostEqual(np.ptp(before), 2, delta=0.01)
        self.assert_close(after, np.tanh(7 * before))

    def test_every_flowgraph_is_tested_and_described(self):
        tests = "".join(each.read_text()
                        for each in companion.ROOT.glob("python/tests/qa_*examples.py"))
        page = (companion.ROOT / "docs/examples.md").read_text()
        for path in EXAMPLES.glob("*.grc"):
            self.assertIn(f'("{path.stem}"', tests)
            self.assertIn(f"`{path.name}`", page)


if __name__ == "__main__":
    support.main()
