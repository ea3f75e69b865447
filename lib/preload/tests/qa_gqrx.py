# SPDX-License-Identifier: GPL-3.0-or-later
"""gqrx records the same audio under cldsp-run as by itself, while it is retuned and its mode and
filter are changed.

No two runs begin a recording at the same sample. But the band repeats, so the magnitudes of the
audio's spectrum do not depend on that. They are taken in bands of 10 Hz, since stock's tuner keeps
its frequency as a float, and is a hundredth of a hertz off.
"""

import json
import shutil
import signal
import subprocess
import sys

import numpy as np

import support
from accelerated import AcceleratedTest
from apps.bench.programs import gqrx

RATE = 2_400_000
LENGTH = round(5 * gqrx.PERIOD * gqrx.AUDIO_RATE)
# The station, the filter's width, the distance from the station, and the tones that get through
STEPS = [("FM", 10_000, 0, (500, 1300)), ("AM", 10_000, 0, (700, 1900)), ("AM", 2400, 0, (700,)),
         ("USB", 2700, 0, (600, 2100)), ("USB", 2700, -200, (800, 2300)), ("USB", 1200, 0, (600,)),
         ("WFM", 160_000, 0, (1000, 6000)), ("FM", 14_000, 200, (500, 1300))]


class qa_gqrx(AcceleratedTest):
    def spectra(self, *launcher):
        found = []
        with open(self.folder / "log", "w") as log, gqrx.receiving(RATE, launcher, log) as radio:
            for *step, _ in STEPS:
                radio.tune(*step)
                audio = radio.record(2)[-LENGTH:] * np.hanning(LENGTH)
                power = np.abs(np.fft.rfft(audio)) ** 2
                bands = np.convolve(power, np.ones(5), "same")[::5]
                found.append(np.sqrt(bands / 1.5) * 4 / LENGTH)  # A tone gives its amplitude.
        self.assertIn(radio.process.returncode, (0, -signal.SIGTERM))
        return found

    def test_its_audio_is_stocks(self):
        stock, ours = self.spectra(), self.spectra("cldsp-run", "--json", self.folder / "report")
        said = (self.folder / "log").read_text()
        self.assertNotIn("take over", said)
        for step, expected, actual in zip(STEPS, stock, ours):
            with self.subTest(step):
                tones = np.array(step[-1]) // 10
                rest = np.delete(expected, [0, *tones])
                print(step, f"tones {expected[tones]}, the rest {rest.max():.2g}, "
                            f"difference {np.abs(actual - expected).max():.2g}")
                self.assertGreater(expected[tones].min(), max(0.01, 100 * rest.max()))
                self.assert_close(actual, expected, 1e-3)

        [report] = json.loads((self.folder / "report").read_text())["flowgraphs"]
        moved = [each["kind"] for each in report["blocks"] if each["device"]]
        self.assertLessEqual({"freq_xlating_fir_filter_ccf", "pfb_arb_resampler_ccf",
                              "fir_filter_ccc", "quadrature_demod_cf"}, set(moved), said)


if __name__ == "__main__":
    if not (shutil.which("gqrx") and shutil.which("pulseaudio")) or subprocess.call(
            [*gqrx.UNSHARE, "true"]):
        print("Skipped: it needs gqrx, pulseaudio and network namespaces")
        sys.exit(77)
    gqrx.enter_own_network()
    support.main()
