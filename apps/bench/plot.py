# SPDX-License-Identifier: GPL-3.0-or-later
"""Usage: plot.py FILE.svg < RESULTS.json    Charts the flowgraph rows of cldsp-bench --json."""

import json
import sys
from typing import Any

try:
    import matplotlib
    from matplotlib.figure import Figure
except ImportError as error:
    sys.exit(f"the chart needs Matplotlib ({error}); install python3-matplotlib")

SERIES = [("gr-cldsp", "#1b5fa8", ["median"]),
          ("with a source that writes", "#7fb2e5", ["written_source"]),
          ("stock GNU Radio, best form", "#d9822b", ["stock_default_rings", "stock_large_rings"])]


def as_text(words: str) -> str:
    return words.replace("$", r"\$")  # Two of them would make a formula.


def chart(results: dict[str, Any]) -> Figure:
    rows = [each for each in results["rows"] if "stock_large_rings" in each]
    figure = Figure(figsize=(9, 1.2 + 0.42 * len(rows)), constrained_layout=True)
    axes = figure.subplots()
    for place, (name, colour, keys) in enumerate(SERIES if rows else []):
        rates = [max(row.get(key, 0) for key in keys) for row in rows]
        bars = axes.barh([index + 0.28 * (place - 1) for index in range(len(rows))], rates, 0.26,
                         color=colour, label=name)
        axes.bar_label(bars, [f"{rate:.0f}" if rate >= 100 else f"{rate:.3g}" if rate else ""
                              for rate in rates], padding=3, fontsize=7)
    axes.set_yticks(range(len(rows)))
    axes.set_yticklabels([as_text(row["title"]) for row in rows], fontsize=9)
    axes.set_ylim(len(rows) - 0.4, -0.6)
    axes.margins(x=0.08)
    figure.suptitle(as_text(f"MS/s into a flowgraph: {results['device']}, "
                            f"{results['transfer']} transfers"))
    if rows:
        axes.legend(loc="upper right", fontsize=9)
    return figure


def main(path: str) -> None:
    matplotlib.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "cldsp"})
    try:
        chart(json.load(sys.stdin.buffer)).savefig(path, format="svg", metadata={"Date": None})
    except OSError as failure:
        sys.exit(f"cannot write {path}: {failure.strerror}")


if __name__ == "__main__":
    main(sys.argv[1])
