# SPDX-License-Identifier: GPL-3.0-or-later
"""Runs one unedited script among stand-ins. Its argument is a job.Job as JSON.

It works in the current folder, where a timed run leaves figures.json.
"""

import json
import os
import runpy
import sys
import time
from pathlib import Path
from typing import Any, NoReturn

import numpy as np
from gnuradio import gr

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from programs import meter  # noqa: E402
from programs.job import Job  # noqa: E402
from programs.stand_ins import StandIns  # noqa: E402


def leave(status: int) -> NoReturn:
    """Ends the process without waiting for a flowgraph that may be stuck."""
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)


def has_enough(job: Job) -> bool:
    sys.stdout.flush()
    sizes = [each.stat().st_size for each in Path().glob(f"{job.output}*")]
    return min(sizes, default=0) >= job.enough


def next_message(queue: Any) -> Any:
    """GNU Radio 3.10.5's delete_head() waits without releasing the GIL, which hangs modes_rx."""
    while queue.empty_p():
        time.sleep(0.02)
    return queue.delete_head_nowait()


def main() -> None:
    job = Job(**json.loads(sys.argv[1]))
    text = Path(job.script).read_text(encoding="utf-8")
    stand_ins, start = StandIns(job, text), gr.top_block.start
    started: list[Any] = []

    def start_and_watch(graph: Any, *arguments: Any, **keywords: Any) -> None:
        if started:  # A scanner has reported on its first frequency, and moves to the next.
            sys.exit()
        started.append(graph)
        start(graph, *arguments, **keywords)
        try:
            if job.mode != "once":
                Path("figures.json").write_text(json.dumps(meter.measure(stand_ins)))
                leave(0)
            if job.enough:
                meter.wait_until(lambda: has_enough(job), "enough output")
                graph.stop()
        except TimeoutError as error:
            print(error, file=sys.stderr)
            leave(1)
        if job.enough or "QApplication" in text:  # Its window would stay open.
            graph.wait()
            sys.exit()

    gr.top_block.start = start_and_watch
    gr.msg_queue.delete_head = next_message
    np.random.seed(1)  # GRC's random sources draw from this generator.
    sys.argv = [job.script, *job.arguments]
    runpy.run_path(job.script, run_name="__main__")


if __name__ == "__main__":
    main()
