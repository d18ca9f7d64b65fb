import numpy as np
import pytest

import keeptrack as kt
from tests.holes.scenes import LON, caps, stack

ONE, OTHER = caps((10, 100, 12)), caps((-30, 250, 9))
HOLES = ONE | OTHER
NOISE = np.random.default_rng(0).random(HOLES.shape)
FAR = np.broadcast_to(LON > 300, HOLES.shape)

MASKS = {
    "booleans": HOLES,
    "0 and 255": HOLES * np.uint8(255),
    "big-endian": HOLES.astype(">i2"),
    "half precision": HOLES.astype("f2"),
    "labels": ONE * 7 + OTHER * 1200,
    "labels as reals": ONE * 1.0 + OTHER * 2.0,
    "probabilities": np.where(HOLES, 0.71 + 0.29 * NOISE, 0.7 * NOISE),
    "exactly the threshold": np.where(HOLES, 1, 0.7).astype("f4"),
}


@pytest.mark.parametrize("values", MASKS.values(), ids=MASKS)
def test_every_kind_of_mask_gives_the_same_holes(values):
    np.testing.assert_array_equal(kt.track_holes(stack([values])).labels()[0] > 0, HOLES)


DOUBTFUL = {
    "brightness": (np.where(HOLES, 20, 200) * (1 + NOISE), "brightness"),
    "brightness in bytes": ((np.where(HOLES, 20, 200) + 30 * NOISE).astype("u1"), "brightness"),
    "brightness scaled to 1": (np.where(HOLES, 0.25, 0.7) + 0.2 * NOISE, "brightness"),
    "linear brightness over its maximum": (np.exp(5 * NOISE) / np.exp(5 * NOISE).max(), "brightness"),
    "a field": (NOISE * 20 - 10, "field"),
    "minus one": (ONE * 1 - OTHER, "ambiguous.*--values mask.*--values signed"),
    "255 beside 1": (np.where(FAR, 255, HOLES), "ambiguous.*--fill 255"),
    "classes": (np.where(HOLES, 6, 7), "class:N"),
}


@pytest.mark.parametrize(("values", "message"), DOUBTFUL.values(), ids=DOUBTFUL)
def test_numbers_that_are_no_plain_mask_are_refused_even_when_skipping(values, message):
    with pytest.raises(kt.InputError, match=message):
        kt.track_holes(stack([values]), skip_unreadable=True)


@pytest.mark.parametrize(
    ("values", "settings", "holes", "unobserved"),
    [
        (ONE * 1 - OTHER, {"values": "mask"}, ONE, OTHER),
        (ONE * 1 - OTHER, {"values": "signed"}, HOLES, caps()),
        (ONE * 1.0 - OTHER, {"values": "signed"}, HOLES, caps()),
        (np.where(FAR, 255, HOLES).astype("u1"), {"fill": 255}, HOLES, FAR),
        (np.where(ONE, 6, 7), {"values": "class:6"}, ONE, caps()),
    ],
)
def test_the_user_settles_the_doubt(values, settings, holes, unobserved):
    catalogue = kt.track_holes(stack([values]), **settings)
    np.testing.assert_array_equal(catalogue.labels()[0] > 0, holes)
    np.testing.assert_array_equal(~catalogue.observed()[0], unobserved)


def test_declared_brightness_needs_detection():
    with pytest.raises(kt.InputError, match="--detect"):
        kt.track_holes(stack([NOISE]), values="brightness")


def test_too_many_regions_are_refused():
    dots = np.zeros((360, 720), bool)
    dots[::2, ::2] = True
    maps = stack([dots], lats=np.arange(-89.75, 90, 0.5), lons=np.arange(0, 360, 0.5))
    with pytest.raises(kt.InputError, match="20,000 regions"):
        kt.track_holes(maps, min_area_sr=0, group_deg=0)
