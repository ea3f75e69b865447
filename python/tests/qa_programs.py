# SPDX-License-Identifier: GPL-3.0-or-later
"""Programs that Debian packages, on one pass of a synthetic signal, stock and under cldsp-run.

Both must give what was planted in the signal, and agree with each other.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import numpy as np

import support

BENCH = Path(__file__).resolve().parents[2] / "apps/bench"
sys.path.insert(0, str(BENCH))
from programs import catalogue, gsm, launch, signals, television  # noqa: E402

TOLERANCE = 1e-3  # Of full scale
WITH_ROTATORS = "file_atsc_tx", "grgsm_channelize"

# These programs exit with their flowgraphs alive, which the checking layer would call a leak.
os.environ["CLDSP_CHECKER_IGNORE"] = f"leak,{os.environ.get('CLDSP_CHECKER_IGNORE', '')}".strip(",")


def benchmark(*arguments, **variables):
    return subprocess.run([sys.executable, BENCH / "programs", *arguments], capture_output=True,
                          text=True, env={**os.environ, **variables})


def fm_level(hertz, volume):
    """What a receiver for 75 kHz of deviation and 75 µs of de-emphasis makes of a planted tone."""
    return volume * signals.FM_DEVIATION / 75e3 / np.hypot(1, 2 * np.pi * hertz * 75e-6)


def pieces(data, size):
    return [data[start:start + size] for start in range(0, len(data) - size + 1, size)]


class qa_programs(support.TestCase):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        try:
            cls.launcher = launch.Launcher(Path(folder.name))
        except launch.Failure as error:
            raise unittest.SkipTest(str(error))

    def require(self, name):
        if package := catalogue.PROGRAMS[name].missing_package():
            self.skipTest(f"the system has no {package}")

    def outputs(self, name, moves=True):
        """Stock's outputs and ours. `moves` is false for a program with no block that must move."""
        self.require(name)
        stock = self.launcher.run(name, False, "once")
        ours = self.launcher.run(name, True, "once", CLDSP_PLACE="all")
        if moves:
            self.assertGreater(ours.moved, 0)
        return stock.outputs, ours.outputs

    def streams(self, name, dtype, moves=True, settled=0):
        """Our outputs, which from item `settled` on are stock's within the tolerance."""
        stock, ours = ([np.frombuffer(each, dtype) for each in side]
                       for side in self.outputs(name, moves))
        self.assertEqual(len(ours), len(stock))
        for actual, expected in zip(ours, stock):
            # Stock's FFT filters and resamplers drop an incomplete piece at the end.
            self.assertAlmostEqual(len(actual) / len(expected), 1.02, delta=0.03)
            common = min(len(actual), len(expected))
            actual, expected = actual[settled:common], expected[settled:common]
            if name in WITH_ROTATORS:
                actual = self.without_drift(actual, expected)
            self.assert_close(actual, expected, TOLERANCE)
        return ours

    def without_drift(self, actual, expected, size=1024):
        """Stock's rotator rounds its step to single precision, so its phase drifts from ours."""
        starts = np.arange(0, len(actual), size)
        drift = np.angle(np.add.reduceat(support.wide(actual * expected.conj()), starts))
        self.assertTrue(np.all(np.abs(drift) < TOLERANCE + 2e-7 * starts))
        return actual * np.exp(-1j * drift).repeat(size)[:len(actual)]

    def assert_tone(self, audio, rate, hertz, level):
        """The tone is in the last 0.2 s, with nearly all of the power."""
        audio = audio[-rate // 5:]
        amplitudes = 2 * np.abs(np.fft.rfft(audio)) / len(audio)
        self.assertEqual(5 * np.argmax(amplitudes), hertz)
        self.assertAlmostEqual(amplitudes.max() / level, 1, delta=0.03)
        self.assertGreater(amplitudes.max() ** 2 / 2, 0.999 * np.mean(audio ** 2))

    def test_uhd_wbfm_receive(self):
        # The demodulator's first outputs are the angles of samples that are nearly zero.
        [audio] = self.streams("uhd_wbfm_receive", np.float32, settled=400)
        self.assert_tone(audio, 40000, 1000, fm_level(1000, volume=0.5))

    @support.not_quick
    def test_fm_radio_receiver_soapy(self):
        [audio] = self.streams("fm_radio_receiver_soapy", np.float32, settled=400)
        # It gives its demodulator half the true rate, which halves deviation and frequency.
        self.assert_tone(audio, 48000, 1000, fm_level(500, volume=0.3) / 2)

    @support.not_quick
    def test_usrp_fm_stereo(self):
        channels = self.streams("USRP_FM_stereo", np.float32, settled=9600)  # The PLL has locked.
        for audio, hertz in zip(channels, signals.FM_TONES, strict=True):
            self.assert_tone(audio, 48000, hertz, fm_level(hertz, volume=0.2))

    @support.not_quick
    def test_television_receivers(self):
        planted = pieces(television.transport_stream().tobytes(), 188)
        # DVB-T starts with the second superframe. The ATSC receiver takes three fields to lock.
        for name, first, last in ("dvbt_rx_8k", 2688, 7500), ("file_atsc_rx", 1560, 4700):
            with self.subTest(name):
                for [stream] in self.outputs(name):
                    packets = pieces(stream, 188)
                    start = packets.index(planted[first])
                    self.assertTrue(packets[start:start + last - first] == planted[first:last])

    @support.not_quick
    def test_television_transmitters(self):
        # The band that holds 99% of the power follows from the symbol rate or the carriers.
        for name, hertz, moves in (("file_atsc_tx", 5.5e6, True), ("dvbt_tx_8k", 7.53e6, False),
                                   ("dvbs2_tx", 5.37e6, True), ("dvbt2_tx", 7.69e6, True)):
            with self.subTest(name):
                [samples] = self.streams(name, np.complex64, moves)
                power = np.cumsum(np.fft.fftshift(np.abs(np.fft.fft(samples[:1 << 20])) ** 2))
                low, high = np.searchsorted(power / power[-1], [0.005, 0.995]) / len(power)
                self.assertAlmostEqual((high - low) * catalogue.PROGRAMS[name].rate / hertz, 1,
                                       delta=0.01)

    @support.not_quick
    def test_mpsk_stage6(self):
        sent = np.unpackbits(np.random.RandomState(1).randint(0, 255, 10000).astype(np.uint8))
        for received, *_ in self.outputs("mpsk_stage6"):
            # The equaliser has converged by then, and the link delays the bits by 58.
            bits = np.frombuffer(received, np.float32)[100_000:200_000]
            np.testing.assert_array_equal(bits, np.tile(sent, 3)[100_000 - 58:200_000 - 58])

    @support.not_quick
    def test_rx_ofdm(self):
        sent = np.random.RandomState(1).randint(0, 255, 1000).astype(np.uint8).tobytes()
        for [received] in self.outputs("rx_ofdm"):
            # The channel's noise differs from run to run, and may cost a packet.
            self.assert_mostly(pieces(received, 96)[:100], pieces(sent * 12, 96), 95)

    def assert_mostly(self, received, sent, least):
        """Nothing but what was sent, in order, and `least` of the first len(received) frames."""
        remaining = iter(sent)
        self.assertTrue(all(frame in remaining for frame in received), received)
        self.assertGreaterEqual(sum(frame in received for frame in sent[:len(received)]), least)

    @support.not_quick
    def test_grgsm_channelize(self):
        levels = []
        for samples in self.streams("grgsm_channelize", np.complex64):
            power = np.abs(np.fft.fft(samples[:1 << 19], norm="forward")) ** 2
            levels.append(np.sqrt(power[np.abs(np.fft.fftfreq(1 << 19, 1e-6)) < 150e3].sum()))
        self.assert_close(levels, [gsm.AMPLITUDE, 0, gsm.AMPLITUDE], 0.02)

    @support.not_quick
    def test_grgsm_livemon(self):
        for [datagrams] in self.outputs("grgsm_livemon"):
            # Each has a GSMTAP header of 16 bytes.
            self.assertEqual([each[16:] for each in pieces(datagrams, 39)[:25]],
                             gsm.messages(cell=1)[:25])

    @support.not_quick
    def test_grgsm_scanner(self):
        stock, ours = (sorted(re.findall(r"ARFCN: +(\d+).*CID: +(\d+), LAC: +(\d+).*Pwr: +(\S+)",
                                         text.decode()))
                       for [text] in self.outputs("grgsm_scanner"))
        self.assertEqual(ours, stock)
        self.assertEqual([tuple(map(int, cell[:3])) for cell in ours],
                         [(977, 1, gsm.AREA), (981, 2, gsm.AREA)])

    @support.not_quick
    def test_modes_rx(self):
        for [text] in self.outputs("modes_rx"):
            found = re.findall(r"from (\w+) type \w+ ident (\w{8})", text.decode())
            # Its preamble detector can miss a frame that straddles two calls.
            self.assert_mostly([(int(address, 16), sign) for address, sign in found[:170]],
                               signals.AIRCRAFT, 160)

    @support.not_quick
    def test_gr_satellites(self):
        for modulation in "fsk", "bpsk", "afsk":
            with self.subTest(modulation):
                for [text] in self.outputs(f"gr_satellites_{modulation}"):
                    self.assertEqual(re.findall(r"info = b'(.*)'", text.decode()),
                                     signals.TELEMETRY)

    @support.not_quick
    def test_the_benchmark_reports_each_figure_and_its_ratio(self):
        self.require("uhd_wbfm_receive")
        with tempfile.NamedTemporaryFile() as out:
            done = benchmark("uhd_wbfm_receive", "--seconds", "0.1", "--json", out.name)
            self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
            report = json.load(out)
        [row] = report["rows"]
        for key, exponent in ("rate", 1), ("cores", -1), ("first", -1):
            self.assertGreater(min(row[key]["stock"], row[key]["accelerated"]), 0)
            self.assertAlmostEqual(report["ratios"][key]["median"],
                                   (row[key]["accelerated"] / row[key]["stock"]) ** exponent)

    @support.not_quick
    def test_the_benchmark_refuses_to_run_within_reach_of_the_network(self):
        done = benchmark("rx_ofdm", PATH="/nonexistent")
        self.assertEqual(done.returncode, 1)
        self.assertIn("only inside `unshare --net`", done.stderr)


if __name__ == "__main__":
    support.main()
