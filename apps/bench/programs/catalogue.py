# SPDX-License-Identifier: GPL-3.0-or-later
"""The programs, and how to run each."""

import importlib.util
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from gnuradio import gr

from . import gsm, signals, television


@dataclass(frozen=True)
class Program:
    # Under GNU Radio's examples if it ends in .grc, and otherwise among the commands
    file: str
    rate: float  # The radio's, in samples a second
    # Makes what the radio or the input file gives. A simulation has its own source.
    signal: Callable[[], signals.Array] | None
    # Where its results go: a kind of sink in stand_ins, "socket" or "stdout"
    output: str
    arguments: str = ""  # {signal} stands for the signal's file.
    package: str = "gnuradio"
    # What holds the program to its rate: its "source", its "sink" or its own "throttle"
    pace: str = "source"
    # The block whose input shows the first sample, if the output is not a stream
    last_block: str = ""
    audio_channels: int = 1
    # Bytes of output that end a single pass, for a program that does not end well by itself
    enough: int = 0

    @property
    def path(self) -> Path:
        folder = "share/gnuradio/examples" if self.file.endswith(".grc") else "bin"
        return Path(gr.prefix(), folder, self.file)

    def missing_package(self) -> str:
        """The Debian package that has to be installed first, if there is one."""
        if not self.path.is_file():
            return self.package
        # GRC imports SoapySDR's own module to compile the general-purpose source block.
        if self.file.startswith("soapy/") and not importlib.util.find_spec("SoapySDR"):
            return "python3-soapysdr"
        return ""


def _transmitter(name: str, rate: float) -> Program:
    return Program(f"dtv/{name}.grc", rate, television.transport_stream, "radio", pace="sink")


def _satellite(name: str, signal: Callable[[], signals.Array]) -> Program:
    rate = signals.SATELLITE_RATE
    return Program("gr_satellites", rate, signal, "stdout",
                   f"{name} --rawfile {{signal}} --iq --samp_rate {rate}", "gr-satellites",
                   last_block="gnuradio.digital.binary_slicer_fb")


PROGRAMS = {
    "fm_radio_receiver_soapy": Program("soapy/fm_radio_receiver_soapy.grc", 2.5e6,
                                       partial(signals.broadcast_fm, 2.5e6), "audio"),
    "uhd_wbfm_receive": Program("uhd/uhd_wbfm_receive.grc", 400e3,
                                partial(signals.broadcast_fm, 400e3), "audio"),
    "USRP_FM_stereo": Program("analog/USRP_FM_stereo.grc", 768e3,
                              partial(signals.broadcast_fm, 768e3, stereo=True), "audio",
                              audio_channels=2),
    "dvbt_rx_8k": Program("dtv/dvbt_rx_8k.grc", television.DVBT_RATE, television.dvbt, "file",
                          pace="throttle"),
    "file_atsc_rx": Program("dtv/file_atsc_rx.grc", television.ATSC_CAPTURE_RATE, television.atsc,
                            "file"),
    "file_atsc_tx": Program("dtv/file_atsc_tx.grc", television.ATSC_SYMBOL_RATE,
                            television.transport_stream, "file", pace="throttle"),
    "dvbt_tx_8k": _transmitter("dvbt_tx_8k", television.DVBT_RATE),
    "dvbs2_tx": _transmitter("dvbs2_tx", 10e6),
    "dvbt2_tx": _transmitter("vv003-cr23", television.DVBT_RATE),
    "mpsk_stage6": Program("digital/mpsk_stage6.grc", 32e3, None, "time_sink_f", pace="throttle",
                           enough=800_000),
    "rx_ofdm": Program("digital/ofdm/rx_ofdm.grc", 10e3, None, "tag_debug", pace="throttle",
                       enough=96 * 100),
    # The recording is centred on ARFCN 50, so that the carriers are on 48 and 52.
    "grgsm_channelize": Program(
        "grgsm_channelize", gsm.RATE, partial(gsm.beacons, {1: -400e3, 2: 400e3}), "file",
        "--input_file {signal} --fc 945e6 48 50 52", "gr-gsm"),
    # It tunes 400 kHz below its channel.
    "grgsm_livemon": Program(
        "grgsm_livemon", gsm.RATE, partial(gsm.beacons, {1: 400e3}), "socket", "", "gr-gsm",
        last_block="gnuradio.gsm.receiver", enough=39 * 25),
    # It first tunes 100 kHz below ARFCN 979, for 30 s of signal. Without --args it would look for a
    # radio, and without --debug it would hide what cldsp-run says.
    "grgsm_scanner": Program(
        "grgsm_scanner", gsm.RATE, partial(gsm.beacons, {1: -300e3, 2: 500e3}), "stdout",
        "--speed 0 --args file --debug", "gr-gsm", last_block="gnuradio.gsm.receiver"),
    # At the end of a file it drops the frames that it has not printed within 0.2 s.
    "modes_rx": Program("modes_rx", 4e6, signals.mode_s, "stdout", "--source {signal}",
                        "gr-air-modes", last_block="air_modes.preamble", enough=77 * 180),
    "gr_satellites_fsk": _satellite("US01", signals.fsk_9600),
    "gr_satellites_bpsk": _satellite("43786", signals.bpsk_1200),  # ITASAT 1
    "gr_satellites_afsk": _satellite("ECAMSAT", signals.afsk_1200),
}
