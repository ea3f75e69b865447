# SPDX-License-Identifier: GPL-3.0-or-later
"""The engines of an array, and the blocks on the host that serve them."""

from .fields import (FIRDES, SAMPLE_RATE, VLEN, Field, count, item_types, menu, message, plain_menu,
                     port, switch, vectors)
from .model import Block, Method, getter, setter

SHAPE = [Field("num_antennas", "Antennas", "int", "2", 3, "1 <= num_antennas <= 512"),
         plain_menu("num_polarizations", "Polarizations", "1", "2"),
         count("num_channels", "Channels", "256", 5),
         count("integration", "Integration", "1024", 8),
         switch("full_matrix", "Baselines", "Triangle", "Full matrix")]
BASELINES = [port("complex", vlen="${ (num_antennas ** 2 if full_matrix == 'True' else "
                  "num_antennas * (num_antennas + 1) // 2) * int(num_polarizations) ** 2 }")]
SPECTRA = [port("${ sample_format.io }",
                vlen="${ num_channels * (int(num_polarizations) if sample_format == 'ci4' else "
                "2 if sample_format == 'ci8' else 1) }",
                multiplicity="${ num_antennas * (1 if sample_format == 'ci4' else "
                "int(num_polarizations)) }")]
SAMPLE_FORMAT = menu("sample_format", "Sample Format",
                     {"cf32": "Complex float", "ci8": "Complex 8-bit", "ci4": "Complex 4-bit"},
                     code="'${sample_format}'").but(
                         option_attributes={"io": ["complex", "byte", "byte"]})
PORTS = vectors("${ type }", multiplicity="${ num_ports }")

RECORDING = [
    Field("rollover_size_mb", "Roll Over at (MB)", "real", "0").but(hide="part"),
    switch("overwrite", "Overwrite").but(hide="part"),
    *(each.but(category="Labels", hide="part") for each in (
        Field("object_name", "Object Name", "string", ""),
        Field("antenna_names", "Antenna Names", "raw", "[]",
              rule="len(antenna_names or []) in (0, num_antennas)"),
        Field("first_channel", "First Channel", "int", "0"),
        Field("first_channel_center_freq", "First Channel Frequency", "real", "0"),
        Field("channel_width", "Channel Width", "real", "0"),
        Field("sync_timestamp", "Sync Timestamp", "real", "0")))]
SINK = [Field("file_base", "File", "file_save", rule="len(file_base) > 0"), *SHAPE, *RECORDING]

