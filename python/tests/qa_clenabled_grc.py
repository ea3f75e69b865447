# SPDX-License-Identifier: GPL-3.0-or-later
"""Each of gr-clenabled's block ids is compiled and run with each choice, and through callbacks."""

import contextlib
import io
import runpy
import subprocess
import sys
import warnings
from types import SimpleNamespace

import numpy as np
from gnuradio import cldsp
from gnuradio.fft import window
from gnuradio.filter import firdes

import clenabled
import clenabled_support as old
import companion
import support
from companion import block

DEVICE = ["openCLPlatform", "devices", "platformId", "deviceId"]
KERNELS = companion.ROOT / "examples" / "kernels"
ITEMS = 2 * 1024
TAPS = [0.5, -1, 0.25, 2, 1, -0.75]
RATES = {"decimation": 2, "gain": 2, "samp_rate": 1000}
EDGE = {**RATES, "cutoff_freq": 100, "width": 90, "beta": 5}
BAND = {**RATES, "low_cutoff_freq": 100, "high_cutoff_freq": 300, "width": 90, "beta": 5}
LOG = {"n_val": 10, "k_val": 3}
ARRAY = {"num_inputs": 3, "num_channels": 2, "integration": 512, "pipeline_integration": 2}
FORMATS = {"Complex": old.COMPLEX, "IChar": old.BYTES, "Packed XY": old.PACKED}


def designed(function, values, *names):
    def formula(p, x):
        arguments = [getattr(window, p.win.split(".")[1]) if name == "win" else getattr(p, name)
                     for name in ("gain", "samp_rate", *names)]
        return [old.fir(x, function(*arguments), p.decimation)]
    return formula, values, {key: value + 2 for key, value in values.items()
                             if key not in ("decimation", "alpha")}


def with_taps(taps):
    return (lambda p, x: [old.fir(x, p.taps, 2)], {"taps": taps, "decimation": 2, "samp_rate": 1},
            {"taps": taps[:1:-1]})


def wave(p):
    values = old.wave(support.DTYPES[p.type], ITEMS, 7, int(p.waveform), 1, 100.5)
    return [np.trunc(values) if p.type == "int" else values]


def lags(p, x, y):
    return [np.ravel([old.best_lag(x[1024:], y[1024:], range(-8, 8))])]


def visibilities(p, *ports):
    return [old.visibilities(ports, FORMATS[p.type], 3, 2, 1024).ravel()]


# For each id: its outputs from its parameters and inputs; values; and changes for its callbacks.
CASES = {
    "clAdd": (lambda p, a, b: [a + b], {}, {}),
    "clSubtract": (lambda p, a, b: [a - b], {}, {}),
    "clMultiply": (lambda p, a, b: [a * b], {}, {}),
    "clMultiplyConjugate": (lambda p, a, b: [a * b.conj()], {}, {}),
    "clAddConst": (lambda p, a: [a + p.const * (1 + 1j if p.type == "complex" else 1)],
                   {"const": 3}, {"const": -2}),
    "clMultConst": (lambda p, a: [a * p.const], {"const": 3}, {"const": -2}),
    "clComplexConjugate": (lambda p, a: [a.conj()], {}, {}),
    "complextomag": (lambda p, a: [np.abs(a)], {}, {}),
    "complextoarg": (lambda p, a: [np.angle(a)], {}, {}),
    "complextomagphase": (lambda p, a: [np.abs(a), np.angle(a)], {}, {}),
    "magphasetocomplex": (lambda p, a, b: [a * np.exp(1j * b)], {}, {}),
    "clLog10": (lambda p, a: [10 * np.log10(a) + 3], LOG, {}),
    "clsnr": (lambda p, a, b: [np.abs(10 * np.log10(a / b) + 3)], LOG, {}),
    "clQuadratureDemod": (lambda p, a: [2 * old.phase_steps(a)], {"gain": 2}, {}),
    "clCostasLoop": (lambda p, a: [old.costas(a, 0.001, int(p.order))], {"loop_bw": 0.001}, {}),
    "clSignalSource": (wave, {"samp_rate": 7, "freq": 1, "amplitude": 100.5}, {}),
    "clKernel1To1": (lambda p, a: [3 * a], {}, {}),
    "clKernel2To1": (lambda p, a, b: [a - b], {}, {}),
    "clLowPassFilter": designed(firdes.low_pass, EDGE, "cutoff_freq", "width", "win", "beta"),
    "clHighPassFilter": designed(firdes.high_pass, EDGE, "cutoff_freq", "width", "win", "beta"),
    "clBandPassFilter": designed(firdes.complex_band_pass, BAND, "low_cutoff_freq",
                                 "high_cutoff_freq", "width", "win", "beta"),
    "clBandRejectFilter": designed(firdes.band_reject, BAND, "low_cutoff_freq", "high_cutoff_freq",
                                   "width", "win", "beta"),
    "clRootRaisedCosineFilter": designed(
        firdes.root_raised_cosine, {**RATES, "sym_rate": 250, "alpha": 0.3, "ntaps": 21},
        "sym_rate", "alpha", "ntaps"),
    "cltapfirfilter": with_taps(TAPS),
    "clcomplexfilter": with_taps([1j, *TAPS]),
    "clFFT": (lambda p, *ports: [old.transform(x, 6, int(p.fft_dir), TAPS, p.shift == "True")
                                 for x in ports],
              {"fft_size": 6, "window": TAPS, "num_streams": 2}, {}),
    "clPolyphaseChannelizer": (
        lambda p, x: [old.channels(x, TAPS, 4, 3, [3, 1])],
        {"taps": TAPS, "buf_items": 12, "num_channels": 4, "ninputs_per_iter": 3, "chmap": [3, 1]},
        {}),
    "XCorrelate": (lags, {"signal_length": 1024, "max_search_offset": 8, "decim_frames": 2}, {}),
    "clxcorrelate_fft_vcf": (
        lambda p, x, *others: [old.correlation_magnitude(x, y, 8, int(p.input_type))
                               for y in others], {"vec_len": 8, "num_inputs": 3}, {}),
    "clXEngine": (visibilities, ARRAY, {}),
}


