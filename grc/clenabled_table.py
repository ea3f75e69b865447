# SPDX-License-Identifier: GPL-3.0-or-later
"""gr-clenabled's block ids. Saved flowgraphs depend on every id, option and default here."""

from dataclasses import dataclass, field
from typing import Any

from table import fields
from table.fields import C, F, TYPED, Entry, Field, menu, message, port


@dataclass
class Row:
    id: str
    label: str
    successor: str
    call: str  # DEV and DEBUG stand for the shared parameters.
    inputs: list[Entry]
    outputs: list[Entry]
    parameters: list[Field] = field(default_factory=list)
    callback: str = ""
    imports: list[str] = field(default_factory=list)
    asserts: list[str] = field(default_factory=list)
    debug: tuple[str, ...] = ("0", "1")  # The stored values of setDebug, if the block has it


def value(key: str, label: str, dtype: str, default: str = "", **more: Any) -> Field:
    return Field(key, label, dtype, default, more=more)


def needed(key: str, label: str, dtype: str) -> Field:
    """A list or a text that may not be left blank."""
    return Field(key, label, dtype, "", rule=f"len({key}) > 0")


def types(codes: dict[str, int]) -> Field:
    return fields.types("Type", {name: name[0].upper() + name[1:] for name in codes},
                        code=list(map(str, codes.values())))


POLAR = [port("float", label="mag"), port("float", label="phase")]
TYPE = types({"complex": 1, "float": 2, "int": 3})
NO_YES = {"False": "No", "True": "Yes"}
LOG = [value("n_val", "n", "float", "1"), value("k_val", "k", "float", "0")]
NUM_INPUTS = value("num_inputs", "Inputs", "int", "2")

FIRDES = ["from gnuradio.fft import window", "from gnuradio.filter import firdes"]
USE_TIME = menu("use_time", "Domain (no effect)", {"True": "Time", "False": "Frequency"}
                ).but(hide="part")
DECIMATION = value("decimation", "Decimation", "int", "1")
RATE = value("samp_rate", "Sample Rate", "real", "samp_rate")
EDGE = [value("cutoff_freq", "Cutoff Freq", "real")]
BAND = [value("low_cutoff_freq", "Low Cutoff Freq", "real"),
        value("high_cutoff_freq", "High Cutoff Freq", "real")]


def two_streams(key: str, successor: str, operator: int) -> Row:
    return Row(f"cl{key}", key, successor, f"clMathOp(${{type.code}}, DEV, {operator}, DEBUG)",
               TYPED * 2, TYPED, [TYPE])


def with_constant(key: str, label: str, successor: str, operator: int) -> Row:
    return Row(key, label, successor,
               f"clMathConst(${{type.code}}, DEV, ${{const}}, {operator}, DEBUG)", TYPED, TYPED,
               [TYPE, value("const", "Constant", "${ type }", "1")], "set_k(${const})")


def user_kernel(inputs: int) -> Row:
    return Row(f"clKernel{inputs}To1", f"Custom Kernel {inputs}-to-1", "kernel",
               f"clKernel{inputs}To1(${{type.code}}, DEV, ${{fnname}}, ${{file}}, DEBUG)",
               TYPED * inputs, TYPED,
               [TYPE, needed("file", "Kernel File", "file_open"),
                needed("fnname", "Function", "string")])


def fir(key: str, label: str, successor: str, parameters: list[Field], taps: str,
        complex_taps: bool = False) -> Row:
    call = (f"clComplexFilter(DEV, ${{decimation}}, {taps}, 1, DEBUG)" if complex_taps
            else f"clFilter(DEV, ${{decimation}}, {taps}, 1, DEBUG, ${{use_time}})")
    return Row(key, label, successor, call, C, C, parameters, f"set_taps2({taps})", FIRDES)


def designed(label: str, function: str, own: list[Field]) -> Row:
    """A filter whose taps come from a function of firdes, given gain, rate and `own`."""
    arguments = [value("gain", "Gain", "real", "1"), RATE, *own]
    # `win` is text to GRC, which could not evaluate the firdes.WIN_ names of old files.
    code = ", ".join("${win.strip(chr(39)).replace('firdes.', 'window.')}" if each.key == "win"
                     else each.template for each in arguments)
    return fir(f"cl{label.replace(' ', '')}Filter", f"{label} Filter",
               f"{label.lower().replace(' ', '_')}_filter", [USE_TIME, DECIMATION, *arguments],
               f"firdes.{function}({code})", function.startswith("complex"))


