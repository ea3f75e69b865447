# SPDX-License-Identifier: GPL-3.0-or-later
"""GNU Radio's polyphase banks, and filters with an output of their own kind."""

from dataclasses import replace

from .fields import C, F, FIRDES, Field, count, menu, port, switch
from .filters import ATTENUATION, DECLARE_DELAY, DELAY, DELAY_NOTE, LONG_TAPS, PFB, TAPS
from .model import INTERPOLATOR, Block, Method, Stock, Workload, getter, setter

BANK_TAPS = replace(TAPS, trial=[0.5, -1, 0.25, 2, 1, -0.75, 0.125, 1.5, -2, 0.5])
BANK = [getter("taps", "The taps of each branch filter."),
        Method("print_taps()", "Prints those."),
        setter("set_taps(taps)", "Changes the taps, and their number, while running.",
               [1, 2, -3, 0.5, 0.25, 1, -1, 4], field="taps", stock_shifts=True)]
DEALT = " Its inputs are one stream that Stream to Streams has dealt out."


def channel_map(field: str, *trial: int) -> list[Method]:
    return [getter("channel_map", "The channel of each port."),
            setter("set_channel_map(map)", "Chooses other channels. An empty list changes nothing.",
                   list(trial), field=field)]


BLOCKS = [
    Block("pfb_decimator_ccf", "Polyphase Decimator (Dealt Input)", "Channelizers",
          "decim, taps, channel, use_fft_rotator=True, use_fft_filters=True",
          "One of so many equally spaced channels." + DEALT,
          [port("complex", multiplicity="${ decim }")], C,
          [count("decim", "Decimation", "2", 3), BANK_TAPS,
           Field("channel", "Output Channel", "int", "0", 1, "channel >= 0")],
          [*BANK, setter("set_channel(channel)", "Chooses another channel.", 2, field="channel")],
          Stock("filter", "", tail=16, own_tags=True), ports="`decim` in, 1 out", imports=[FIRDES],
          other_paths=[{"taps": LONG_TAPS, "use_fft_filters": False}]),
    Block("pfb_interpolator_ccf", "Polyphase Interpolator", "Channelizers", "interp, taps",
          "A polyphase interpolator. The taps are at the output rate.", C, C,
          [count("interp", "Interpolation", "2", 3),
           replace(BANK_TAPS, rule="",
                   when_empty="pfb.interpolator_ccf.create_taps(${interp}, ${atten})"),
           ATTENUATION, DELAY],
          [*BANK, *INTERPOLATOR], Stock("filter", "pfb_interpolator_ccf"),
          Workload("Polyphase interpolator by 4", "4U, low_pass_taps(64, 4)"),
          editor_doc="A polyphase interpolator. The taps are at the output rate. Without taps, "
          "they are designed for the attenuation, in dB." + DELAY_NOTE, imports=[FIRDES, PFB],
          after_make=DECLARE_DELAY),
    Block("pfb_channelizer_ccf", "Polyphase Channelizer (Dealt Input)", "Channelizers",
          "numchans, taps, oversample_rate",
          "Splits a stream into so many equally spaced channels." + DEALT,
          [port("complex", multiplicity="${ nchans }")],
          [port("complex", multiplicity="${ nchans }")],
          [count("nchans", "Channels", "4", 4, "numchans"), BANK_TAPS,
           Field("osr", "Oversampling Ratio", "real", "1.0", 2, "1 <= osr <= nchans",
                 "oversample_rate")],
          [*BANK, *channel_map("", 3, 0, 0, 1)], Stock("filter", "", tail=4),
          ports="`numchans` in; as many out", imports=[FIRDES]),
    Block("pfb_synthesizer_ccf", "Polyphase Synthesizer", "Channelizers",
          "numchans, taps, twox=False",
          "Joins equally spaced channels into one stream, of so many times their rate. With twox "
          "there are twice as many channels to choose from, half as far apart.",
          [port("complex", multiplicity="${ connections }")], C,
          [count("numchans", "Channels", "2", 4),
           Field("connections", "Connections", "int", "2", 3, "0 < connections <= numchans"),
           BANK_TAPS, switch("twox", "2x Sample Rate"), DELAY,
           Field("ch_map", "Channel Map", "int_vector", "[]", [3, 1, 0],
                 "not ch_map or len(ch_map) >= connections")],
          [*BANK, *INTERPOLATOR, *channel_map("ch_map", 2, 0, 3, 1)],
          Stock("filter", "pfb_synthesizer_ccf"), ports="Up to `numchans` in, 1 out",
          editor_doc="Joins equally spaced channels into one stream, of Channels times their rate. "
          "Channel Map lists the channel of each input. With 2x Sample Rate there are twice as "
          "many channels to choose from, half as far apart." + DELAY_NOTE, imports=[FIRDES],
          after_make="self.${id}.set_channel_map(${ch_map or []})\n" + DECLARE_DELAY),
    Block("filter_delay_fc", "Filter Delay", "Filters", "taps",
          "The real part is the first input, as late as the middle tap. The imaginary part is the "
          "last input, filtered.", [*F, port("float", optional=True)], C, [TAPS],
          stock=Stock("filter", "filter_delay_fc"),
          workload=Workload("Filter and delay", "low_pass_taps(65)"),
          ports="1 or 2 floats in; complex out",
          imports=[FIRDES], other_paths=[{"taps": LONG_TAPS}]),
    Block("corr_est_cc", "Correlation Estimator", "Synchronizers",
          "symbols, sps, mark_delay, threshold=0.9, threshold_method=1",
          "Finds a known run of samples, and tags it with estimates of phase, time and amplitude. "
          "The output is the input, as many samples late as the run is long. The threshold is a "
          "share of a perfect match's power.", C,
          [*C, port("complex", label="corr", optional=True)],
          [Field("symbols", "Symbols", "complex_vector", None, [1, 1j, -1, 1, 1, -1j, -1],
                 "len(symbols) > 0"),
           Field("sps", "Samples per Symbol", "float", None, 2, "sps >= 0.5"),
           Field("mark_delay", "Tag Marking Delay", "int", None, 3, "mark_delay >= 0"),
           Field("threshold", "Threshold", "float", "0.9", 0.4, "threshold >= 0"),
           menu("threshold_method", "Threshold Method", {"digital.THRESHOLD_ABSOLUTE": "Absolute"})
           .lacking("digital.THRESHOLD_DYNAMIC")],
          [getter("symbols", "The matched filter's taps: the symbols reversed and conjugated."),
           getter("mark_delay", "The samples from the run's start to the estimates' tags."),
           getter("threshold", "The threshold, as a power."),
           setter("set_symbols(symbols)", "Changes the matched filter's taps.",
                  [1, -1j, -1, 1, 1j, 1j, 1]),
           setter("set_mark_delay(mark_delay)", "Moves the estimates' tags.", 5,
                  field="mark_delay"),
           setter("set_threshold(threshold)", "Changes the share.", 0.3, field="threshold")],
          Stock("digital", "digital_corr_est_cc", tail=10, own_tags=True),
          Workload("Correlation estimator, 64 samples",
                   "distinct_values(64), 4.0F, 1U, 0.9F, gr::digital::THRESHOLD_ABSOLUTE"),
          ports="1 in, 1 out; optional correlation out", imports=["from gnuradio import digital"]),
    Block("ofdm_cyclic_prefixer", "OFDM Cyclic Prefixer", "Stream Operators",
          "input_size, output_size, rolloff_len=0, len_tag_key=''",
          "Makes a stream of OFDM symbols, each with its last samples in front of it. output_size "
          "is the samples of a symbol with its prefix, or a list of the lengths of prefixes that "
          "take turns. With a key, that tag has the symbols in each packet.",
          [port("complex", vlen="${ input_size }")], C,
          [count("input_size", "FFT Length", "fft_len", 8),
           Field("cp_len", "CP Length(s)", "raw", "fft_len // 4", 3,
                 "cp_len not in (None, '') and min(cp_len if isinstance(cp_len, (list, tuple)) "
                 "else [cp_len], default=-1) >= (rolloff if rolloff > 1 else 0)", "output_size",
                 code="(lambda cp: cp if isinstance(cp, (list, tuple)) else ${input_size} + cp)"
                 "(${cp_len})", value=lambda fields: fields["input_size"] + fields["cp_len"]),
           Field("rolloff", "Rolloff", "int", "0", 2, "rolloff >= 0", "rolloff_len"),
           Field("tagname", "Length Tag Key", "string", '"frame_len"', "", argument="len_tag_key")],
          stock=Stock("digital", "digital_ofdm_cyclic_prefixer", own_tags=True),
          workload=Workload("Cyclic prefix of 16 in 64", 'size_t{ 64 }, 80, 0, ""'),
          ports="Vectors of `input_size` in; samples out",
          editor_doc="Makes a stream of OFDM symbols, each with its last samples in front of it. "
          "The lengths in a list take turns. Symbols fade into each other over Rolloff samples. "
          "With a Length Tag Key, that tag has the symbols in each packet.",
          other_paths=[{"output_size": [2, 5, 3]}]),
]
