# SPDX-License-Identifier: GPL-3.0-or-later
"""Whole correlators: what their recordings tell of sequence, time, frequency and lost samples."""

import importlib.util
import json
import sys
import unittest
import warnings
from unittest import mock

import numpy as np
import pmt
from gnuradio import cldsp, gr

import support
from qa_aligner import align, numbered, values_of
from recorded import FolderTest
from support import noise, tag

NOON = 1654084800  # On 1 June 2022
EXPORTS = all(map(importlib.util.find_spec, ("h5py", "astropy")))


def radio_tags(offset=0, whole=NOON, fraction=0.25, rate=1e3):
    return [tag(offset, "rx_time", pmt.make_tuple(pmt.from_uint64(whole),
                                                  pmt.from_double(fraction))),
            tag(offset, "rx_rate", pmt.from_double(rate)),
            tag(offset, "rx_freq", pmt.from_double(1e8))]


class ObservationTest(FolderTest):
    @classmethod
    def setUpClass(cls):
        support.share_context(cls)
        gr.logging().set_default_level(gr.log_levels.off)

    def observe(self, streams, tags, f_stage=None, aligner=None, channels=4, integration=8,
                polarizations=1, name="run", ahead=(), **labels):
        graph, shape = gr.top_block(), (len(streams) // polarizations, polarizations, channels,
                                        integration)
        engine = cldsp.xengine(*shape)
        sink = cldsp.visibility_sink(self.folder / name, *shape, overwrite=True, **labels)
        graph.connect(engine, sink)
        for port, (x, own) in enumerate(zip(streams, tags)):
            graph.connect(support.source(x, 1, own), *([(aligner, port)] if aligner else []),
                          *ahead,
                          f_stage() if f_stage else cldsp.pfb_channelizer(
                              channels, [1] * channels, 1, np.fft.fftshift(range(channels)), True),
                          (engine, port))
        graph.run()
        self.assertEqual(engine.last_error() + sink.last_error(), "")
        return cldsp.read_visibilities(self.folder / name)

    def lossy(self, **labels):
        """Three antennas of ones, of which the last loses 44 of 160 samples."""
        numbers = [np.arange(160)] * 2 + [np.r_[:40, 84:160]]
        return self.observe([np.ones(len(each), np.complex64) for each in numbers],
                            [numbered(each) + radio_tags() for each in numbers],
                            aligner=cldsp.sequence_aligner(8, 3, max_fill=50), **labels)


