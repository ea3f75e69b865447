# SPDX-License-Identifier: GPL-3.0-or-later
"""Made-up bands whose transmissions are known."""

from typing import NamedTuple

import numpy as np

NOISE_DBFS = -30


class Planted(NamedTuple):
    start_s: float
    duration_s: float
    frequency_hz: float
    bandwidth_hz: float
    power_dbfs: float
    kind: str

    def is_in(self, row):
        """Whether a find has most of its time and is centred in its band."""
        both = (min(self.start_s + self.duration_s, row["start_s"] + row["duration_s"])
                - max(self.start_s, row["start_s"]))
        return (both > max(self.duration_s, row["duration_s"]) / 2
                and abs(row["frequency_hz"] - self.frequency_hz) < self.bandwidth_hz / 2)


class Band:
    def __init__(self, seconds, rate=1e6, seed=1):
        self.rate, self.random, self.planted = rate, np.random.default_rng(seed), []
        self.samples = self.noise(round(seconds * rate)) * np.float32(10 ** (NOISE_DBFS / 20))

    def noise(self, count):
        return self.random.standard_normal(2 * count, np.float32).view(np.complex64) * 0.5 ** 0.5

    def add(self, start, duration, frequency, bandwidth, snr, kind="noise"):
        """`snr` is in decibels, against the noise in `bandwidth`."""
        count = round(duration * self.rate)
        x = getattr(self, f"_{kind}")(count, bandwidth / self.rate)
        power = NOISE_DBFS + snr + 10 * np.log10(bandwidth / self.rate)
        x = x * np.sqrt(10 ** (power / 10) / np.mean(np.abs(x) ** 2))
        first = round(start * self.rate)
        self.samples[first:first + count] += x * np.exp(
            2j * np.pi * frequency / self.rate * np.arange(first, first + count))
        self.planted.append(Planted(start, duration, frequency, bandwidth, power, kind))
        return self

    def scatter(self, slot, duration_range, bandwidth_range, snr, kinds=("noise",)):
        """A signal in each `slot` of seconds, in each of a few sub-bands."""
        spacing = 3 * bandwidth_range[1]
        for start in np.arange(0, len(self.samples) / self.rate - slot + 1e-9, slot):
            for centre in np.arange(-0.4 * self.rate + spacing / 2, 0.4 * self.rate, spacing):
                duration, bandwidth = (np.exp(self.random.uniform(*np.log(each)))
                                       for each in (duration_range, bandwidth_range))
                self.add(start + self.random.uniform(0.005, slot - duration - 0.005), duration,
                         centre + self.random.uniform(-0.1, 0.1) * spacing, bandwidth, snr,
                         self.random.choice(kinds))
        return self

    def shape(self, gain):
        """Filters all by a function of the frequency, in cycles a sample."""
        self.samples = np.fft.ifft(np.fft.fft(self.samples) * gain(np.fft.fftfreq(
            len(self.samples)))).astype(np.complex64)
        return self

    def _noise(self, count, width):
        size = 1 << (count - 1).bit_length()
        return np.fft.ifft(self.noise(size) * (abs(np.fft.fftfreq(size)) < width / 2))[:count]

    def _tone(self, count, width):
        return np.ones(count)

    def _symbols(self, count, rate):
        return self.random.choice([-1, 1], int(count * rate) + 1)[(np.arange(count) * rate)
                                                                  .astype(int)]

    def _bpsk(self, count, width):
        """With square pulses, and so with side lobes."""
        return self._symbols(count, width / 2)

    def _fsk(self, count, width):
        return np.exp(2j * np.pi * 0.4 * width * np.cumsum(self._symbols(count, width / 10)))

    def _chirp(self, count, width):
        return np.exp(1j * np.pi * width * (np.arange(count) - count / 2) ** 2 / count)

    def _fm(self, count, width):
        speech = self._noise(count, width / 12).real
        return np.exp(2j * np.pi * width / 6 * np.cumsum(speech / np.std(speech)))