def skirt(module: str) -> list[Field]:
    names = ("Hamming", "Hann", "Blackman", "Rectangular", "Kaiser")
    return [value("width", "Transition Width", "real"),
            menu("win", "Window", {f"{module}.WIN_{name.upper()}": name for name in names},
                 "string"),
            value("beta", "Beta", "real", "6.76")]


def spectra(label: str, **more: Any) -> Entry:
    return port("${ 'complex' if type == 'Complex' else 'byte' }", label=label,
                vlen="${ num_channels * (1 if type == 'Complex' else 2) }",
                multiplicity="${ num_inputs }", **more)


FOR_FILES = "${ 'none' if output_file == 'True' else 'all' }"

ROWS = [
    two_streams("Multiply", "multiply", 1),
    two_streams("Add", "add", 2),
    two_streams("Subtract", "sub", 3),
    Row("clMultiplyConjugate", "Multiply Conjugate", "multiply_conjugate_cc",
        "clMathOp(1, DEV, 5, DEBUG)", C * 2, C),
    with_constant("clMultConst", "Multiply Const", "multiply_const", 1),
    with_constant("clAddConst", "Add Const", "add_const", 2),
    Row("clComplexConjugate", "Complex Conjugate", "conjugate_cc",
        "clMathConst(1, DEV, 0, 4, DEBUG)", C, C),
    Row("complextomag", "Complex To Mag", "complex_to_mag", "clComplexToMag(DEV, DEBUG)", C, F),
    Row("complextoarg", "Complex To Arg", "complex_to_arg", "clComplexToArg(DEV, DEBUG)", C, F),
    Row("complextomagphase", "Complex To Mag Phase", "complex_to_magphase",
        "clComplexToMagPhase(DEV, DEBUG)", C, POLAR),
    Row("magphasetocomplex", "Mag Phase To Complex", "magphase_to_complex",
        "clMagPhaseToComplex(DEV, DEBUG)", POLAR, C),
    Row("clLog10", "Log10", "nlog10_ff", "clLog(DEV, ${n_val}, ${k_val}, DEBUG)", F, F, LOG),
    Row("clsnr", "SNR Helper", "kernel", "clSNR(DEV, ${n_val}, ${k_val}, DEBUG)",
        [port("float", label="signal"), port("float", label="noise")], F, LOG),
    Row("clQuadratureDemod", "Quadrature Demod", "quadrature_demod_cf",
        "clQuadratureDemod(${gain}, DEV, DEBUG)", C, F, [value("gain", "Gain", "float", "1.0")]),
    Row("clCostasLoop", "Costas Loop", "costas_loop_cc",
        "clCostasLoop(DEV, ${loop_bw}, ${order}, DEBUG)", C, C,
        [value("loop_bw", "Loop Bandwidth", "real"), menu("order", "Order", {"2": "2", "4": "4"})]),
    Row("clSignalSource", "Signal Source", "sig_source",
        "clSignalSource(${type.code}, DEV, ${samp_rate}, ${waveform}, ${freq}, ${amplitude}, "
        "DEBUG)", [], TYPED,
        [TYPE, menu("waveform", "Waveform", {"1": "Cosine", "2": "Sine"}), RATE,
         value("freq", "Frequency", "float", "1000"),
         value("amplitude", "Amplitude", "float", "1.0")]),
    user_kernel(1),
    user_kernel(2),

    designed("Low Pass", "low_pass", EDGE + skirt("window")),
    designed("High Pass", "high_pass", EDGE + skirt("firdes")),
    designed("Band Pass", "complex_band_pass", BAND + skirt("firdes")),
    designed("Band Reject", "band_reject", BAND + skirt("firdes")),
    designed("Root Raised Cosine", "root_raised_cosine",
             [value("sym_rate", "Symbol Rate", "real", "1.0"),
              value("alpha", "Alpha", "real", "0.35"),
              value("ntaps", "Num Taps", "int", "11*samp_rate")]),
    fir("cltapfirfilter", "Tap-based Filter", "fir_filter",
        [needed("taps", "Taps", "real_vector"), USE_TIME, DECIMATION, RATE], "${taps}"),
    fir("clcomplexfilter", "Complex FIR Filter", "fir_filter",
        [needed("taps", "Taps", "complex_vector"), DECIMATION, RATE], "${taps}", True),

    Row("clFFT", "FFT", "fft",
        "clFFT(${fft_size}, ${fft_dir}, ${window or []}, ${type.code}, DEV, DEBUG, "
        "${num_streams}, ${shift})",
        [port("${ type }", vlen="${ fft_size }", multiplicity="${ num_streams }")],
        [port("complex", vlen="${ fft_size }", multiplicity="${ num_streams }")],
        [types({"complex": 1, "float": 2}),
         menu("fft_dir", "Direction", {"-1": "Forward", "1": "Reverse"}),
         value("fft_size", "FFT Size", "int", "1024"),
         value("window", "Window", "real_vector", "window.blackmanharris(1024)"),
         menu("shift", "Shift", {"True": "Yes", "False": "No"})
         .but(hide="${ 'all' if type == 'float' else 'none' }"),
         value("num_streams", "Streams", "int", "1")], imports=FIRDES[:1]),
    Row("clPolyphaseChannelizer", "Polyphase Channelizer", "pfb_channelizer",
        "clPolyphaseChannelizer(DEV, ${taps}, ${buf_items}, ${num_channels}, "
        "${ninputs_per_iter}, ${chmap}, DEBUG)", C, C,
        [needed("taps", "Taps", "real_vector"), value("buf_items", "Buffer Items", "int"),
         value("num_channels", "Channels", "int"),
         value("ninputs_per_iter", "Inputs per Step", "int"),
         needed("chmap", "Channel Map", "int_vector")]),
    # `async` is a reserved word, so a template cannot name it.
    Row("XCorrelate", "Ref Correlate TD", "xcorrelate",
        "clXCorrelate(DEV, DEBUG, ${num_inputs}, ${signal_length}, ${type.code}, "
        "${4 if type == 'float' else 8}, ${max_search_offset}, ${decim_frames}, "
        "${context.get('async')})",
        [port("${ type }", multiplicity="${ num_inputs }")], [message("corr")],
        [types({"float": 2, "complex": 1}), value("signal_length", "Frame Length", "int", "8192"),
         value("max_search_offset", "Max Search Offset", "int", "512"),
         menu("async", "Mode", {"True": "Async", "False": "Sequential"}),
         value("decim_frames", "Keep 1 Frame in", "int", "4"), NUM_INPUTS],
        asserts=["signal_length > 1023", "max_search_offset < signal_length", "decim_frames > 0",
                 "num_inputs > 1"], debug=("False", "True")),
    Row("clxcorrelate_fft_vcf", "Ref Correlate FD", "xcorrelate_vcc",
        "clxcorrelate_fft_vcf(${vec_len}, ${num_inputs}, DEV, ${input_type})",
        [port("complex", vlen="${ vec_len }", multiplicity="${ num_inputs }")],
        [port("float", vlen="${ vec_len }", multiplicity="${ num_inputs - 1 }")],
        [menu("input_type", "Input", {"1": "FFT", "2": "Time-Series Vector"}),
         value("vec_len", "Vector Length", "int", "1024"), NUM_INPUTS], debug=()),
    Row("clXEngine", "X-Engine", "xengine",
        "clXEngine(DEV, DEBUG, ${type.code}, ${polarization}, ${num_inputs}, 1, ${first_channel}, "
        "${num_channels}, ${integration}, (${antenna_list}).replace(' ', '').split(','), "
        "${output_file}, ${file_base}, ${rollover_size_mb}, ${internal_synchronizer}, "
        "${sync_timestamp}, ${object_name}, ${starting_chan_center_freq}, ${channel_width}, "
        "${disable_output}, ${pipeline_integration})",
        [spectra("pol1_"),
         spectra("pol2_", hide="${ polarization == '1' or type == 'Packed XY' }")],
        [message("xcorr", hide="${ output_file == 'True' }"), message("sync")],
        [types({"Complex": 1, "IChar": 5, "Packed XY": 6}),
         value("sync_timestamp", "Sync Timestamp", "int", "0"),
         value("first_channel", "First Channel", "int", "0"),
         value("starting_chan_center_freq", "First Channel's Freq", "float", "0"),
         value("num_channels", "Channels", "int", "256"),
         value("channel_width", "Channel Width", "float", "0"), NUM_INPUTS,
         menu("polarization", "Polarization", {"1": "Single", "2": "XY"}),
         value("integration", "Integration", "int", "10000"),
         value("pipeline_integration", "Integrations to Add", "int", "0"),
         menu("output_file", "Output", {"False": "Message", "True": "File"}),
         value("file_base", "File Base", "string", hide=FOR_FILES),
         value("rollover_size_mb", "Roll Over at (MB)", "int", "0", hide=FOR_FILES),
         menu("internal_synchronizer", "Align by Tags", NO_YES),
         value("object_name", "Object Name", "string"),
         value("antenna_list", "Antenna Names", "string"),
         menu("disable_output", "Disable Output", NO_YES)],
        asserts=["num_inputs > 1"], debug=("False", "True")),
]