def setUpModule():
    # GRC looks for blocks in this folder too.
    subprocess.run([sys.executable, "-B", companion.ROOT / "grc" / "clenabled_generate.py",
                    companion.FOLDER], check=True)


def menus(name):
    return {each["id"]: each["options"]
            for each in companion.platform().blocks[f"clenabled_{name}"].parameters_data
            if "options" in each}


def choices(name):
    """Settings that between them take every option of every menu but the device's."""
    own = {key: options for key, options in menus(name).items() if key not in DEVICE}
    base = {"openCLPlatform": "4", **{key: options[0] for key, options in own.items()}}
    return [base] + [{**base, key: option} for key, options in own.items()
                     for option in options[1:]]


def device_for(kind, selector, platform, index):
    """The name of the device that the four numbers stand for on this machine, or None."""
    found = [each for each in cldsp.devices()
             if kind == 4 or each.type == ("gpu", "accelerator", "cpu")[kind - 1]]
    if selector == 2:
        found = [each for each in found if each.selector.startswith(f"{platform}:")][index:]
    elif kind == 1 and not found:
        return cldsp.conjugate_cc().device_name()
    return found[0].name if found else None


class qa_blocks(old.TestCase):
    def files_for(self, name, settings):
        if name == "clXEngine":
            return {"file_base": self.folder / "data"}
        if not name.startswith("clKernel"):
            return {}
        path = self.folder / f"{settings['type']} kernels.cl"
        path.write_text("""
            #define T %s
            #define I get_global_id(0)
            kernel void clKernel1To1(global T* a, global T* b) { b[I] = 3 * a[I]; }
            kernel void clKernel2To1(global T* a, global T* b, global T* c) { c[I] = a[I] - b[I]; }
            """ % settings["type"].replace("complex", "float2"))
        return {"fnname": name, "file": path}

    def outputs(self, made, view, inputs, settings):
        if view.key == "clenabled_XCorrelate":
            return [np.ravel(old.findings(old.messages(made, inputs, "corr")[0]))]
        if view.key != "clenabled_clXEngine":
            dtype = support.DTYPES[view.active_sources[0].dtype]
            if not inputs:
                return [support.take(made, ITEMS, dtype)]
            return np.atleast_2d(support.run(made, *inputs, out=dtype))
        ports = [port.key for port in view.active_sources]
        *sent, sync = old.messages(made, inputs, *ports,
                                   tags=[old.sequence_tags(5, 1)] * len(inputs))
        self.assertEqual(len(sync), settings["internal_synchronizer"] == "True")
        if settings["output_file"] == "True":
            self.assertEqual(ports, ["sync"])
            return [np.fromfile(self.folder / "data", "<c8")]
        return [old.matrices(sent[0]).ravel()]

    def compiled(self, trials):
        """For each id and its settings: those, the class that grcc made, and GRC's view."""
        wrapped = companion.wrap_by_grcc(
            (f"clenabled_{name}", {**settings, **self.files_for(name, settings)}, CASES[name][1])
            for name, settings in trials)
        return [(*trial, *made) for trial, made in zip(trials, wrapped)]

    def check_all(self, trials, change=False):
        for name, settings, hier, view in self.compiled(trials):
            with self.subTest(name, **settings):
                self.check(name, settings, hier, view, change)

    def check(self, name, settings, hier, view, change=False):
        formula, values, changes = CASES[name]
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            made = hier()
        self.assertEqual(bool(printed.getvalue()), settings.get("setDebug") in ("1", "True"))
        if change:
            values = {**values, **changes}
            for key, value in changes.items():
                getattr(made, f"set_my_{key}")(value)
        inputs = [companion.stimulus(port, ITEMS, seed)
                  for seed, port in enumerate(view.active_sinks)]
        expected = formula(SimpleNamespace(**values, **settings), *inputs)
        self.assert_close(self.outputs(made, view, inputs, settings),
                          [[]] if settings.get("disable_output") == "True" else expected)
        return made.subject

    def test_every_choice(self):
        self.check_all([(name, settings) for name in CASES
                        for settings in support.sample(choices(name))])

    def test_every_callback(self):
        live = [name for name, (_, _, changes) in CASES.items() if changes]
        for name in CASES:
            templates = companion.platform().blocks[f"clenabled_{name}"].templates
            self.assertEqual(bool(templates["callbacks"]), name in live, name)
        self.check_all([(name, choices(name)[0]) for name in live], change=True)

    def test_a_blank_field_is_flagged_or_harmless(self):
        for name, (_, values, _) in CASES.items():
            given = {**choices(name)[0], **self.files_for(name, choices(name)[0]), **values}
            for key, make in companion.unflagged_blanks(f"clenabled_{name}", given):
                with self.subTest(name, key=key):
                    self.assertEqual(make().subject.last_error(), "")

    @support.not_quick
    def test_both_spellings_of_the_windows(self):
        self.check_all([(f"cl{kind}Filter", {**choices(f"cl{kind}Filter")[0], "win": spelling})
                        for kind in ("LowPass", "HighPass", "BandPass", "BandReject")
                        for spelling in ("firdes.WIN_KAISER", "window.WIN_KAISER")])

    def test_every_choice_of_device(self):
        trials = [(name, {**choices(name)[0], **dict(zip(DEVICE, numbers))})
                  for name in support.sample(list(CASES))
                  for numbers in ("1100", "2100", "3100", "4200", "4210", "4220", "4231", "3202",
                                  "3213")]
        for name, settings, hier, view in self.compiled(trials):
            with self.subTest(name, **settings), warnings.catch_warnings():
                warnings.filterwarnings("ignore", ".*a GPU was asked for")
                if expected := device_for(*(int(settings[key]) for key in DEVICE)):
                    self.assertEqual(self.check(name, settings, hier, view).device_name(), expected)
                else:
                    self.assertRaisesRegex(RuntimeError, "device|accelerator", hier)

    def test_device_menus_reach_the_block_in_order(self):
        for name in CASES:
            self.assertEqual([menus(name)[key] for key in DEVICE],
                             [list("1234"), list("12"), list("0123"), list("0123")])
            for numbers in "1132", "2203", "3210", "4221":
                view = companion.view(block("a", f"clenabled_{name}", **dict(zip(DEVICE, numbers))))
                self.assertIn(", ".join(numbers), view.templates.render("make"))

    def test_every_id_is_here_and_names_its_successor(self):
        known = companion.platform().blocks
        self.assertEqual({key for key in known if key.startswith("clenabled_")},
                         {f"clenabled_{name}" for name in CASES})
        self.assertEqual(len(CASES), 30)
        for name in CASES:
            each = known[f"clenabled_{name}"]
            self.assertEqual(each.category[0].strip("[]"), "OpenCL clenabled")
            self.assertIn(each.documentation[""].split("successor is ")[1].split(",")[0], known)

    def test_sample_kernels(self):
        a, b = support.noise(37), support.noise(37, old.C, 2)
        for file, function, inputs, expected in [
                ("1to1_multiply_const_complex", "multiply_const_complex", [a], 3 * a),
                ("1to1_multiply_const_float", "multiply_float_const", [a.real], 3 * a.real),
                ("1to1_sincos", "fn_sin_cos", [a], np.cos(a.real) + 1j * np.sin(a.imag)),
                ("2to1_multiply_complex", "multiply_complex", [a, b], a * b)]:
            make = clenabled.clKernel1To1 if len(inputs) == 1 else clenabled.clKernel2To1
            made = make(old.CODES[inputs[0].dtype.type], *old.DEV, function,
                        str(KERNELS / f"kernel{file}.cl"))
            self.assert_close(support.run(made, *inputs), expected)

    def test_xml_file_from_3_7_through_grcc(self):
        """It leaves most parameters out, so it also asks for a GPU."""
        script = companion.grcc(companion.ROOT / "python" / "tests" / "clenabled_37.grc")
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".*a GPU was asked for")
            graph = runpy.run_path(script)["clenabled_37"]()
        graph.run()
        taps = firdes.high_pass(1, 32000, 500, 2000, window.WIN_HANN, 6.76)
        self.assert_close(graph.sink.data(),
                          old.fir(old.wave(old.C, 1000, 32000, 1, 1000, 1), taps))


if __name__ == "__main__":
    support.main()
