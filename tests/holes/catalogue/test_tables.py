"""Classes, history, tracks and totals."""

import numpy as np
import pandas as pd
import pytest

import keeptrack as kt
from keeptrack.holes.catalogue.tables.classes import complexes
from keeptrack.holes.detection import REVISION
from keeptrack.holes.sphere import sun
from tests.holes.scenes import LAT, LON, START, brightness, cap, caps, from_earth, restless, stack

FACING = sun.earth_lon(sun.to_days(START))
NORTH, SOUTH = cap(90, 0, 32), cap(-90, 0, 32)


def field_of(maps, values):
    return (maps.fillna(0) * 0 + values).rename("br").assign_attrs(units="G")


@pytest.mark.parametrize("method", ["persistent", "published"])
@pytest.mark.parametrize("view", [lambda maps: maps, from_earth])
def test_each_sighting_is_a_cap_an_extension_or_isolated(method, view):
    finger = (LAT[:, None] < -10) & (np.abs(LON - FACING) < 8)
    catalogue = kt.track_holes(view(stack([NORTH | SOUTH | finger | cap(20, FACING + 30, 10)] * 2)), method)
    labels, classes = (
        catalogue.labels()[1],
        catalogue.history.query("frame == 1").set_index("id")["hole_class"],
    )
    places = {"polar_cap": (61, FACING - 13), "extension": (-21, FACING), "isolated": (21, FACING + 30)}
    for name, (lat, lon) in places.items():
        assert classes[labels.sel(lat=lat, lon=lon, method="nearest").item()] == name


def test_a_complex_is_closed_over_contacts_and_ids():
    columns = {"region": range(10, 16), "frame": 0, "id": [0, 1, 2, 1, 3, 3], "contact": [0, 1, 2, 2, 3, 1]}
    assert complexes(pd.DataFrame(columns)).tolist() == [10, 11, 11, 11, 11, 11]


def test_history_has_every_column_of_regions_for_all_of_a_holes_pixels():
    maps = stack([caps((0, 110, 26)), caps((0, 100, 14), (6, 132, 8))])
    catalogue = kt.track_holes(maps, "published", field_of(maps, np.where(LON < 120, 2.0, -1.0)))
    regions, row = catalogue.regions.query("frame == 1"), catalogue.history.iloc[1]
    assert list(catalogue.history) == [*regions, "n_regions"]
    assert (row["n_regions"], row["complex"], row["polarity"]) == (2, regions["region"].min(), 1)
    assert (row["lat_min"], row["lat_max"]) == (regions["lat_min"].min(), regions["lat_max"].max())
    assert row["unipolarity"] == pytest.approx(
        regions["net_flux_mx"].sum() / regions["unsigned_flux_mx"].sum()
    )
    assert row["elongation"] == regions["elongation"].iloc[0]
    assert row["concentration"] < regions["concentration"].min()


@pytest.mark.parametrize("method", ["persistent", "published"])
def test_lifetimes_are_bounded_by_the_maps_that_showed_the_place_empty(method):
    old, brief, speck = cap(40, 200, 10), cap(0, 100, 10), cap(-40, 300, 8)
    frames = [old, old, old | brief, old | brief | speck, old | brief, old, old]
    tracks = kt.track_holes(stack(frames), method).tracks
    assert tracks["confirmed"].tolist() == [True, True, False]
    assert tracks["lifetime_min_days"].tolist() == [6, 2, 0]
    assert tracks["lifetime_max_days"].tolist() == [np.inf, 4, 2]


def test_a_life_whose_ends_were_out_of_sight_has_wide_bounds():
    frames = [cap(0, FACING, 10) & (13 < day < 41) for day in range(68)]
    catalogue = kt.track_holes(from_earth(stack(frames)))
    (track,) = catalogue.tracks.itertuples()
    assert (track.origin, track.fate) == ("unseen", "unseen")
    assert track.lifetime_min_days < 13
    assert 44 < track.lifetime_max_days < 52
    assert catalogue.during(catalogue.times[27]).tracks["lifetime_max_days"].item() == np.inf


