# SPDX-License-Identifier: GPL-3.0-or-later
"""The example flowgraphs, compiled by grcc and run as programs."""

import os
import subprocess
import sys
import wave

import numpy as np

import companion
import support
from companion import FOLDER

EXAMPLES = companion.ROOT / "examples"


def run_flowgraph(name, *arguments):
    subprocess.run([sys.executable, companion.grcc(EXAMPLES / f"{name}.grc"), *arguments],
                   check=True, cwd=FOLDER)


def audio_of(name):
    with wave.open(str(FOLDER / name)) as file:
        assert file.getframerate() == 48000
        return np.frombuffer(file.readframes(-1), "<i2") / 32768


def passes_crc(bits):
    remainder = 0
    for bit in bits:
        remainder = remainder << 1 | int(bit)
        if remainder >> 24:
            remainder ^= 0x1FFF409
    return remainder == 0


class qa_examples(support.TestCase):
    def test_fm_receiver_recovers_a_tone(self):
        time = np.arange(512000) / 2.048e6
        # A 1 kHz tone at half of the full deviation, on a station 300 kHz above the centre
        station = 0.8 * np.exp(2j * np.pi * 300e3 * time + 37.5j * np.sin(2 * np.pi * 1e3 * time))
        np.round(station.view(float) * 127.5 + 127.5).astype(np.uint8).tofile(FOLDER / "fm.cu8")
        run_flowgraph("fm_receiver", "--samp-rate", "2048000", "--offset", "300k")
        audio = audio_of("fm.wav")
        self.assertAlmostEqual(len(audio), 12000, delta=30)
        amplitudes = np.abs(np.fft.rfft(audio[-9600:])) / 4800  # Bins of 5 Hz
        self.assert_close(amplitudes, 0.5 * (np.arange(4801) == 200), tolerance=2e-3)

    @support.not_quick
    def test_stock_receiver_hears_the_same_tone_under_cldsp_run(self):
        subprocess.run([sys.executable, EXAMPLES / "fm_band.py", "band.cu8", "--seconds", "0.3"],
                       check=True, cwd=FOLDER)
        run_flowgraph("stock_receiver", "--offset=-500k")
        stock = audio_of("station.wav")[:14000]
        self.assertEqual(np.abs(np.fft.rfft(stock[-9600:])).argmax() * 5, 660)
        (FOLDER / "station.wav").unlink()
        done = subprocess.run(["cldsp-run", EXAMPLES / "stock_receiver.grc", "--offset=-500k"],
                              check=True, cwd=FOLDER, capture_output=True, text=True,
                              env={**os.environ, "CLDSP_PLACE": "all"})
        self.assertRegex(done.stderr, r"[1-9]\d* blocks moved")
        self.assertLessEqual(np.abs(audio_of("station.wav")[:14000] - stock)[100:].max(), 2 ** -15)

    def test_every_channel_of_the_qpsk_band_is_decoded(self):
        done = subprocess.run([sys.executable, EXAMPLES / "qpsk_band.py", "--channels", "8",
                               "--picture", "band.png"],
                              check=True, cwd=FOLDER, capture_output=True, text=True)
        self.assertRegex(done.stdout, r"^(Channel \d: 0 errors in \d{4} symbols\n){8}$")
        self.assertEqual((FOLDER / "band.png").read_bytes()[:4], b"\x89PNG")

    def test_adsb_preambles_lead_to_the_known_frames(self):
        run_flowgraph("adsb_preambles", "--recording", support.recording("adsb_2Msps.cu8"))
        magnitudes, scores = (np.fromfile(FOLDER / f"{name}.f32", np.float32)
                              for name in ("magnitudes", "scores"))
        self.assertEqual((len(magnitudes), len(scores)), (356868, 356868))
        frames = {}
        for at in np.flatnonzero(scores[:-225] > 0.05):
            bits = magnitudes[at + 1:at + 225:2] > magnitudes[at + 2:at + 226:2]
            if list(bits[:5]) == [1, 0, 0, 0, 1] and passes_crc(bits):
                frames[at] = np.packbits(bits).tobytes().hex()
        self.assertAlmostEqual(len(frames), 158, delta=3)  # Rounding can flip a tied pair.
        self.assertEqual(frames[809], "8f4d2023587f345e35837e2218b2")
        self.assertEqual({each[2:8] for each in frames.values()}, {"4d2023"})


if __name__ == "__main__":
    support.main()