class qa_sequence_and_time(ObservationTest):
    def test_sequence_numbers_count_samples_through_a_channelizer(self):
        numbers = np.r_[:64, 1064:1384]
        found = self.observe([noise(384)] * 2, [numbered(numbers)] * 2,
                             aligner=cldsp.sequence_aligner(8, 2))
        self.assertEqual(found.sequence, list(numbers[::32]))
        self.assertEqual(found.metadata["sequence_breaks"], [[2, 1064]])

    def test_a_radios_tags_and_a_jump(self):
        tags = radio_tags() + radio_tags(72, NOON + 9, 0.5)[:1]
        for rollover in 0, 1e-4:
            found = self.observe([noise(160)] * 2, [tags] * 2, rollover_size_mb=rollover)
            self.assert_close(found.times - NOON, [0.25, 0.282, 0.314, 9.524, 9.556], 1e-6, 1)
            self.assert_close(found.durations, [0.032] * 5, 1e-12)
            self.assertEqual(list(found.frequencies - 1e8), [-500, -250, 0, 250])
        again = self.observe([noise(160)] * 2, [[]] * 2)
        self.assertTrue(np.all(np.isnan(again.times)))

    def test_times_outlast_what_an_aligner_drops(self):
        numbers = np.r_[:200], np.r_[10:74, 100:200]
        found = self.observe([noise(len(each)) for each in numbers],
                             [numbered(numbers[0]) + radio_tags(), numbered(numbers[1])],
                             aligner=cldsp.sequence_aligner(8, 2))
        self.assertEqual(found.sequence, [10, 42, 100, 132, 164])
        self.assert_close(found.times - NOON, 0.25 + np.array(found.sequence) / 1e3, 1e-6, 1)

    def test_a_time_ahead_of_the_first_number(self):
        found = self.observe([noise(72)], [radio_tags() + [tag(8, "n", pmt.from_uint64(3))]],
                             aligner=cldsp.sequence_aligner(8, 1))
        self.assert_close(found.times - NOON, [0.258, 0.29], 1e-6, 1)

    def test_an_aligner_behind_the_channelizers(self):
        graph, aligner = gr.top_block(), cldsp.sequence_aligner(32, 2)
        engine = cldsp.xengine(2, 1, 4, 8)
        sink = cldsp.visibility_sink(self.folder / "run", 2, 1, 4, 8)
        for port, first in enumerate([0, 20]):
            tags = radio_tags() + [tag(0, "n", pmt.from_uint64(first))]
            graph.connect(support.source(noise(160), 1, tags), cldsp.f_engine(4, [1] * 4, 1e3, 0),
                          (aligner, port))
            graph.connect((aligner, port), (engine, port))
        graph.connect(engine, sink)
        graph.run()
        times = cldsp.read_visibilities(self.folder / "run").times
        self.assert_close(times - NOON, [0.33, 0.362], 1e-6, 1)

    def test_a_change_of_rate_leaves_the_past_alone(self):
        found = self.observe([noise(128)], [radio_tags() + radio_tags(64, rate=2e3)[1:]])
        self.assert_close(found.times - NOON, [0.25, 0.282, 0.314, 0.33], 1e-6, 1)

    def test_times_whatever_the_name_or_the_part(self):
        labels = {"sync_timestamp": NOON, "channel_width": 250}
        found = self.observe([noise(64)], [[]], name="3C_286", **labels)
        self.assert_close(found.times - NOON, [0, 0.032], 1e-6, 1)
        self.observe([noise(96)], [[]], rollover_size_mb=1e-6, **labels)
        self.assert_close(cldsp.read_visibilities(self.folder / "run_003").times - NOON, [0.064],
                          1e-6, 1)

    def test_the_centre_is_the_users_then_the_engines_then_the_radios(self):
        def lowest(tags, sky_freq=0, **labels):
            return self.observe([noise(32)], [tags],
                                lambda: cldsp.f_engine(4, [1] * 4, 1e3, sky_freq),
                                **labels).frequencies[:2].tolist()

        self.assertEqual(lowest(radio_tags(), 7e3, first_channel_center_freq=50), [50, 300])
        self.assertEqual(lowest(radio_tags(), 7e3), [6500, 6750])
        self.assertEqual(lowest(radio_tags()[:2], 7e3), [6500, 6750])
        self.assertEqual(lowest(radio_tags(), channel_width=250), [1e8 - 500, 1e8 - 250])
        self.assertEqual(lowest(radio_tags()[:2]), [0, 0])
        shifted = self.observe([noise(32)], [radio_tags()], ahead=[cldsp.rotator_cc(1)])
        self.assertEqual(shifted.channel_width, 0)

    def test_times_from_labels(self):
        found = self.observe([noise(96)] * 2, [[]] * 2, sync_timestamp=NOON + 0.5,
                             channel_width=250)
        self.assertEqual(found.metadata["sync_timestamp"], NOON)
        self.assert_close(found.times - NOON, [0.5, 0.532, 0.564], 1e-6, 1)

    def test_a_tone_has_its_frequency(self):
        def default_map():
            return cldsp.pfb_channelizer(8, [1] * 8, vector_output=True)

        x, tags = [support.tone(128, 1 / 8)], [radio_tags(rate=8e3)]
        for f_stage in default_map, lambda: cldsp.f_engine(8, [1] * 8, 8e3, 1e8):
            found = self.observe(x, tags, f_stage, channels=8)
            self.assertEqual(found.frequencies[np.argmax(found[0].real)], 100.001e6)
        for f_stage, first in (default_map, 100e6), (None, 99.996e6):
            found = self.observe(x, [[]], f_stage, channels=8, first_channel_center_freq=first,
                                 channel_width=1e3)
            self.assertEqual(found.frequencies[np.argmax(found[0].real)], 100.001e6)
            self.assertEqual(sorted(found.frequencies), list(1e8 + 1e3 * np.arange(-4, 4)))