def test_totals_are_sums_over_pixels():
    maps = from_earth(restless(3, 8), 100).assign_coords(time=START + np.arange(8) * np.timedelta64(43, "h"))
    field = field_of(maps, np.sin(np.radians(LON)) + LAT[:, None] / 100)
    catalogue = kt.track_holes(maps, br=field)
    totals, labels, observed = catalogue.totals, catalogue.labels().values, catalogue.observed().values
    areas, north = catalogue.layout.grid.areas_sr(), LAT[:, None] > 0

    def summed(values):
        return (values * areas).sum(axis=(1, 2))

    np.testing.assert_allclose(totals["observed_fraction"], summed(observed) / 4 / np.pi)
    np.testing.assert_allclose(totals["north_area_sr"], summed((labels > 0) & north), atol=1e-9)
    np.testing.assert_allclose(totals["south_area_sr"], summed((labels > 0) & ~north), atol=1e-9)

    polarity = np.zeros((len(maps), labels.max() + 1))
    polarity[catalogue.history["frame"], catalogue.history["id"]] = catalogue.history["polarity"]
    signs = polarity[np.arange(len(maps))[:, None, None], labels]
    flux = signs * field.values * (sun.RADIUS_KM * 1e5) ** 2
    np.testing.assert_allclose(totals["negative_area_sr"], summed(signs < 0))
    for name, chosen in {"": True, "north_": north, "negative_": signs < 0}.items():
        np.testing.assert_allclose(totals[f"{name}open_flux_mx"], summed(flux * chosen), rtol=0.01)
    by_class = totals[["polar_cap_area_sr", "extension_area_sr", "isolated_area_sr"]]
    np.testing.assert_allclose(by_class.sum(axis=1), totals["area_sr"])

    apart = np.abs((LON - catalogue.frames["earth_lon"].to_numpy()[:, None, None] + 180) % 360 - 180)
    in_slice = np.clip((8.5 - apart) / 2, 0, 1)
    expected = summed(in_slice * (labels > 0)) / summed(in_slice * observed)
    np.testing.assert_allclose(totals["meridian_fraction"], expected, atol=1e-9)
    pieces = pd.concat([piece.totals for piece in catalogue.pieces(3)], ignore_index=True)
    pd.testing.assert_frame_equal(pieces, totals)


def test_the_slice_may_lie_on_the_seam_and_what_is_unknown_is_nan():
    day = FACING / 13.17
    belt = np.broadcast_to(np.abs(LAT[:, None]) < 30, NORTH.shape)
    frames = [belt, np.where(cap(0, 180, 80), belt, np.nan)]
    totals = kt.track_holes(stack(frames, [day, day + 0.1]), "published").totals
    assert totals["meridian_fraction"][0] == pytest.approx(0.5)
    assert totals["meridian_disk_fraction"][0] == pytest.approx(1 / 3 + np.sqrt(3) / 2 / np.pi, abs=0.005)
    assert totals.loc[1, ["meridian_fraction", "open_flux_mx", "positive_area_sr"]].isna().all()


def test_a_cap_that_touches_an_extension_keeps_its_area():
    finger = (LAT[:, None] > 10) & (np.abs(LON - 100) < 8)
    totals = kt.track_holes(stack([NORTH, NORTH | finger]), "published").totals
    assert totals["polar_cap_area_sr"][0] == pytest.approx(totals["area_sr"][0])
    low_sr = np.radians(16) * (np.sin(np.radians(45)) - np.sin(np.radians(10)))
    assert totals["extension_area_sr"].tolist() == pytest.approx([0, low_sr])
    assert totals["polar_cap_area_sr"][1] == pytest.approx(totals["area_sr"][1] - low_sr)


def test_a_name_is_from_the_first_sighting_whichever_maps_are_chosen():
    old, young = (cap(-30, 359.8 + day, 10) for day in (0, 2)), cap(20, 46, 10)
    catalogue = kt.track_holes(stack([next(old), next(old) | young], [0.25, 1]), "published")
    names = ["SOL2020-01-01T06:00:00L000C120", "SOL2020-01-02T00:00:00L046C070"]
    assert (
        catalogue.tracks["name"].tolist() == catalogue.during("2020-01-02").tracks["name"].tolist() == names
    )


def test_frames_name_the_detector():
    masks = stack([caps((0, 100, 15))])
    assert kt.track_holes(masks).frames["detector"].isna().all()
    detected = kt.track_holes(brightness(masks), detect=True, scale="linear")
    assert detected.frames["detector"].tolist() == [REVISION]
