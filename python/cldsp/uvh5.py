# SPDX-License-Identifier: GPL-3.0-or-later
"""Writes a recording of visibilities as UVH5, which pyuvdata, and through it CASA, can open."""

import os
import warnings
from pathlib import Path
from typing import Any, Union

import numpy as np
from numpy.typing import NDArray

from .cldsp_python import __version__
from .visibilities import Visibilities, read_visibilities

_POLARIZATIONS = {"XX": -5, "YY": -6, "XY": -7, "YX": -8}
_UNIX_EPOCH_JD = 2440587.5
_HISTORY = "Correlated by gr-cldsp"

Floats = NDArray[np.float64]


def write_uvh5(recording: Union[Visibilities, str, "os.PathLike[str]"],
               path: Union[str, "os.PathLike[str]"], location: Any, antenna_positions: Any,
               phase_center: Any = None) -> None:
    """Exports a recording, or what read_visibilities() gave. It needs h5py and astropy.

    `location` is an EarthLocation, or latitude and longitude in degrees and height in metres.
    `antenna_positions` has metres east, north and up of it for each antenna. `phase_center` is a
    SkyCoord, or right ascension and declination in degrees: where the F-engines' delays pointed.
    None means that they followed nothing.
    """
    try:
        import h5py
        from astropy import units
        from astropy.utils import iers
    except ImportError as error:
        raise ImportError(f"write_uvh5 needs h5py and astropy ({error}); on Debian, install "
                          "python3-h5py and python3-astropy") from error
    found = recording if isinstance(recording, Visibilities) else read_visibilities(recording)
    positions = units.Quantity(antenna_positions, "m", float).value
    _check(found, positions)
    target = Path(path).resolve()
    if target.exists() and target.stat().st_size > 0 and not _is_export(target):
        raise FileExistsError(f"{path} exists, and is not an earlier export; choose another name")

    kept = [index for index, (a, b) in enumerate(found.baselines) if a >= b]
    timed = np.flatnonzero(np.isfinite(found.times + found.durations))
    if len(timed) < len(found):
        warnings.warn(f"{len(found) - len(timed)} of {len(found)} integrations have no time, and "
                      "are left out", stacklevel=2)
    with iers.conf.set_temp("auto_download", False), iers.conf.set_temp("auto_max_age", None):
        header = _header(found, timed, kept, _site(location), positions, phase_center)
    fresh = target.with_name(f".cldsp-{os.getpid()}.uvh5")
    try:
        with h5py.File(fresh, "w") as file:
            _put(file.create_group("Header"), header)
            _put_data(file.create_group("Data"), found, timed, kept)
        fresh.replace(target)
    finally:
        fresh.unlink(missing_ok=True)


def _is_export(path: Path) -> bool:
    import h5py
    if not h5py.is_hdf5(path):
        return False
    with h5py.File(path, "r") as file:
        history = file.get("Header/history")
        return isinstance(history, h5py.Dataset) and _HISTORY in str(history[()])


def _check(found: Visibilities, positions: Floats) -> None:
    wanted = len(found.antenna_names), 3
    if positions.shape != wanted or not np.all(np.isfinite(positions)):
        raise ValueError(f"antenna_positions has the shape {positions.shape}, but must be {wanted} "
                         "finite numbers: east, north and up")
    if len(found) == 0:
        raise ValueError("the recording has no finished integration")
    if np.all(np.isnan(found.times + found.durations)):
        raise ValueError("the recording does not tell its times. Give its source rx_time and "
                         "rx_rate tags, or its sink sync_timestamp and channel_width")
    if len(set(found.frequencies)) < len(found.frequencies) or not found.channel_width:
        raise ValueError("the recording does not tell its frequencies. Give its sink "
                         "first_channel_center_freq and channel_width")
    if found.metadata.get("misordered"):
        raise ValueError("the recording's frequencies are wrong, as its channelizer's outputs were "
                         "not in their order")
    if len(set(found.center_freqs[np.isfinite(found.center_freqs)])) > 1:
        raise ValueError("the radio was retuned during the recording, and UVH5 has one tuning")


def _site(location: Any) -> Any:
    from astropy.coordinates import EarthLocation
    if isinstance(location, EarthLocation):
        return location
    if np.shape(location) != (3,) or not np.all(np.isfinite(location)) or abs(location[0]) > 90:
        raise ValueError(f"location is {location!r}, but must be latitude, longitude and height")
    return EarthLocation.from_geodetic(location[1], location[0], location[2])


def _moments(days: Floats, site: Any) -> Any:
    """Julian days as astropy's times. It would refuse those beyond its table of Earth rotation."""
    from astropy.time import Time
    moments = Time(days, format="jd", scale="utc", location=site)
    moments.delta_ut1_utc, status = moments.get_delta_ut1_utc(return_status=True)
    if np.any(status < 0):
        warnings.warn("the recording's times are beyond astropy's table of Earth rotation, so its "
                      "nearest entry is used", stacklevel=4)
    return moments