class qa_lost_samples(ObservationTest):
    def test_the_aligner_fills_a_short_gap_and_drops_for_a_long_one(self):
        streams = np.r_[1:100], np.r_[1:20, 30:50, 80:100], np.r_[1:25, 34:100]
        for cut in None, 3:
            block, sinks, _ = align(streams, cut=cut, max_fill=10)
            kept = np.r_[1:50, 80:100]
            for numbers, sink in zip(streams, sinks):
                self.assertEqual(list(sink.data()), list(kept * np.isin(kept, numbers)))
            self.assertEqual([values_of(each, "filled") for each in sinks],
                             [[], [(19, 10)], [(24, 9)]])
            self.assertEqual((block.filled(), block.alignments()), ([0, 10, 9], 2))

    def test_only_the_lossy_antennas_baselines_lose(self):
        for rollover in 0, 1e-4:
            found = self.lossy(rollover_size_mb=rollover)
            self.assertEqual(found.counts[:, :, 0].T.tolist(),
                             [[8] * 5] * 3 + [[8, 2, 3, 8, 8]] * 3)
            self.assert_close(found[:, 2], 16 * found.counts)
        self.assertEqual(self.observe([noise(160)] * 3, [[]] * 3).counts.min(), 8)

    def test_a_long_gap_elsewhere_ends_a_filling(self):
        numbers = np.r_[:1200], np.r_[:20, 60:1008, 1012:1200], np.r_[:28, 1000:1200]
        found = self.observe([np.ones(len(each), np.complex64) for each in numbers],
                             map(numbered, numbers), integration=16,
                             aligner=cldsp.sequence_aligner(8, 3, max_fill=50))
        self.assertEqual(found.counts[0, :3, 0].tolist(), [16, 13, 13])
        self.assert_close(found[:, 2], 16 * found.counts)

    def test_overlapping_losses_of_two_polarisations(self):
        numbers = [np.r_[:8, 20:64], np.r_[:64], np.r_[:64], np.r_[:16, 36:64]]
        found = self.observe([np.ones(len(each), np.complex64) for each in numbers],
                             map(numbered, numbers), polarizations=2,
                             aligner=cldsp.sequence_aligner(8, 4, max_fill=50))
        self.assertEqual(found.counts[0, 1].tolist(), [5, 8, 2, 4])
        self.assert_close(found[:, 2], 16 * found.counts)


