# SPDX-License-Identifier: GPL-3.0-or-later
"""Has pyuvdata open a UVH5 file under its strict checks, and rephase it to a place in degrees.

It prints the largest phase of any baseline, before and after. It runs in pyuvdata's own Python.
"""

import sys
import warnings

import numpy as np
from astropy.utils import iers
from pyuvdata import UVData, utils

iers.conf.auto_download = False
warnings.simplefilter("error", UserWarning)
found = UVData.from_file(sys.argv[1], strict_uvw_antpos_check=True, check_autos=True,
                         fix_autos=False)
found.check(strict_uvw_antpos_check=True, check_freq_spacing=True, check_autos=True)
assert found.Nbls == 10 and found.get_pols() == ["xx", "xy", "yx", "yy"]


def largest_phase():
    return np.max(np.abs(np.angle(found.data_array[:, 1:, [0, 3]].sum(axis=1), deg=True)))


warnings.filterwarnings("ignore", "Recalculating uvw_array")
theirs = found.copy()
theirs._set_app_coords_helper()
# By default it takes north as it is half a degree from the centre, which is seconds of arc off.
theirs.phase_center_frame_pa = utils.phasing.calc_frame_pos_angle(
    time_array=theirs.time_array, app_ra=theirs.phase_center_app_ra,
    app_dec=theirs.phase_center_app_dec, telescope_loc=theirs.telescope.location, ref_frame="icrs",
    offset_pos=1e-5)
theirs.set_uvws_from_antenna_positions(update_vis=False)
print(np.max(np.abs(theirs.uvw_array - found.uvw_array)), largest_phase())
found.phase(ra=np.radians(float(sys.argv[2])), dec=np.radians(float(sys.argv[3])),
            cat_name="planted")
print(largest_phase())
