# SPDX-License-Identifier: GPL-3.0-or-later
"""Drives GNU Radio Companion's compiler, with the module's blocks and a private home folder."""

import contextlib
import functools
import inspect
import io
import itertools
import os
import runpy
import subprocess
import tempfile
from pathlib import Path

import yaml
from gnuradio import gr

import support
from table import write_grc

ROOT = Path(__file__).resolve().parents[2]

_home = tempfile.TemporaryDirectory()
_serial = itertools.count()
FOLDER = Path(_home.name)
DEFINITIONS = FOLDER / "blocks"
write_grc.write(DEFINITIONS, write_grc.definitions())
_ENVIRONMENT = {"GRC_BLOCKS_PATH": str(DEFINITIONS), "GRC_HIER_PATH": str(FOLDER)}


def stimulus(port, items, seed):
    return support.stimulus(port.dtype, items * port.vlen, seed)


@functools.cache
def platform():
    os.environ.update(_ENVIRONMENT)
    from gnuradio.grc.core.platform import Platform  # First, as GRC's imports go in a circle
    from gnuradio.grc.core import Constants
    from gnuradio.grc.core.io import yaml as grc_yaml
    # Reading YAML in Python would be most of these tests' time. grcc finds this cache too.
    grc_yaml.safe_load = functools.partial(yaml.load, Loader=yaml.CSafeLoader)
    Constants.CACHE_FILE = str(FOLDER / ".cache/grc_gnuradio/cache_v2.json")
    # Newer GNU Radios look for the stock blocks under the prefix, and older ones refuse it.
    takes_prefix = "install_prefix" in inspect.signature(Platform.Config).parameters
    made = Platform(version=gr.version(), prefs=gr.prefs(),
                    **({"install_prefix": gr.prefix()} if takes_prefix else {}),
                    version_parts=(gr.major_version(), gr.api_version(), gr.minor_version()))
    made.build_library()
    return made


def block(name, block_id, **parameters):
    return {"name": name, "id": block_id, "states": {"state": "enabled"},
            "parameters": {key: str(value) for key, value in parameters.items()}}


_IMPORTS = block("imports", "import", imports="from gnuradio.fft import window")


def _write(blocks, connections):
    name = f"generated_{next(_serial)}"
    path = FOLDER / f"{name}.grc"
    options = {"parameters": {"id": name, "generate_options": "hb", "category": "[Test]"},
               "states": {"state": "enabled"}}
    path.write_text(yaml.dump({"options": options, "blocks": list(blocks),
                               "connections": list(connections), "metadata": {"file_format": 1}},
                              Dumper=yaml.CSafeDumper))
    return path


def _load(blocks, connections=()):
    graph = platform().make_flow_graph(str(_write(blocks, connections)))
    graph.rewrite()
    graph.validate()
    return graph


def view(subject, *others):
    """GRC's object for a block, with its ports, code and errors."""
    return _load([subject, *others]).get_block(subject["name"])


def unflagged_blanks(block_id, given):
    """(key, make) for each field that GRC lets a user leave blank; make() builds the result."""
    for each in platform().blocks[block_id].parameters_data:
        key = each["id"]
        # GRC itself flags a blank number, which the quick form takes on trust.
        passed_over = ("enum", "int", "real", "float") if support.QUICK else ("enum",)
        if each.get("dtype") not in passed_over and key not in (
                "id", "alias", "affinity", "minoutbuf", "maxoutbuf", "comment"):
            blanked = {**given, key: ""}
            errors = view(block("a", block_id, **blanked), _IMPORTS).get_error_messages()
            if all("not connected" in each for each in errors):
                yield key, lambda: wrap(block_id, blanked, {})[0]()


def compile_hier(blocks, connections):
    """The class of a hierarchical block."""
    graph = _load(blocks, connections)
    assert graph.is_valid(), graph.get_error_messages()
    generator = platform().Generator(graph, str(FOLDER))
    with contextlib.redirect_stdout(io.StringIO()):
        generator.write()
    return runpy.run_path(generator.file_path)[graph.get_option("id")]


def _between_pads(block_id, settings, variables):
    blocks = [block("subject", block_id, **settings, **{key: f"my_{key}" for key in variables}),
              _IMPORTS,
              *(block(f"my_{key}", "parameter", value=repr(value))
                for key, value in variables.items())]
    subject = view(*blocks)
    connections = []
    for pad, ports in (("pad_source", subject.active_sinks), ("pad_sink", subject.active_sources)):
        # A message pad would make the hierarchical block own itself, and so never be freed.
        for port in (each for each in ports if each.domain == "stream"):
            name = f"{pad}_{int(port.key):03}"
            blocks.append(block(name, pad, type=port.dtype, vlen=port.vlen))
            connections.append([name, "0", "subject", port.key] if pad == "pad_source"
                               else ["subject", port.key, name, "0"])
    return blocks, connections, subject


def wrap(block_id, settings, variables):
    """Puts a block, named "subject", between pads of the types that its YAML declares.

    `variables` become arguments of the class, which has a setter for each. Returns the class and
    GRC's view of the block.
    """
    blocks, connections, subject = _between_pads(block_id, settings, variables)
    return compile_hier(blocks, connections), subject


def wrap_by_grcc(requests):
    """As wrap() for each list of its arguments, but compiled in one run of the real program."""
    graphs = [_between_pads(*each) for each in requests]
    scripts = _run_grcc([_write(blocks, connections) for blocks, connections, _ in graphs])
    return [(runpy.run_path(script)[script.stem], subject)
            for script, (_, _, subject) in zip(scripts, graphs)]


def _run_grcc(paths):
    platform()
    done = subprocess.run(["grcc", "-o", FOLDER, *paths], capture_output=True, text=True,
                          env={**os.environ, **_ENVIRONMENT, "HOME": str(FOLDER)})
    assert done.returncode == 0, done.stdout[-4000:] + done.stderr
    return [FOLDER / f"{path.stem}.py" for path in paths]


@functools.cache
def grcc(path):
    """Compiles a flowgraph with the real program, and returns the script's path."""
    return _run_grcc([path])[0]
