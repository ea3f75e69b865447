# SPDX-License-Identifier: GPL-3.0-or-later
"""The flowgraphs that come with GNU Radio, accelerated, against themselves as stock."""

import contextlib
import io
import json
import os
import re
import shutil
import subprocess
import sys
import unittest
from pathlib import Path

from gnuradio import gr

import companion
import support

EXAMPLES = Path(gr.prefix(), "share/gnuradio/examples")
# Blocks that open a socket or a device, or that could run anything
OUTSIDE = re.compile(r"uhd|usrp|rfnoc|soapy|iio|funcube|osmo|audio_s|video_sdl|network_|zeromq"
                     r"|socket|udp|tcp|tuntap|xmlrpc|ctrlport|fcd")
FEW = "analog/noise_power", "filter/resampler_demo", "filter/polyphase_channelizer_demo"
# Streams on which two stock runs can agree, and which yet are not expected to be the same here
APART = {
    ("digital/demod/test_corr_est.grc", "blocks_complex_to_float_0"):
        "the imaginary part of a real signal is nothing but rounding",
    ("digital/demod/pam_timing.grc", "digital_pfb_clock_sync_xxx_0:1"):
        "stock's own error output varies between runs, from the same sample on and as much",
    ("digital/mpsk_stage6.grc", "digital_costas_loop_cc_0"):
        "stock's own differs as much, from the same sample on, if its input is scaled by 1 + 2e-7",
    **{(f"digital/demod/symbol_sync_test_{kind}.grc", "digital_symbol_sync_xx_0"):
       "its interpolator has 128 steps, and rounding tips it from one to the next"
       for kind in ("float", "complex")},
}


def script_of(path, folder):
    """The generated script, whose sinks write in `folder`. None if it must not or cannot run."""
    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
        try:
            graph = companion.platform().make_flow_graph(str(path))
            used = graph.get_enabled_blocks()
            if any(OUTSIDE.search(each.key) for each in used):
                return None
            for each in used:
                for key, field in each.params.items():
                    if field.dtype == "file_save":
                        field.set_value(str(folder / f"{each.name}_{key}"))
                    elif "/dev/" in str(field.get_value()):
                        return None
            graph.rewrite()
            graph.validate()
            if (not graph.is_valid()
                    or graph.get_option("generate_options").startswith(("hb", "bo"))):
                return None
            folder.mkdir()
            generator = companion.platform().Generator(graph, str(folder))
            generator.write()
        except Exception:  # Stock's own compiler fails on some.
            return None
    return generator.file_path if generator.file_path.endswith(".py") else None


@unittest.skipUnless(EXAMPLES.is_dir(), "this GNU Radio came without examples")
class qa_stock_examples(support.TestCase):
    def test_each_that_runs_as_stock_runs_accelerated(self):
        paths = [path for path in sorted(EXAMPLES.rglob("*.grc"))
                 if not support.QUICK or str(path.relative_to(EXAMPLES).with_suffix("")) in FEW]
        results = []
        for index, path in enumerate(paths):
            name, folder = str(path.relative_to(EXAMPLES)), companion.FOLDER / f"example {index}"
            if not (script := script_of(path, folder)):
                continue
            try:
                done = subprocess.run(
                    [sys.executable, Path(__file__).with_name("stock_example.py"), script],
                    cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, timeout=200,
                    env={**os.environ, "QT_QPA_PLATFORM": "offscreen", "HOME": str(folder),
                         "XDG_CACHE_HOME": os.environ.get("XDG_CACHE_HOME",
                                                          str(Path.home() / ".cache"))})
            except subprocess.TimeoutExpired as stuck:
                done = stuck
            shutil.rmtree(folder)
            out = (done.stdout or b"").decode(errors="replace")
            if "\nstock runs\n" not in out:
                continue
            with self.subTest(name):
                last = out.splitlines()[-1]
                self.assertTrue(last.startswith('{"swapped"'), (done.stderr or b"")[-2000:])
                results.append(json.loads(last))
                print(name, last, flush=True)
                different = [each for each in results[-1]["different"]
                             if not {(name, each), (name, each.partition(":")[0])} & set(APART)]
                self.assertEqual(results[-1]["errors"] + results[-1]["short"] + different, [])
        moved = [each for each in results if each["swapped"]]
        print(f"{len(results)} ran; blocks moved in {len(moved)}, and values were compared in "
              f"{sum(each['compared'] > 0 for each in moved)} of those")
        self.assertGreater(sum(each["compared"] for each in moved), 0)


if __name__ == "__main__":
    support.main()
