"""Each format is opened with the library that its users would use."""

import json
import subprocess
import sys

import astropy.units as u
import networkx as nx
import numpy as np
import pandas as pd
import pytest
import shapely
import sunpy.map
import xarray as xr
from astropy.io import fits
from astropy.table import QTable, Table
from astropy.utils import iers

import keeptrack as kt
from keeptrack.holes.catalogue.export import TABLES
from keeptrack.holes.catalogue.store import sources
from keeptrack.holes.catalogue.view import Catalogue
from tests.holes.scenes import LAT, LON, cap, caps, from_earth, restless, stack

SUFFIXES = ["csv", "ecsv", "parquet", "nc", "fits", "geojson", "graphml"]


@pytest.fixture(scope="module")
def catalogue():
    return kt.track_holes(from_earth(restless(5, 9), 120).isel(lat=slice(None, None, -1)))


@pytest.fixture(autouse=True)
def _small_pieces(monkeypatch):
    monkeypatch.setattr(Catalogue.pieces, "__defaults__", (4,))


@pytest.mark.parametrize("name", TABLES)
def test_tables(catalogue, tmp_path, name):
    table = catalogue.outlook() if name == "outlook" else getattr(catalogue, name)
    for suffix in ("csv", "ecsv", "parquet"):
        catalogue.export(tmp_path / f"out.{suffix}", name)
    pd.testing.assert_frame_equal(
        pd.read_parquet(tmp_path / "out.parquet"), table, check_dtype=len(table) > 0
    )
    for found in (pd.read_csv(tmp_path / "out.csv"), QTable.read(tmp_path / "out.ecsv").to_pandas()):
        assert (list(found), len(found)) == (list(table), len(table))
        for column in table.select_dtypes("number"):
            np.testing.assert_allclose(found[column].astype(float), table[column].astype(float))
        for column in table.select_dtypes("datetime"):
            assert pd.to_datetime(found[column]).astype("M8[ns]").equals(table[column])


def test_ecsv_has_units(catalogue, tmp_path):
    catalogue.export(tmp_path / "out.ecsv")
    table = QTable.read(tmp_path / "out.ecsv")
    expected = {"area_sr": u.sr, "lon": u.deg, "area_km2": u.km**2, "net_flux_mx": u.Mx, "mean_field_g": u.G}
    expected |= {"rate_deg_day": u.deg / u.day, "hull_area_deg2": u.deg**2, "elongation": None}
    assert {name: table[name].unit for name in expected} == expected


def test_a_file_name_is_no_formula(tmp_path):
    with kt.HoleTracker() as tracker:
        tracker.add(stack([caps()]))
        sources.note_skipped(tracker.catalogue.database, [("=1+1.nc", "unreadable")])
        tracker.catalogue.export(tmp_path / "out.csv", "skipped")
    assert pd.read_csv(tmp_path / "out.csv")["input"].tolist() == ["'=1+1.nc"]


@pytest.mark.parametrize("dims", [("time", "lat", "lon"), ("lon", "lat", "time")])
def test_netcdf(tmp_path, dims):
    maps = from_earth(restless(5, 4)).transpose(*dims)
    catalogue = kt.track_holes(maps)
    catalogue.export(tmp_path / "out.nc")
    found = xr.load_dataset(tmp_path / "out.nc")
    xr.testing.assert_equal(found["labels"], catalogue.labels())
    xr.testing.assert_equal(found["observed"], maps.notnull())
    assert (found["observed"].dtype, found["lat"].units, found.Conventions) == (
        bool,
        "degrees_north",
        "CF-1.11",
    )


GRIDS = {
    "plate carrée": (LAT, LON),
    "sine, with poles and seam": (np.degrees(np.arcsin(np.linspace(1, -1, 160))), np.linspace(0, 360, 400)),
    "part, across the seam": (LAT[40:70], np.arange(-59.0, 60, 2) % 360),
    "uneven": (90 * np.sin(np.linspace(-1.5, 1.5, 150)), LON + 10 * np.sin(np.radians(LON))),
}


@pytest.mark.parametrize(("lats", "lons"), GRIDS.values(), ids=GRIDS)
def test_fits(tmp_path, lats, lons):
    values = np.where(cap(10, 40, 8, lats, lons), np.nan, cap(25, 350, 12, lats, lons))
    catalogue = kt.track_holes(stack([values] * 2, lats=lats, lons=lons))
    catalogue.export(tmp_path / "out.fits")
    with iers.conf.set_temp("auto_download", False):
        _, last = sunpy.map.Map(tmp_path / "out.fits")
        assert last.date.datetime64 == catalogue.times[1]
        assert last.coordinate_frame.name == "heliographic_carrington"
        places = sunpy.map.all_coordinates_from_map(last)
    assert np.isfinite(places.lat).all()
    for pixels, lat, lon in ((last.data == 1, 25, 350), (np.isnan(last.data), 10, 40)):
        assert places.lat.deg[pixels].mean() == pytest.approx(lat, abs=1)
        assert ((places.lon.deg[pixels] - lon + 180) % 360).mean() == pytest.approx(180, abs=1)


def test_fits_conforms_and_holds_every_label(catalogue, tmp_path):
    catalogue.export(tmp_path / "out.fits")
    with fits.open(tmp_path / "out.fits") as hdus:
        hdus.verify("exception")
        found = np.array([hdus["LABELS", frame + 1].data for frame in range(len(catalogue))])
    np.testing.assert_array_equal(found, catalogue.labels().where(catalogue.observed()).sortby("lat"))


