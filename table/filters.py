# SPDX-License-Identifier: GPL-3.0-or-later
"""FIR filters, tuners and the channelizer."""

from dataclasses import replace

from .fields import (C, CHANNELS, DECIMATION, F, FIRDES, SAMPLE_RATE, VLEN, WINDOWS, Entry,
                     Field, count, item_types, menu, message, port, switch, types, vectors)
from .model import (DECIMATOR, INTERPOLATOR, MANY_CHANNELS, NTHREADS, Block, Method, Stock,
                    Workload, getter, setter)

SHORT_TAPS = [0.5, -1, 0.25, 2, 1, -0.75]
LONG_TAPS = [(n * n % 17 - 8) / 8 for n in range(300)]  # Enough for overlap-save


LETTERS = {"c": "Complex", "f": "Float"}
IN, OUT = [port("${ type.input }")], [port("${ type.output }")]
MANY_IN, MANY_OUT = ([{**each[0], "vlen": "${ channels }"}] for each in (IN, OUT))
PFB = "from gnuradio.filter import pfb"
INTERPOLATION = count("interp", "Interpolation", "1", 3, "interpolation")
TAPS = Field("taps", "Taps", "real_vector", None, SHORT_TAPS, "len(taps) > 0")
TYPED_TAPS = replace(TAPS, dtype="${ type.taps }")
DELAY = Field("samp_delay", "Sample Delay", "int", "0", 4, "samp_delay >= 0").but(hide="part")
DECLARE_DELAY = "self.${id}.declare_sample_delay(${samp_delay})"
DELAY_NOTE = " Sample Delay moves tags, not samples."

TAP_METHODS = [getter("taps", "The taps, in the order given."),
               setter("set_taps(taps)", "Changes the taps, and their number, while running.",
                      [1, 2, -3, 0.5, 0.25, 1, -1, 4], field="taps", stock_shifts=True)]
FILTER = [*TAP_METHODS, DECIMATOR[0],
          Method("set_decimation(decimation)", "Changes that factor, also while running.", (5,),
                 stock_shifts=True)]
RAISES_RATE = [*TAP_METHODS, DECIMATOR[0], INTERPOLATOR[0]]
SET_INTERPOLATION = Method("set_interpolation(interpolation)",
                           "Changes that factor, also while running.", (2,), stock_shifts=True)
ATTENUATION = Field("atten", "Stop-band Attenuation", "real", "100", 60, "atten > 0")


def streams(suffix: str) -> str:
    return f"{LETTERS[suffix[0]]}->{LETTERS[suffix[1]]}"


def taps_of(suffix: str) -> str:
    return "Complex" if suffix[2] == "c" else "Real"


def filter_types(*suffixes: str) -> Field:
    return types("Type", {each: f"{streams(each)} ({taps_of(each)} Taps)" for each in suffixes},
                 fcn=list(suffixes), input=[LETTERS[each[0]].lower() for each in suffixes],
                 output=[LETTERS[each[1]].lower() for each in suffixes],
                 taps=[f"{taps_of(each).lower()}_vector" for each in suffixes])


def plain(name: str, label: str, signature: str, doc: str, rate: Field, methods: list[Method],
          kinds: Field, tail: int = 0) -> Block:
    many = rate is DECIMATION
    return Block(name, label, "Filters", signature, doc, MANY_IN if many else IN,
                 MANY_OUT if many else OUT, [kinds, rate, TYPED_TAPS, DELAY, *[CHANNELS] * many],
                 methods, Stock("filter", f"{name}_xxx", tail=tail), editor_doc=doc + DELAY_NOTE,
                 imports=[FIRDES], after_make=DECLARE_DELAY, later=MANY_CHANNELS * many)


INTERPOLATING = "str(type).startswith('interp')"
SKIRT = [Field("width", "Transition Width", "real", None, 90, "width > 0"),
         menu("win", "Window", {f"window.WIN_{name.upper()}": name for name in
                                ("Hamming", "Hann", "Blackman", "Rectangular", "Kaiser")}, "raw"),
         Field("beta", "Beta", "real", "6.76", 5, "beta >= 0")]
