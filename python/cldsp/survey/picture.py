# SPDX-License-Identifier: GPL-3.0-or-later
"""Draws the spectrum above the waterfall. Only this module needs Matplotlib."""

import math
import warnings
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.backend_bases import FigureCanvasBase
from matplotlib.figure import Figure

from ..analysis import units
from .findings import Findings
from .flowgraph import Measurement
from .plan import Plan
from .sinks import decibels

SUFFIXES = sorted("." + name for name in FigureCanvasBase.get_supported_filetypes())


def draw(path: Path, title: str, plan: Plan, measured: Measurement, findings: Findings) -> None:
    figure = Figure(figsize=(12, 8), dpi=120, layout="constrained")
    (spectrum, corner), (waterfall, bar) = figure.subplots(
        2, 2, gridspec_kw={"height_ratios": (2, 3), "width_ratios": (50, 1)})
    corner.set_axis_off()
    waterfall.sharex(spectrum)
    # A dollar sign in a file's name would start a formula.
    figure.suptitle(title.replace("$", r"\$"), fontweight="bold")
    spectrum.set_title(_subtitle(plan, findings), fontsize=10, color="0.3")

    prefix, hertz = units.prefix_for(min(np.max(np.abs(measured.frequencies)), 1e6))
    _draw_spectrum(spectrum, measured, findings, hertz)
    image = _draw_waterfall(waterfall, measured, findings, hertz)
    waterfall.set_xlabel(f"Frequency ({prefix}Hz)" if plan.recordings[0].center_freq
                         else f"Frequency from the recording's centre ({prefix}Hz)")
    waterfall.ticklabel_format(useOffset=False)
    figure.colorbar(image, cax=bar, label="Power (dBFS a bin)")
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # From names in other scripts
        figure.savefig(path)


def _subtitle(plan: Plan, findings: Findings) -> str:
    bin_width = plan.sample_rate / plan.settings.fft_size
    parts = [f"{units.show(len(plan.bins) * bin_width, 'Hz')} span",
             f"{units.show(bin_width, 'Hz')} bins"]
    if pair := findings.comparison:
        parts.append(f"second receiver: delay {pair.delay_samples:+.2f} samples, "
                     f"phase {math.degrees(pair.phase_radians):+.1f}\N{DEGREE SIGN}")
    return "   \N{MIDDLE DOT}   ".join(parts)


def _draw_spectrum(axes: Any, measured: Measurement, findings: Findings, hertz: float) -> None:
    frequencies, peak = measured.frequencies / hertz, decibels(measured.peak)
    axes.plot(frequencies, peak, color="tab:orange", linewidth=0.7, label="Peak hold")
    axes.plot(frequencies, decibels(measured.mean), color="tab:blue", linewidth=1, label="Mean")
    axes.axhline(findings.noise_floor_dbfs, color="0.4", linewidth=0.8, linestyle="--",
                 label="Noise floor")
    for number, each in enumerate(findings.signals, 1):
        distances = np.abs(measured.frequencies - each.frequency_hz)
        within = distances <= max(each.bandwidth_hz, np.min(distances))
        axes.annotate(str(number), (each.frequency_hz / hertz, np.max(peak[within])), (0, 7),
                      textcoords="offset points", ha="center", fontsize=8,
                      bbox={"boxstyle": "circle,pad=0.2", "facecolor": "white", "linewidth": 0.6})
    bottom = findings.noise_floor_dbfs - 12
    axes.set_ylim(bottom, np.max(peak) + 0.25 * (np.max(peak) - bottom))
    axes.set_ylabel("Power (dBFS a bin)")
    axes.grid(alpha=0.3)
    axes.legend(loc="upper right", ncol=3, fontsize=9, frameon=False)


def _draw_waterfall(axes: Any, measured: Measurement, findings: Findings, hertz: float) -> Any:
    levels = decibels(measured.waterfall)
    half_bin = (measured.frequencies[1] - measured.frequencies[0]) / 2
    duration = len(levels) * measured.row_seconds
    prefix, second = units.prefix_for(min(duration, 1))
    axes.set_ylabel(f"Time ({prefix}s)")
    # A filter's skirts, or silence, must not use up the colours.
    darkest = max(float(np.percentile(levels, 20)), findings.noise_floor_dbfs - 20)
    return axes.imshow(levels, aspect="auto", cmap="inferno", vmin=darkest,
                       vmax=max(float(np.percentile(levels, 99.95)), darkest + 10),
                       extent=((measured.frequencies[0] - half_bin) / hertz,
                               (measured.frequencies[-1] + half_bin) / hertz, duration / second, 0))
