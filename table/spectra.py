# SPDX-License-Identifier: GPL-3.0-or-later
"""Transforms and power spectra."""

from .fields import C, FFT_SIZE, WINDOWS, Field, count, item_types, menu, port, switch
from .model import NTHREADS, Block, Stock, setter

RAMP = [0.1 * n for n in range(1, 17)]
WINDOW = Field("window", "Window", "real_vector", "window.blackmanharris(1024)", RAMP,
               "len(window) in (0, fft_size)")

BLOCKS = [
    Block("fft", "FFT", "Spectra", "fft_size, forward, window, shift=False, nthreads=1",
          "Unscaled transforms of any size from 1 to 2^24. The window is empty or has a value for "
          "each point. The shift puts zero frequency in the middle of the spectrum.",
          [port("${ type }", vlen="${ fft_size }")], [port("complex", vlen="${ fft_size }")],
          [item_types("Input Type", "complex", "float", fcn=["vcc", "vfc"]), FFT_SIZE,
           menu("forward", "Forward/Reverse", {"True": "Forward", "False": "Reverse"}), WINDOW,
           switch("shift", "Shift", default="True")],
          [setter("set_window(window)", "Changes the window. Returns False, and keeps the old one, "
                  "if the length is wrong.", RAMP[::-1], field="window"), *NTHREADS],
          Stock("fft", "fft_vxx"), ports="Vectors of `fft_size` in and out", header="fft_v",
          imports=[WINDOWS], other_paths=[{"fft_size": 14, "window": []}]),  # By VkFFT
    Block("power_spectrum_cf", "Power Spectrum", "Spectra",
          "fft_size, window, overlap=0, average=1, db=True, peak_hold=False",
          "Samples in, shifted power spectra out; a full-scale tone on a bin reads 0 dB. overlap "
          "is in samples. Each `average` frames give their mean, or with peak_hold their peak.",
          C, [port("float", vlen="${ fft_size }")],
          [FFT_SIZE, WINDOW, Field("overlap", "Overlap", "int", "0", 4, "0 <= overlap < fft_size"),
           count("average", "Average", "1", 3), switch("peak_hold", "Detector", "Mean", "Peak"),
           menu("db", "Scale", {"True": "dB", "False": "Linear"})],
          ports="Samples in; vectors of `fft_size` out",
          editor_doc="Samples in, power spectra out, with zero frequency in the middle. A "
          "full-scale tone on a bin reads 0 dB. Frames share Overlap samples, and each Average "
          "frames give one spectrum.", imports=[WINDOWS]),
]
