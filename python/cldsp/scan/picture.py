# SPDX-License-Identifier: GPL-3.0-or-later
"""Draws a recording's spectrogram with its signals boxed.

It uses Pillow, since Matplotlib would take longer over a picture than a GPU does over the file.
"""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Iterable, Iterator

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont, PngImagePlugin

from ..analysis import sigmf, units
from .journal import Signal
from .recordings import Recording, Stretch

Levels = NDArray[np.uint8]  # In steps of 1 dB, up from _QUIETEST

MOST_BOXES = 20_000
_MOST_LABELS = 100
_QUIETEST = -200
_WIDTH, _HEIGHT = 1024, 640  # Of the spectrogram
_LEFT, _TOP, _RIGHT, _BOTTOM = 70, 30, 90, 44
_SHADES = 250
_PAPER, _INK, _BOX = range(_SHADES, _SHADES + 3)
_COLOURS = [(0, 0, 10), (50, 15, 100), (150, 40, 100), (235, 100, 40), (250, 195, 50),
            (255, 255, 190)]


@dataclass(frozen=True)
class Canvas:
    """Where the samples of a recording go in its picture."""
    samples: int
    width: int = _WIDTH
    height: int = _HEIGHT

    @staticmethod
    def of(recording: Recording) -> "Canvas":
        last = recording.stretches[-1]
        return Canvas(last.first_sample + last.grid.samples)

    def line_of(self, sample: int) -> int:
        return min(sample * self.height // self.samples, self.height - 1)

    def lines_of(self, stretch: Stretch, rows: range) -> range:
        grid = stretch.grid
        first = self.line_of(stretch.first_sample + rows.start * grid.size)
        end = stretch.first_sample + (rows.stop * grid.size if rows.stop < grid.rows
                                      else grid.samples)
        return range(first, max(end * self.height // self.samples, first + 1))

    def fitted(self, powers: NDArray[np.float32], lines: int) -> Levels:
        """A tile's spectrogram, stretched to its lines and to the full width."""
        decibels = 10 * np.log10(np.maximum(powers, np.float32(10 ** (_QUIETEST / 10))))
        levels: Levels = np.minimum(decibels - (_QUIETEST - 0.5), 255).astype(np.uint8)
        levels = levels[np.arange(lines) * len(levels) // lines]
        return levels if levels.shape[1] == self.width else levels.repeat(
            self.width // levels.shape[1], axis=1)

    def assembled(self, parts: Iterable[tuple[int, bytes]]) -> Levels:
        whole = np.zeros((self.height, self.width), np.uint8)
        for first, data in parts:
            lines = np.frombuffer(data, np.uint8).reshape(-1, self.width)
            whole[first:first + len(lines)] = np.maximum(whole[first:first + len(lines)], lines)
        return whole


def draw(path: Path, scratch: Path, title: str, stretches: list[Stretch], canvas: Canvas,
         levels: Levels, signals: list[Signal]) -> None:
    darkest = int(np.percentile(levels[::7, ::7], 30)) - 2
    brightest = max(int(levels.max()), darkest + 20)
    shades = np.clip((np.arange(256) - darkest) * (_SHADES - 1) // (brightest - darkest), 0,
                     _SHADES - 1).astype(np.uint8)
    image = Image.new("P", (_LEFT + canvas.width + _RIGHT, _TOP + canvas.height + _BOTTOM), _PAPER)
    image.putpalette(_palette())
    image.paste(Image.fromarray(levels).point(shades.tolist()), (_LEFT, _TOP))
    pen = _Pen(image)
    pen.text(_LEFT + canvas.width / 2, _TOP / 2, title[-170:])
    _draw_boxes(pen, stretches, canvas, signals)
    _draw_frequencies(pen, stretches, canvas)
    _draw_times(pen, stretches, canvas)
    _draw_scale(pen, canvas, darkest + _QUIETEST, brightest + _QUIETEST)
    facts = PngImagePlugin.PngInfo()
    facts.add_itxt("Title", title)
    with sigmf.replacing(path, scratch) as fresh:
        image.save(fresh, "PNG", pnginfo=facts, compress_level=1)


class _Pen:
    def __init__(self, image: Any) -> None:
        self.draw = ImageDraw.Draw(image)
        self._font = ImageFont.load_default()

    def text(self, x: float, y: float, words: str, side: float = 0.5, colour: int = _INK) -> None:
        """`side` is the share of the text that lies left of `x`."""
        words = words.encode("latin-1", "replace").decode("latin-1").replace("\n", " ")
        self.draw.text((round(x - side * self._font.getlength(words)), round(y - 6)), words, colour,
                       self._font)


def _palette() -> list[int]:
    places = np.linspace(0, len(_COLOURS) - 1, _SHADES)
    shades = np.stack([np.interp(places, range(len(_COLOURS)), each) for each in zip(*_COLOURS)], 1)
    return [*shades.astype(int).ravel().tolist(), 255, 255, 255, 0, 0, 0, 80, 255, 170]


def _ticks(low: float, high: float) -> Iterator[float]:
    power = 10 ** math.floor(math.log10((high - low) / 10))
    step = next(each * power for each in (1, 2, 5, 10, 20) if (high - low) / (each * power) <= 10)
    return (each * step for each in range(math.ceil(low / step), math.floor(high / step) + 1))


def _column(stretch: Stretch, canvas: Canvas, offset_hz: float) -> float:
    return _LEFT + canvas.width * (offset_hz / stretch.grid.sample_rate + 0.5
                                   + 0.5 / stretch.grid.size)


def _draw_boxes(pen: _Pen, stretches: list[Stretch], canvas: Canvas, signals: list[Signal]) -> None:
    for rank, each in enumerate(signals):
        stretch = stretches[each.stretch]
        left, right = (_column(stretch, canvas, each.frequency_hz - stretch.center_freq + side)
                       for side in (-each.bandwidth_hz / 2, each.bandwidth_hz / 2))
        top, bottom = (_TOP + canvas.line_of(sample)
                       for sample in (each.first_sample, each.first_sample + each.samples))
        pen.draw.rectangle((round(left) - 3, top - 2, round(right) + 2, bottom + 2), outline=_BOX)
        if rank < _MOST_LABELS:
            pen.text(right + 6, top + 5, str(each.number), 0, _BOX)


def _draw_frequencies(pen: _Pen, stretches: list[Stretch], canvas: Canvas) -> None:
    first, bottom = stretches[0], _TOP + canvas.height
    is_retuned = len({each.center_freq for each in stretches}) > 1
    centre, half = 0 if is_retuned else first.center_freq, first.grid.sample_rate / 2
    prefix, hertz = units.prefix_for(min(abs(centre) + half, 1e6))
    for each in _ticks(centre - half, centre + half):
        x = round(_column(first, canvas, each - centre))
        pen.draw.line((x, bottom, x, bottom + 4), _INK)
        pen.text(x, bottom + 14, f"{each / hertz:.10g}")
    pen.text(_LEFT + canvas.width / 2, bottom + 32,
             f"Frequency{' from the centre' * (centre == 0)} ({prefix}Hz)")
    free = _TOP
    for stretch in stretches if is_retuned else ():
        if (y := _TOP + canvas.line_of(stretch.first_sample)) >= free:
            pen.draw.line((_LEFT, y, _LEFT + canvas.width - 1, y), _PAPER)
            pen.text(_LEFT + 4, y + 8, units.show(stretch.center_freq, "Hz", 9), 0, _PAPER)
            free = y + 16


def _draw_times(pen: _Pen, stretches: list[Stretch], canvas: Canvas) -> None:
    last = stretches[-1]
    seconds = [*(each.start_s for each in stretches),
               last.start_s + last.grid.samples / last.grid.sample_rate]
    samples = [*(each.first_sample for each in stretches), canvas.samples]
    for each in _ticks(0, seconds[-1]):
        y = _TOP + canvas.line_of(int(np.interp(each, seconds, samples)))
        pen.draw.line((_LEFT - 5, y, _LEFT - 1, y), _INK)
        pen.text(_LEFT - 8, y, f"{each:.7g} s", 1)


def _draw_scale(pen: _Pen, canvas: Canvas, darkest: int, brightest: int) -> None:
    left = _LEFT + canvas.width + 24
    for line in range(canvas.height):
        pen.draw.line((left, _TOP + line, left + 12, _TOP + line),
                      _SHADES - 1 - line * _SHADES // canvas.height)
    for each in _ticks(darkest, brightest):
        pen.text(left + 18, _TOP + canvas.height * (brightest - each) / (brightest - darkest),
                 f"{each:g}", 0)
    pen.text(left + 20, _TOP / 2, "dBFS a bin")