NEW_SKIRT = {"width": 70, "beta": 4}
KAISER_NOTE = " Beta applies only to the Kaiser window."


def designed(function: str, doc: str, own: list[Field], changes: Entry,
             complex_taps: bool = False) -> Block:
    """A filter in the editor alone, whose taps come from a function of firdes."""
    options, suffixes, functions = {}, [], []
    for suffix in ("ccf", "fff", "ccc", "fcc")[:4 if complex_taps else 2]:
        taps = f" ({taps_of(suffix)} Taps)" if complex_taps else ""
        for stem, way in ("fir_filter", "Decimating"), ("interp_fir_filter", "Interpolating"):
            if suffix != "fcc" or way == "Decimating":
                options[f"{stem}_{suffix}"] = f"{streams(suffix)}{taps} ({way})"
                suffixes.append(suffix)
                functions.append(f"complex_{function}" if suffix[2] == "c" else function)
    kinds = types("FIR Type", options, fcn=functions,
                  input=[LETTERS[each[0]].lower() for each in suffixes],
                  output=[LETTERS[each[1]].lower() for each in suffixes])
    arguments = [Field("gain", "Gain", "real", "1", 2), SAMPLE_RATE, *own]
    design = "firdes.${type.fcn}(" + ", ".join(each.template for each in arguments) + ")"
    return Block(
        f"{function}_filter", f"{function.replace('_', ' ').title()} Filter", "Filters", None,
        f"{doc} The taps come from firdes, and follow variables while running. Sample Rate is that "
        "of the input when decimating, and of the output when interpolating.", IN, OUT,
        [kinds.lacking("interp_fir_filter_fcc") if complex_taps else kinds,
         DECIMATION.but(hide=f"${{ 'all' if {INTERPOLATING} else 'none' }}"),
         INTERPOLATION.but(hide=f"${{ 'none' if {INTERPOLATING} else 'all' }}"), *arguments],
        stock=Stock("", f"{function}_filter"), imports=[FIRDES, *([WINDOWS] * (SKIRT[1] in own))],
        templates={"make": f"cldsp.${{type}}(${{ interp if {INTERPOLATING} else decim }}, {design}"
                           ", device=${device}, max_batch=${max_batch})",
                   "callbacks": [f"set_taps({design})"]},
        changes={"gain": 3, "samp_rate": 1100, **changes})


def one_edge(function: str, doc: str) -> Block:
    edge = Field("cutoff_freq", "Cutoff Freq", "real", None, 100,
                 "0 < cutoff_freq <= samp_rate / 2")
    return designed(function, doc + KAISER_NOTE, [edge, *SKIRT], {**NEW_SKIRT, "cutoff_freq": 200})


def two_edges(function: str, verb: str) -> Block:
    edges = [Field("low_cutoff_freq", "Low Cutoff Freq", "real", None, 100,
                   "low_cutoff_freq > 0 or str(type).endswith('cc')"),
             Field("high_cutoff_freq", "High Cutoff Freq", "real", None, 300,
                   "low_cutoff_freq <= high_cutoff_freq <= samp_rate / 2")]
    return designed(function, f"{verb} the band between the cutoffs. With complex taps it is on "
                    f"one side of zero only, and the cutoffs may be negative.{KAISER_NOTE}",
                    [*edges, *SKIRT],
                    {**NEW_SKIRT, "low_cutoff_freq": 150, "high_cutoff_freq": 400}, True)


VECTOR_OUTPUT = switch("vector_output", "Output", "A port for each channel", "One vector").but(
    hide="part")


def as_chosen(channels: str) -> list[Entry]:
    return [port("complex", vlen=f"${{ {channels} if vector_output == 'True' else 1 }}",
                 multiplicity=f"${{ 1 if vector_output == 'True' else {channels} }}")]


