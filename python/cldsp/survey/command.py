# SPDX-License-Identifier: GPL-3.0-or-later
"""Runs a survey from start to end."""

import argparse
import io
import os
import sys
import tempfile
from pathlib import Path
from typing import Optional, Sequence

from gnuradio import gr

from ..analysis.progress import Progress
from . import annotations, findings, scene
from .errors import SurveyError
from .flowgraph import Flowgraph
from .options import parse, settings_of
from .plan import Plan
from .recording import Recording, aligned, open_recording
from .report import Report


def main(arguments: Optional[Sequence[str]] = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # For names that the locale cannot show
    options = parse(sys.argv[1:] if arguments is None else arguments)
    gr.logging().set_default_level(gr.log_levels.off)  # It would go among the results.
    try:
        if options.recording:
            return _survey(Plan(_recordings(options), settings_of(options)), options)
        with tempfile.TemporaryDirectory(prefix="cldsp-survey-") as folder:
            _note("no recording was named, so this is a made-up scene heard by two receivers")
            return _survey(Plan(scene.write(Path(folder)), scene.SETTINGS), options)
    except OSError as error:
        _note(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except (SurveyError, ValueError, RuntimeError) as error:  # The last two come from blocks.
        _note(str(error))
    except KeyboardInterrupt:
        _note("interrupted")
        return 130
    return 1


def _note(text: str) -> None:
    print(f"cldsp-survey: {text}", file=sys.stderr, flush=True)


def _recordings(options: argparse.Namespace) -> list[Recording]:
    paths = [options.recording, options.second or options.recording]
    channels = options.channel or [None]
    found = [open_recording(path, options.format, options.rate, options.center, channel=channel,
                            capture=options.capture, start=options.start or 0,
                            duration=options.duration)
             for path, channel in zip(paths,
                                      (channels * 2)[:2 if options.second else len(channels)])]
    if len(found) > 1:
        if found[0].info.is_pipe and paths[0] == paths[1]:
            raise SurveyError("a pipe cannot be read twice, so it cannot be compared with itself")
        found = aligned(*found)
    for text in dict.fromkeys(note for each in found for note in each.notes):
        _note(text)
    return found


def _picture_path(options: argparse.Namespace, plan: Plan) -> Path:
    """Where the picture goes. Finds what would stop it before a long run, and not after."""
    try:
        from .picture import SUFFIXES
    except ImportError as error:
        raise SurveyError(f"the picture needs Matplotlib ({error}); install python3-matplotlib, "
                          "or pass --no-plot") from error
    stem = plan.recordings[0].path.stem if options.recording else "scene"
    path: Path = options.output or Path(f"{'stdin' if stem == '-' else stem}-survey.png")
    if path.suffix.lower() not in SUFFIXES:
        raise SurveyError(f"--output is {path}, but must end in one of {' '.join(SUFFIXES)}")
    if path.exists() and any(each.path.exists() and path.samefile(each.path)
                             for each in plan.recordings):
        raise SurveyError(f"--output is {path}, which would overwrite the recording")
    if path.is_dir() or not os.access(path if path.exists() else path.parent, os.W_OK):
        raise SurveyError(f"{path} cannot be written; choose another place with --output")
    return path


def _survey(plan: Plan, options: argparse.Namespace) -> int:
    path = None if options.no_plot else _picture_path(options, plan)
    if options.annotate:
        annotations.check(options.annotate, plan.recordings[0])
    graph = Flowgraph(plan, options.device)
    _note(f"running on {graph.device}")
    with Progress(plan.samples) as progress:
        measured = graph.run(progress.update)
    every = findings.find(plan, measured)
    found = every.strongest(plan.settings.signals)
    report = Report(plan, measured, found, [] if options.recording else scene.check(found), path)
    print(report.as_json() if options.json else report.as_text(), flush=True)
    if options.annotate:
        annotations.write(options.annotate, plan.recordings[0], measured.samples, every.signals)
    if path:
        from .picture import draw
        title = plan.recordings[0].name if options.recording else "A made-up scene"
        draw(path, title, plan, measured, found)
    if not report.passed:
        _note("the findings do not match the scene")
    return 0 if report.passed else 1
