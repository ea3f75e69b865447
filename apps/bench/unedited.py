# SPDX-License-Identifier: GPL-3.0-or-later
"""Times the flowgraphs of stock_jobs.py, from a cached file, as they are and under cldsp-run."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from stock_jobs import JOBS

CACHES = "CUDA_CACHE_PATH", "POCL_CACHE_DIR", "NEO_CACHE_DIR", "MESA_SHADER_CACHE_DIR"
# Stock runs out of shared memory segments for these, unless it is set to use another kind of ring.
HUGE = "fm_1000", "qpsk_500"


def measure(*command: object, **variables: str) -> dict[str, float]:
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False,
                          env={**os.environ, **variables})
    if done.returncode != 0:
        sys.exit(done.stderr)
    figures: dict[str, float] = json.loads(done.stdout.splitlines()[-1])
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*",
                        help=f"some of {', '.join(JOBS)} (default: all but {' and '.join(HUGE)})")
    parser.add_argument("--seconds", type=float, default=1, help="of the warm-up, and of the run")
    parser.add_argument("--mebibytes", type=int, default=512, help="the size of the file")
    options = parser.parse_args()
    with tempfile.NamedTemporaryFile() as file:
        part = np.random.default_rng(1).uniform(-1, 1, 1 << 18).astype(np.float32).tobytes()
        file.writelines([part] * options.mebibytes)
        file.flush()
        print(f"{'':16}{'':10}{'stock':>10}{'cldsp-run':>10}{'ratio':>10}")
        for job in options.jobs or [each for each in JOBS if each not in HUGE]:
            script = Path(__file__).with_name("stock_jobs.py"), job, file.name, options.seconds
            stock, ours = measure(sys.executable, *script), measure("cldsp-run", *script)
            for key, value in stock.items():
                print(f"{job:16}{key:10}{value:10.4g}{ours[key]:10.4g}"
                      f"{ours[key] / value if value else np.inf:10.4g}", flush=True)
            if job == "twenty_blocks":
                with tempfile.TemporaryDirectory() as empty:
                    for state in "cold, s", "warm, s":
                        found = measure("cldsp-run", *script, **dict.fromkeys(CACHES, empty))
                        print(f"{job:16}{state:20}{found['start, s']:10.4g}", flush=True)


if __name__ == "__main__":
    main()
