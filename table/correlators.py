# SPDX-License-Identifier: GPL-3.0-or-later
"""Correlators that compare each input with the first."""

from dataclasses import replace

from .fields import (C, DECIMATION, FFT_SIZE, NUM_INPUTS, SAMPLE_RATE, Field, count, item_types,
                     menu, message, port, switch)
from .model import Block

INPUTS = replace(NUM_INPUTS, rule="num_inputs > 1")

BLOCKS = [
    Block("xcorrelate", "Cross-Correlate", "Correlators",
          'num_inputs, frame_length, max_lag, decimation=1, weighting="none"',
          "Compares each input with input 0. Each analysed frame gives a PDU on corr whose dict "
          "has offset (the frame's first sample) and, for each other input, delay (samples by "
          "which it is later), score (0 to 1) and phase (radians). The PDU's vector is delay. The "
          "weighting is none or phat, which whitens the spectrum and so sharpens the peak of a "
          "coloured signal.",
          [port("${ type }", multiplicity="${ num_inputs }")], [message("corr")],
          [item_types("Input Type", "complex", "float", fcn=["c", "f"]), INPUTS,
           Field("frame_length", "Frame Length", "int", "8192", 24),
           Field("max_lag", "Max Lag", "int", "512", 6, "0 <= max_lag < frame_length"),
           replace(DECIMATION, label="Keep 1 Frame in"),
           menu("weighting", "Weighting", {"none": "None", "phat": "PHAT"},
                code="'${weighting}'")],
          ports="`num_inputs` in; PDUs out on `corr`", other_paths=[{"weighting": "none"}]),
    Block("code_search", "Code Search", "Correlators",
          "codes, samp_rate, dopplers, noncoherent=1, decimation=1",
          "Finds the delay and the Doppler shift of each of some periodic codes, as a GNSS "
          "receiver must. A frame is as long as a code, and a search adds up the powers of so "
          "many noncoherent frames. It gives a PDU on found whose dict has offset (the first "
          "sample) and, for each code, delay (in samples), doppler (in Hz) and ratio (the peak "
          "over the mean). The PDU's vector is ratio.", C, [message("found")],
          [Field("codes", "Codes", "raw", "[[1, 1, -1]]",
                 [[1, 1, -1, 1, -1, -1, -1, 1], [1, 1j, 1, -1, 1, 1, -1j, 1]], "len(codes) > 0",
                 code="${codes}"),
           SAMPLE_RATE,
           Field("dopplers", "Dopplers", "real_vector", "[0]", [-40, 0, 25], "len(dopplers) > 0"),
           count("noncoherent", "Noncoherent Frames", "1", 3),
           replace(DECIMATION, label="Keep 1 Search in")],
          ports="1 in; PDUs out on `found`: see [Arrays](arrays.md#searching-for-codes)"),
    Block("xcorrelate_vcc", "Cross-Correlate Vectors", "Correlators",
          "fft_size, num_inputs, spectra=False",
          "The circular correlation of each other input with input 0. Zero lag is at the FFT size "
          "// 2, and a late input peaks to its right. Spectra are unshifted forward FFTs.",
          [port("complex", vlen="${ fft_size }", multiplicity="${ num_inputs }")],
          [port("complex", vlen="${ fft_size }", multiplicity="${ num_inputs - 1 }")],
          [FFT_SIZE, INPUTS, switch("spectra", "Inputs Are", "Samples", "Spectra")],
          ports="`num_inputs` vectors in; one fewer out", other_paths=[{"spectra": False}]),
]