@pytest.mark.parametrize("lons", [LON, LON - 1])
def test_geojson(tmp_path, lons):
    catalogue = kt.track_holes(restless(5, 2, lons=lons) | cap(0, 0, 12) | cap(90, 0, 15))
    catalogue.export(tmp_path / "out.geojson")
    features, labels = (
        json.loads((tmp_path / "out.geojson").read_text())["features"],
        catalogue.labels().values,
    )
    assert [feature["id"] for feature in features] == catalogue.regions["region"].tolist()
    drawn = np.zeros_like(labels)
    for feature, frame in zip(features, catalogue.regions["frame"], strict=True):
        shape = shapely.geometry.shape(feature["geometry"])
        assert shape.is_valid
        assert shapely.box(0, -90, 360, 90).covers(shape)
        drawn[frame][shapely.intersects_xy(shape, lons, LAT[:, None])] = feature["properties"]["id"]
    np.testing.assert_array_equal(drawn, labels)


@pytest.mark.parametrize("first", [0, 3])
def test_graphml_holds_the_graph(catalogue, tmp_path, first):
    part = catalogue.during(catalogue.times[first])
    part.export(tmp_path / "out.graphml")
    graph = nx.read_graphml(tmp_path / "out.graphml", node_type=int)
    links = part.links[part.links["source"].isin(part.regions["region"])]
    assert set(graph.edges) == set(zip(links["source"], links["target"], strict=True)) != set()
    assert graph.is_directed()
    assert 'attr.name="id"' not in (tmp_path / "out.graphml").read_text()  # igraph would lose the keys.
    for node in graph.nodes.values():
        node["id"] = node.pop("hole_id")
    assert dict(graph.nodes) == dict(part.graph().nodes)
    assert dict(graph.edges) == dict(part.graph().edges)


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_sun_without_holes_exports(tmp_path, suffix):
    kt.track_holes(stack([caps()])).export(tmp_path / f"out.{suffix}")
    assert (tmp_path / f"out.{suffix}").stat().st_size


def test_a_failed_export_leaves_the_old_file_and_nothing_else(catalogue, tmp_path, monkeypatch):
    path = tmp_path / "out.geojson"
    path.write_text("old")
    with pytest.raises(kt.InputError, match="already exists"):
        catalogue.export(path)
    monkeypatch.setattr("keeptrack.holes.catalogue.export.outlines.polygons_of", None)
    with pytest.raises(TypeError):
        catalogue.export(path, overwrite=True)
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "old")


@pytest.mark.parametrize(
    ("name", "table", "message"), [("a.xls", None, r"\.parquet"), ("a.csv", "holes", "history")]
)
def test_what_cannot_be_written_is_named(catalogue, tmp_path, name, table, message):
    with pytest.raises(kt.InputError, match=message):
        catalogue.export(tmp_path / name, table)


def test_corrections_keep_their_gaps_and_units(tmp_path):
    with kt.HoleTracker() as tracker:
        tracker.add(stack([cap(0, 40, 10)] * 4))
        tracker.separate(1, tracker.catalogue.times[2])
        tracker.catalogue.export(tmp_path / "out.ecsv", "corrections")
    (row,) = Table.read(tmp_path / "out.ecsv")
    assert (row["kind"], row["id"], row["applied"], row.table["lon"].unit) == ("separate", 1, True, u.deg)
    assert row["other_time"] is np.ma.masked


def test_ecsv_keeps_awkward_text(tmp_path):
    skipped = pd.DataFrame({"input": ["#1.nc", 'a "b", c.nc'], "reason": ["=cut short", "it's damaged"]})
    catalogue = kt.track_holes(stack([caps()]))
    catalogue.skipped = skipped
    catalogue.export(tmp_path / "out.ecsv", "skipped")
    assert QTable.read(tmp_path / "out.ecsv").to_pandas().values.tolist() == skipped.values.tolist()


def test_the_catalogue_itself_is_never_overwritten(tmp_path):
    catalogue = kt.track_holes(stack([caps()]), output=tmp_path / "run.nc")
    (tmp_path / "link.csv").symlink_to(tmp_path / "run.nc")
    for name in ("run.nc", "link.csv"):
        with pytest.raises(kt.InputError, match="is an input too"):
            catalogue.export(tmp_path / name, overwrite=True)
    assert len(kt.open_catalogue(tmp_path / "run.nc")) == 1


ON_A_FULL_DISK = """
import resource, sys
from pathlib import Path
import keeptrack as kt
from keeptrack.holes.catalogue.store import sources

catalogue, folder = kt.open_catalogue(sys.argv[1]), Path(sys.argv[2])
_, unlimited = resource.getrlimit(resource.RLIMIT_FSIZE)
for suffix in sys.argv[3:]:
    path = folder / f"out.{suffix}"
    catalogue.export(path)
    whole = path.read_bytes()
    for share in (0, 0.02, 0.3, 0.6, 0.95):
        resource.setrlimit(resource.RLIMIT_FSIZE, (int(share * len(whole)), unlimited))
        try:
            catalogue.export(path, overwrite=True)
        except kt.InputError as error:
            print(error)
        resource.setrlimit(resource.RLIMIT_FSIZE, (unlimited, unlimited))
        assert path.read_bytes() == whole
"""


def test_a_full_disk_gives_a_message_and_keeps_the_old_file(tmp_path):
    pytest.importorskip("resource")
    kt.track_holes(restless(5, 4), output=tmp_path / "run.sqlite")
    line = [sys.executable, "-c", ON_A_FULL_DISK, tmp_path / "run.sqlite", tmp_path, *SUFFIXES]
    done = subprocess.run(line, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.count("could not be written: file too large") == 5 * len(SUFFIXES)
    assert not list(tmp_path.glob(".*"))
