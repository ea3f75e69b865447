# SPDX-License-Identifier: GPL-3.0-or-later
"""Random stock flowgraphs give the same values, counts and tags with twins as without, whichever
merging passes are on.

CLDSP_TEST_SEEDS=1000:5000 runs the seeds from 1000 to 4999, and CLDSP_TEST_JOBS=16 runs them in
sixteen processes. A failure is printed at once, with the smallest flowgraph that was found to show
it within CLDSP_TEST_SHRINK_SECONDS.
"""

import collections
import os
import queue
from concurrent.futures import ThreadPoolExecutor

import support
from stock_graphs.comparing import PASSING
from stock_graphs.description import as_text
from stock_graphs.drawing import FIRST_WIDE_SEED, draw
from stock_graphs.shrinking import shrink
from stock_graphs.worker import Worker

COUNT = 3000 if support.LONG else 36 if support.QUICK else 300 if support.FULL else 100
# These have selectors, and forks whose branches run far apart. A change to the drawing gives them
# other flowgraphs.
HARD_SEEDS = (154, 416, 11890)
CHOSEN = os.environ.get("CLDSP_TEST_SEEDS")
SEEDS = (range(*map(int, CHOSEN.split(":"))) if CHOSEN
         else sorted({*range(COUNT), *HARD_SEEDS,
                      *range(FIRST_WIDE_SEED, FIRST_WIDE_SEED + COUNT // 3)}))
JOBS = int(os.environ.get("CLDSP_TEST_JOBS", 1))
SHRINK_SECONDS = float(os.environ.get("CLDSP_TEST_SHRINK_SECONDS", 60))
TIMEOUT = 120


def judge_seed(worker, seed):
    graph = draw(seed)
    verdict = worker.judge(graph)
    if verdict.kind not in PASSING:
        graph, found = shrink(worker, graph, verdict, SHRINK_SECONDS)
        print(f"seed {seed}: {found.kind} {found.details} | {as_text(graph)}", flush=True)
    return verdict


def judge_seeds(seeds):
    """Returns the verdict of each seed."""
    workers, idle = [Worker(TIMEOUT) for _ in range(JOBS)], queue.SimpleQueue()
    for each in workers:
        idle.put(each)

    def with_idle_worker(seed):
        worker = idle.get()
        try:
            return judge_seed(worker, seed)
        finally:
            idle.put(worker)

    try:
        with ThreadPoolExecutor(JOBS) as pool:
            return dict(zip(seeds, pool.map(with_idle_worker, seeds)))
    finally:
        for each in workers:
            each.close()


class qa_stock_graphs(support.TestCase):
    def test_twins_change_nothing(self):
        verdicts = judge_seeds(SEEDS)
        tally = collections.Counter(each.kind for each in verdicts.values())
        moved = {seed: each.moved for seed, each in verdicts.items()
                 if each.kind == "same" and each.moved}
        selectors = [seed for seed in moved if "selector" in as_text(draw(seed))]
        print(f"{len(verdicts)} flowgraphs: {dict(tally)}. {sum(moved.values())} blocks moved in "
              f"{len(moved)} of those that were the same, and {len(selectors)} had a selector.")

        self.assertEqual([seed for seed, each in verdicts.items() if each.kind not in PASSING], [])
        skipped = {seed: each.details for seed, each in verdicts.items() if each.kind == "skipped"}
        self.assertLessEqual(len(skipped), len(SEEDS) / 4, skipped)
        self.assertGreater(len(moved), len(SEEDS) / 2, "too few flowgraphs had a block moved")
        if not CHOSEN:
            self.assertTrue(selectors, "no flowgraph with a selector was compared")


if __name__ == "__main__":
    support.main()