BLOCKS = [
    Block("f_engine", "F-Engine", "Correlators",
          'num_channels, taps, samp_rate, sky_freq, max_delay=0, input_format="cf32", '
          'output_format="cf32"',
          "One antenna's spectra in rising frequency, with its delay and fringe phase taken out. "
          "The delay is in seconds, positive when the signal is late, and within the maximum. Its "
          "rate is in seconds a second. The sky frequency is that which zero stands for.",
          [port("${ input_format.io }", vlen="${ input_format.parts }")],
          [port("${ output_format.io }", vlen="${ num_channels * output_format.parts }")],
          [menu("input_format", "Input Format",
                {"cf32": "Complex float", "ci16": "Complex 16-bit", "rf32": "Real float",
                 "ri8": "Real 8-bit", "ci8": "Complex 8-bit"}, code="'${input_format}'")
           .but(option_attributes={"io": ["complex", "short", "float", "byte", "byte"],
                                   "parts": [1, 2, 1, 1, 2]}),
           menu("output_format", "Output Format", {"ci8": "Complex 8-bit", "cf32": "Complex float"},
                default="cf32", code="'${output_format}'")
           .but(option_attributes={"io": ["byte", "complex"], "parts": [2, 1]}),
           count("num_channels", "Channels", "256", 4),
           Field("taps", "Taps", "real_vector", None, [0.01, 0.2, 0.3, 0.1, -0.05],
                 "len(taps) > 0"),
           SAMPLE_RATE, Field("sky_freq", "Sky Frequency", "real", "0", 12345),
           Field("max_delay", "Max Delay", "real", "0", 0.004, "max_delay >= 0"),
           Field("delay", "Delay", "real", "0", 0.0013, "abs(delay) <= max_delay"),
           Field("rate", "Delay Rate", "real", "0", 1e-4),
           Field("gains", "Gains", "complex_vector", "[1]", [1, 2j, 3, 4],
                 "len(gains) in (1, num_channels)")],
          [setter("set_delay(delay, rate=0, at_sample=0)",
                  "Changes the model from an input sample on. One for a later sample waits for it.",
                  -0.0021, 2e-4, field="delay rate"),
           Method("set_gains(gains)", "", ([0.5j],), "gains", by_hand=True),
           getter("sky_freq", "The frequency that zero stands for, in Hz."),
           getter("channel_offsets", "Each channel's distance from sky_freq, in cycles a sample.")],
          ports="Samples in, spectra out: see [Arrays](arrays.md)", imports=[FIRDES],
          after_make="self.${id}.set_delay(${delay}, ${rate})\n"
                     "self.${id}.set_gains(${gains or []})"),
    Block("beamformer", "Beamformer", "Correlators",
          'num_antennas, num_polarizations, num_channels, num_beams, integration=0, '
          'sample_format="cf32"',
          "Weighted sums of an array's spectra, with an X-engine's inputs and a port for each "
          "beam. The weights go by beam, antenna, polarization and channel, and start as 1. With "
          "an integration above 0 the outputs are summed powers: XX, and with two polarizations "
          "YY and the real and imaginary parts of XY.",
          SPECTRA, [port("${ 'float' if integration else 'complex' }",
                         multiplicity="${ num_beams }",
                         vlen="${ num_channels * int(num_polarizations) "
                              "** (2 if integration else 1) }")],
          [SAMPLE_FORMAT, *SHAPE[:3], count("num_beams", "Beams", "1", 2),
           Field("integration", "Integration", "int", "0", 8, "integration >= 0"),
           Field("weights", "Weights", "raw", "1", 0.5, "weights is not None",
                 code="numpy.broadcast_to(${weights}, self.${id}.weights_shape())",
                 value=lambda fields: [fields["weights"]] * 30 * int(fields["num_polarizations"]))],
          [Method("set_weights(w)", "", ([2j] * 60,), "weights", by_hand=True),
           getter("weights_shape", "The beams, antennas, polarizations and channels.")],
          ports="Spectra in, one out for each beam: see [Arrays](arrays.md#beams)",
          imports=["import numpy"], changes={"weights": 2j},
          after_make="self.${id}.set_weights(numpy.broadcast_to(${weights}, "
                     "self.${id}.weights_shape()))",
          other_paths=[{"integration": 0, "sample_format": "cf32"}]),
    Block("xengine", "X-Engine", "Correlators",
          'num_antennas, num_polarizations, num_channels, integration, sample_format="cf32", '
          "full_matrix=False",
          "Correlates every pair of antennas. Each `integration` spectra give one vector of "
          "baselines for each channel. sample_format is 'cf32', 'ci8' or 'ci4'.",
          SPECTRA, BASELINES,
          [SAMPLE_FORMAT, *SHAPE],
          [getter("integration", "The spectra in each result."),
           getter("uses_tensor_cores", "Whether NVIDIA's tensor cores do the work.")],
          ports="Spectra in, baselines out: see [X-engine](xengine.md)",
          editor_doc="Correlates every pair of antennas in every channel. An input item is one "
          "spectrum. The ports are X of every antenna, then Y of every antenna; with 4-bit samples "
          "an antenna has one port, with a byte for X and one for Y in each channel.\n\n"
          "Each Integration spectra give one vector for each channel: the sums of x[a] conj(x[b]) "
          "for the baselines (0,0), (1,0), (1,1), (2,0) ..., each with XX, XY, YX and YY if there "
          "are two polarizations.",
          other_paths=[{"sample_format": "cf32"}, {"sample_format": "ci8"}]),

    Block("sequence_aligner", "Sequence Aligner", "Correlators",
          'item_size, num_ports, key="", max_drop=0, max_fill=0',
          "Drops items until all ports are at the same sequence number, at the start and after "
          "each gap. Sequence numbers grow by one an item, and come in tags with Tag Key; if that "
          "is empty, in any tag whose value is a uint64.\n\n"
          "Each alignment sends its number on the port sync. A port that cannot catch up ends the "
          "stream with an error. With Max Drop at 0 the block judges that by time, and otherwise "
          "by the items dropped in a row. A gap of up to Max Fill items is filled with zeros, so "
          "that the other ports lose nothing.",
          [PORTS], [PORTS, message("sync")],
          [item_types("IO Type", "complex", "float", "int", "short", "byte",
                      size=[f"gr.sizeof_{name}"
                            for name in ("gr_complex", "float", "int", "short", "char")]),
           count("num_ports", "Num Ports", "2", None).but(hide="part"), VLEN,
           Field("key", "Tag Key", "string", ""),
           Field("max_drop", "Max Drop", "int", "0", rule="max_drop >= 0").but(hide="part"),
           Field("max_fill", "Max Fill", "int", "0", rule="max_fill >= 0").but(hide="part")],
          ports="`num_ports` in and out; messages out on `sync`",
          templates={"make": "cldsp.sequence_aligner(${type.size} * ${vlen}, ${num_ports}, ${key}, "
                             "${max_drop}, ${max_fill})"}, on_device=False, by_hand=True),
    Block("visibility_sink", "Visibility Sink", "Correlators",
          "file_base, num_antennas, num_polarizations, num_channels, integration, "
          "full_matrix=False",
          "Records the output of an OpenCL X-Engine of the same shape, with a JSON side file that "
          "holds the shape and the labels. Read it with cldsp.read_visibilities().\n\n"
          "With Roll Over above 0, the files are File_001, File_002 and so on. An earlier "
          "recording of the same name is an error, unless Overwrite is set.", BASELINES, [], SINK,
          ports="An X-engine's output in. It also takes [keywords](visibilities.md); in C++ "
          "the shape and labels are a `visibility_info`",
          templates={"make": "cldsp.visibility_sink("
                             + ", ".join(f"{each.key}={each.template}" for each in SINK) + ")"},
          on_device=False, by_hand=True),
]