@unittest.skipUnless(EXPORTS, "it needs h5py and astropy")
class qa_uvh5(ObservationTest):
    SITE, POSITIONS = (50, 7, 300), [[0, 0, 0], [100, 0, 0], [0, 50, 2]]

    def exported(self, found, *more):
        import h5py
        cldsp.write_uvh5(found, self.folder / "é.uvh5", self.SITE, self.POSITIONS, *more)
        exported = h5py.File(self.folder / "é.uvh5")
        self.addCleanup(exported.close)
        return exported

    def test_values_times_and_geometry(self):
        found = self.observe([noise(96, seed=seed) for seed in range(6)], [radio_tags()] * 6,
                             polarizations=2, antenna_names=["a", "é", "c"])
        file = self.exported(self.folder / "run")
        header = file["Header"]
        self.assert_close(file["Data/visdata"][()].reshape(3, 6, 4, 4),
                          found.data.conj().swapaxes(1, 2) / 8, 1e-7)
        self.assertEqual(list(header["polarization_array"]), [-5, -7, -8, -6])
        self.assertEqual((header["ant_1_array"][3], header["ant_2_array"][3]), (2, 0))
        self.assertEqual(list(header["uvw_array"][3]), [0, -50, -2])
        self.assertEqual(header["antenna_names"][1].decode(), "é")
        self.assertAlmostEqual(header["time_array"][6], 2459732 + 0.298 / 86400, delta=1e-9)

    def test_losses_become_weights_and_flags(self):
        data = self.exported(self.lossy(integration=4))["Data"]
        self.assertEqual(list(data["nsamples"][5::6, 2, 0]), [1, 1, 0.5, 0, 0, 0.75, 1, 1, 1, 1])
        self.assertEqual(list(np.flatnonzero(data["flags"][:, 2, 0])), [21, 22, 23, 27, 28, 29])
        self.assertEqual(set(data["visdata"][:, 2, 0][~data["flags"][:, 2, 0]]), {16})

    def test_times_beyond_astropys_tables_need_no_recent_option(self):
        from astropy.utils import iers
        found = self.observe([noise(32)] * 3, [radio_tags(whole=4 * 10 ** 9)] * 3)
        with warnings.catch_warnings(record=True) as seen, \
                mock.patch.object(iers.conf, "set_temp", wraps=iers.conf.set_temp) as options:
            warnings.simplefilter("always")
            header = self.exported(found, (250, 40))["Header"]
        self.assertIn("nearest entry is used", " ".join(str(each.message) for each in seen))
        self.assertEqual({each.args[0] for each in options.call_args_list},
                         {"auto_download", "auto_max_age"})
        self.assertAlmostEqual(np.linalg.norm(header["uvw_array"][1]), 100)

    def test_units_count(self):
        from astropy import coordinates, units
        self.SITE = coordinates.EarthLocation.from_geodetic(7, 50, 1.2 * units.km)
        self.POSITIONS = self.POSITIONS * units.km
        header = self.exported(self.lossy())["Header"]
        self.assertEqual(list(header["uvw_array"][3]), [0, -50e3, -2e3])
        self.assertAlmostEqual(header["altitude"][()], 1200, 3)

    def test_channels_rise_and_the_untimed_are_left_out(self):
        tags = radio_tags()[1:] + radio_tags(32)[:1]
        found = self.observe([support.tone(96, 1 / 4)] * 3, [tags] * 3,
                             lambda: cldsp.pfb_channelizer(4, [1] * 4, vector_output=True))
        with self.assertWarnsRegex(UserWarning, "1 of 3 integrations have no time"):
            file = self.exported(found)
        self.assertEqual(list(file["Header/freq_array"][()] - 1e8), [-500, -250, 0, 250])
        self.assert_close(file["Data/visdata"][::6, :, 0], [[0, 0, 0, 16]] * 2)

    def test_only_an_earlier_export_is_replaced(self):
        import h5py
        path, found = self.folder / "mine.h5", self.lossy()
        with h5py.File(path, "w") as file:
            file["precious"] = 7
        self.assertRaises(FileExistsError, cldsp.write_uvh5, found, path, self.SITE, self.POSITIONS)
        path.unlink()
        for _ in range(2):
            cldsp.write_uvh5(found, path, self.SITE, self.POSITIONS)

    def test_what_is_lacking_is_named(self):
        self.assert_refused("does not tell its times", self.exported,
                            self.observe([noise(96)] * 3, [[]] * 3))
        self.assert_refused(r"shape \(3, 3\).*\(2, 3\)", self.exported,
                            self.observe([noise(96)] * 2, [radio_tags()] * 2))
        found = self.lossy()
        self.assert_refused("phase_center is 'Cas A'", self.exported, found, "Cas A")
        with self.assertRaisesRegex(FileExistsError, "not an earlier export"):
            cldsp.write_uvh5(found, self.folder / "run", self.SITE, self.POSITIONS)
        with mock.patch.dict(sys.modules, h5py=None), self.assertRaisesRegex(ImportError, "h5py"):
            cldsp.write_uvh5(found, self.folder / "a.uvh5", self.SITE, self.POSITIONS)
        self.assertEqual(json.loads((self.folder / "run.json").read_text())["ntime"], 8)


if __name__ == "__main__":
    support.main()