def _directions(site: Any, moments: Any, phase_center: Any) -> tuple[Floats, dict[str, Any]]:
    """For each moment the axes u, v and w in east, north and up; and the catalogue's entry."""
    from astropy import units
    from astropy.coordinates import AltAz, SkyCoord
    if phase_center is None:
        return np.tile(np.eye(3), (len(moments), 1, 1)), {
            "cat_name": "zenith", "cat_type": "unprojected", "cat_lon": 0.0, "cat_lat": np.pi / 2,
            "cat_frame": "altaz"}
    if not isinstance(phase_center, SkyCoord):
        if np.shape(phase_center) != (2,) or not np.all(np.isfinite(phase_center)):
            raise ValueError(f"phase_center is {phase_center!r}, but must be right ascension and "
                             "declination")
        phase_center = SkyCoord(*phase_center, unit="deg")
    centre = phase_center.icrs

    def seen(source: Any) -> Floats:
        north, east, up = source.transform_to(AltAz(obstime=moments, location=site)).cartesian.xyz
        return np.stack([east.value, north.value, up.value], -1)

    w = seen(centre)
    v = np.subtract(*(seen(centre.directional_offset_by(angle * units.deg, 0.1 * units.deg))
                      for angle in (0, 180)))
    v -= w * np.sum(v * w, -1, keepdims=True)
    v /= np.linalg.norm(v, axis=-1, keepdims=True)
    return np.stack([np.cross(v, w), v, w], 1), {
        "cat_name": "target", "cat_type": "sidereal", "cat_lon": centre.ra.rad,
        "cat_lat": centre.dec.rad, "cat_frame": "icrs", "cat_epoch": 2000.0}


def _header(found: Visibilities, timed: NDArray[np.intp], kept: list[int], site: Any,
            positions: Floats, phase_center: Any) -> dict[str, Any]:
    # The geometry is for the times as the file holds them, which are rounded to 40 microseconds.
    days = _UNIX_EPOCH_JD + (found.times + found.durations / 2)[timed] / 86400
    if len(set(days)) < len(days):
        raise ValueError("some integrations have the same time, within UVH5's 40 microseconds")
    moments = _moments(days, site)
    axes, entry = _directions(site, moments, phase_center)
    if phase_center is not None and found.metadata["object_name"]:
        entry["cat_name"] = found.metadata["object_name"]

    # Into a frame whose x is on the meridian, y east, and z the pole
    latitude, longitude = site.lat.rad, site.lon.rad
    tilt = np.array([[0, -np.sin(latitude), np.cos(latitude)], [1, 0, 0],
                     [0, np.cos(latitude), np.sin(latitude)]])
    turn = np.array([[np.cos(longitude), -np.sin(longitude), 0],
                     [np.sin(longitude), np.cos(longitude), 0], [0, 0, 1]])
    u, v, w = np.moveaxis(axes @ tilt.T, 1, 0)
    sidereal = moments.sidereal_time("apparent").rad

    first, second = np.array(found.baselines)[kept].T
    count, names = len(kept), found.antenna_names
    return {
        "version": "1.2", "telescope_name": "gr-cldsp", "instrument": "gr-cldsp",
        "history": f"{_HISTORY} {__version__}.", "vis_units": "uncalib",
        "latitude": site.lat.deg, "longitude": site.lon.deg, "altitude": site.height.to_value("m"),
        "telescope_frame": "itrs", "Nants_data": len(names), "Nants_telescope": len(names),
        "antenna_numbers": np.arange(len(names)), "antenna_names": names,
        "antenna_positions": positions @ (turn @ tilt).T,
        "Nbls": count, "Ntimes": len(timed), "Nblts": count * len(timed),
        "ant_1_array": np.tile(first, len(timed)), "ant_2_array": np.tile(second, len(timed)),
        "uvw_array": np.einsum("tij,bj->tbi", axes,
                               positions[second] - positions[first]).reshape(-1, 3),
        "time_array": np.repeat(days, count),
        "integration_time": np.repeat(found.durations[timed], count),
        "Nfreqs": len(found.frequencies), "freq_array": np.sort(found.frequencies),
        "channel_width": np.full(len(found.frequencies), abs(found.channel_width)),
        "Nspws": 1, "spw_array": [0], "flex_spw": False,
        "flex_spw_id_array": np.zeros(len(found.frequencies), int), "Npols": len(found.products),
        "polarization_array": [_POLARIZATIONS[each] for each in found.products],
        "Nphase": 1, "phase_center_catalog": {"0": entry},
        "phase_center_id_array": np.zeros(count * len(timed), int),
        "phase_center_app_ra": np.repeat((sidereal + np.arctan2(w[:, 1], w[:, 0])) % (2 * np.pi),
                                         count),
        "phase_center_app_dec": np.repeat(np.arcsin(w[:, 2]), count),
        "phase_center_frame_pa": np.repeat(np.arctan2(-u[:, 2], v[:, 2]), count),
    }


def _put(group: Any, values: dict[str, Any]) -> None:
    for key, value in values.items():
        if isinstance(value, dict):
            _put(group.create_group(key), value)
        else:  # Readers want text as bytes of a fixed length.
            array = np.asarray(value)
            group[key] = np.char.encode(array, "utf-8") if array.dtype.kind == "U" else array


def _put_data(group: Any, found: Visibilities, timed: NDArray[np.intp], kept: list[int]) -> None:
    """An integration at a time, as the recording may be larger than memory."""
    shape = len(timed) * len(kept), len(found.frequencies), len(found.products)
    data, flags, weights = (group.create_dataset(name, shape, kind) for name, kind in (
        ("visdata", np.complex64), ("flags", bool), ("nsamples", np.float32)))
    rising = np.argsort(found.frequencies)
    for place, index in enumerate(timed):
        rows = slice(place * len(kept), (place + 1) * len(kept))
        sums = np.conj(found.data[index][:, kept][rising]).swapaxes(0, 1)
        valid = np.broadcast_to(found.counts[index, kept, None], sums.shape)
        data[rows] = np.divide(sums, valid, out=np.zeros(sums.shape, np.complex64), where=valid > 0)
        flags[rows] = (valid <= 0) | ~np.isfinite(sums)
        weights[rows] = valid / found.metadata["ntime"]