BLOCKS = [
    replace(plain("fir_filter", "Decimating FIR Filter", "decimation, taps",
                  "A decimating filter of up to 2^20 taps. It runs in direct form or by FFT, "
                  "whichever costs less.", DECIMATION, FILTER,
                  filter_types("ccc", "ccf", "fcc", "fff").lacking("fsf", "scc")),
            other_paths=[{"decimation": 1, "taps": LONG_TAPS}, {"channels": 3}]),
    plain("fft_filter", "FFT Filter", "decimation, taps, nthreads=1",
          "The same filter as the decimating FIR filter, which also chooses the FFT where that is "
          "faster.", DECIMATION, [*FILTER, *NTHREADS], filter_types("ccc", "ccf", "fff"), 12),
    plain("interp_fir_filter", "Interpolating FIR Filter", "interpolation, taps",
          "A polyphase interpolator. The taps are at the output rate.", INTERPOLATION,
          [*RAISES_RATE, SET_INTERPOLATION],
          filter_types("ccc", "ccf", "fff").lacking("fcc", "fsf", "scc")),
    Block("freq_xlating_fir_filter", "Frequency Xlating FIR Filter", "Filters",
          "decimation, taps, center_freq, sampling_freq",
          "Moves the centre frequency, in Hz, to zero, filters and decimates. The phase is "
          "continuous across retuning. A dict or pair with the key \"freq\" on the message port "
          "retunes it.", [*IN, message("freq")], C,
          [filter_types("ccc", "ccf", "fcc", "fcf").lacking("scc", "scf"), DECIMATION, TYPED_TAPS,
           Field("center_freq", "Center Frequency", "real", "0", 125),
           replace(SAMPLE_RATE, argument="sampling_freq")],
          [*FILTER, getter("center_freq", "The frequency moved to zero, in Hz."),
           setter("set_center_freq(center_freq)",
                  "Retunes to a frequency in Hz, with continuous phase.", -25,
                  field="center_freq")],
          Stock("filter", "freq_xlating_fir_filter_xxx"),
          ports="1 in, complex out; messages in on `freq`", imports=[FIRDES],
          other_paths=[{"taps": LONG_TAPS}], retunes=True),
    Block("moving_average", "Moving Average", "Filters", "length, scale, max_iter=4096, vlen=1",
          "The scale times the sum of the last so many items. Rounding does not add up along the "
          "stream, so max_iter has no effect.", [vectors("${ type }")], [vectors("${ type }")],
          [item_types("Type", "complex", "float", fcn=["cc", "ff"], scale=["complex", "real"])
           .lacking("int", "short"), count("length", "Length", "1000", 7),
           Field("scale", "Scale", "${ type.scale }", "1", 0.5),
           Field("max_iter", "Max Iter", "int", "4000", 100).but(hide="part"), VLEN],
          [getter("length", "The items in the sum."), getter("scale", "The scale."),
           setter("set_length(length)", "Changes the length.", 4, stock_shifts=True),
           setter("set_scale(scale)", "Changes the scale.", 2, stock_shifts=True),
           setter("set_length_and_scale(length, scale)", "Changes both at once.", 9, -1,
                  field="length scale", stock_shifts=True)],
          Stock("blocks", "blocks_moving_average_xx"),
          Workload("Moving average of 1000", "1000, gr_complex(0.001F), 4096, 1")),
    Block("dc_blocker", "DC Blocker", "Filters", "D, long_form=True",
          "The input less its moving average over so many items, taken twice, or in the long form "
          "four times.", MANY_IN, MANY_OUT,
          [types("Type", {"cc": "Complex->Complex", "ff": "Float->Float"}, fcn=["cc", "ff"],
                 input=["complex", "float"], output=["complex", "float"]),
           count("length", "Length", "32", 4, "D"),
           menu("long_form", "Long Form", {"True": "True", "False": "False"}, "raw"), CHANNELS],
          [getter("group_delay", "The delay, in items.")], Stock("filter", "dc_blocker_xx"),
          Workload("DC blocker", "32, true", "dc_blocker_cc"), later=MANY_CHANNELS),
    Block("hilbert_fc", "Hilbert", "Filters", "ntaps, window=0, param=6.76",
          "The analytic signal: the input, delayed, and its Hilbert transform.", F, C,
          [Field("num_taps", "Num Taps", "int", "65", 10, "num_taps > 1", "ntaps"),
           replace(SKIRT[1], argument="window").but(
               options=[*SKIRT[1].options, "window.WIN_BLACKMAN_hARRIS"],
               option_labels=[*SKIRT[1].more["option_labels"], "Blackman-Harris"]),
           replace(SKIRT[2], argument="param")],
          stock=Stock("filter", "hilbert_fc"),
          workload=Workload("Hilbert", "65, gr::fft::window::WIN_HAMMING, 6.76"),
          ports="Float in, complex out", imports=[WINDOWS]),

    one_edge("low_pass", "Passes frequencies below Cutoff Freq."),
    one_edge("high_pass", "Passes frequencies above Cutoff Freq."),
    two_edges("band_pass", "Passes"),
    two_edges("band_reject", "Stops"),
    designed("root_raised_cosine", "A pulse-shaping or matched filter. Alpha is the excess "
             "bandwidth.",
             [Field("sym_rate", "Symbol Rate", "real", "1.0", 250, "sym_rate > 0"),
              Field("alpha", "Alpha", "real", "0.35", 0.35, "0 < alpha <= 1"),
              count("ntaps", "Num Taps", "45", 21)],
             {"sym_rate": 200, "alpha": 0.5, "ntaps": 31}),

    Block("ddc_bank_ccf", "Tuner Bank", "Channelizers", "decimation, taps, center_freqs, samp_rate",
          "Up to 256 frequency-translating filters on one input, with an output for each "
          "frequency, in Hz. The frequencies, but not their number, may change while running.",
          C, as_chosen("max(1, len(center_freqs))"),
          [DECIMATION, TAPS,
           Field("center_freqs", "Center Frequencies", "real_vector", "[0]", [125, 0, -50],
                 "0 < len(center_freqs) <= 256"), SAMPLE_RATE, VECTOR_OUTPUT],
          [*FILTER, getter("center_freqs", "Each output's frequency, in Hz."),
           setter("set_center_freqs(center_freqs)", "Retunes all outputs to frequencies in Hz.",
                  [10, 20, 30], field="center_freqs"),
           setter("set_center_freq(channel, center_freq)",
                  "Retunes one output to a frequency in Hz.", 1, 300)],
          ports="1 in; one out for each frequency, or one vector", imports=[FIRDES], retunes=True,
          later="vector_output=False"),
    Block("pfb_channelizer", "Polyphase Channelizer", "Channelizers",
          "num_channels, taps, oversample_rate=1, channel_map=[], vector_output=False",
          "Splits a stream into equally spaced channels, with the values of pfb.channelizer_ccf. "
          "There is a port, or a vector element, for each entry of channel_map; empty means all.",
          C, as_chosen("(len(ch_map) or nchans)"),
          [Field("nchans", "Channels", "int", "4", 4, "2 <= nchans <= 65536", "num_channels"),
           replace(TAPS, rule="",
                   when_empty="pfb.channelizer_ccf.create_taps(${nchans}, ${atten})"),
           Field("osr", "Oversampling Ratio", "real", "1.0", 2, "1 <= osr <= nchans",
                 "oversample_rate"),
           Field("ch_map", "Channel Map", "int_vector", "[]", [3, 1],
                 "0 <= min(ch_map, default=0) <= max(ch_map, default=0) < nchans", "channel_map"),
           VECTOR_OUTPUT, ATTENUATION, DELAY],
          [*TAP_METHODS, getter("num_channels", "Those that the band is split into."),
           getter("channel_map", "The channel of each output."),
           setter("set_channel_map(channel_map)",
                  "Chooses other channels for the same number of outputs.", [0, 2],
                  field="ch_map")],
          ports="1 in; one out for each mapped channel, or one vector",
          editor_doc="Splits a stream into equally spaced channels. Channel c is centred on c / "
          "Channels of the input rate. Oversampling Ratio is Channels / i for a whole i.\n\n"
          "Channel Map lists the channel of each output; empty means all. Channels that it leaves "
          "out do not cross the bus. Its entries, but not their number, may change while running."
          "\n\nWithout taps, they are designed for the attenuation, in dB." + DELAY_NOTE,
          imports=[FIRDES, PFB],
          after_make="self.${id}.declare_sample_delay((${samp_delay}) * (${nchans}))",
          other_paths=[{"num_channels": 6, "oversample_rate": 1}]),
]
