import networkx as nx
import numpy as np
import pandas as pd
import pytest

import keeptrack as kt
from keeptrack.holes.sphere import sun
from tests.holes.scenes import TABLES, assert_same_tables, caps, from_earth, restless, stack

MAPS = from_earth(restless(4, 12), 110)


@pytest.fixture(scope="module")
def catalogue():
    return kt.track_holes(MAPS)


def test_a_stored_catalogue_needs_no_input_and_says_how_it_was_made(catalogue, tmp_path):
    source, path = tmp_path / "maps.nc", tmp_path / "odd ?#% name.sqlite"
    MAPS.to_netcdf(source, engine="h5netcdf")
    kt.track_holes(source, output=path, settings={"link_threshold": 0.2, "window_days": 3})
    source.unlink()
    stored = kt.open_catalogue(path)
    assert_same_tables(stored, catalogue)
    assert stored.labels().equals(catalogue.labels())
    np.testing.assert_array_equal(stored.observed(), MAPS.notnull())
    assert (stored.version, stored.method, stored.settings.window_days) == (kt.__version__, "persistent", 3)
    assert set(stored.frames["input"]) == {str(source)}


def test_rotation_and_stonyhurst_longitude():
    maps = stack([caps((0, 100, 10))]).assign_coords(time=[np.datetime64("2010-12-21")])
    catalogue = kt.track_holes(maps)
    assert catalogue.frames["carrington_rotation"][0] == pytest.approx(2104.888, abs=1e-3)
    facing = sun.earth_lon(sun.to_days(maps.time.values))[0]
    assert catalogue.regions["stonyhurst_lon"][0] == pytest.approx(100 - facing)


def test_parts_equal_the_whole(catalogue):
    history = catalogue.history
    assert catalogue.track(2).equals(history[history["id"] == 2].reset_index(drop=True))
    for name in ("regions", "history", "links", "events", "frames"):
        pieces = pd.concat([getattr(piece, name) for piece in catalogue.pieces(5)], ignore_index=True)
        pd.testing.assert_frame_equal(pieces, getattr(catalogue, name))
    middle = catalogue.during(catalogue.times[3], catalogue.times[7])
    assert middle.labels().equals(catalogue.labels()[3:8])
    assert set(middle.tracks["id"]) == set(history.query("3 <= frame <= 7")["id"])


def test_a_date_as_the_end_includes_its_day():
    catalogue = kt.track_holes(stack([caps()] * 8, np.arange(8) / 4))
    assert len(catalogue.during(end="2020-01-01")) == 4
    assert len(catalogue.during(end="2020-01-01 00:00")) == 1
    with pytest.raises(kt.InputError, match="no map in that time range"):
        catalogue.during("2021-01-01")


def test_the_lineage_is_the_cheapest_path():
    apart, joined = caps((0, 84, 9), (0, 120, 6), (50, 300, 8)), caps((0, 100, 27), (50, 300, 8))
    catalogue = kt.track_holes(stack([apart, apart, joined, joined]), "published")
    assert catalogue.regions["id"].tolist() == [1, 2, 3, 1, 2, 3, 1, 3, 1, 3]
    assert catalogue.lineage(1, 8) == [1, 4, 6, 8]
    assert catalogue.lineage(0, 9) == []
    graph = catalogue.graph()
    assert nx.path_weight(graph, [1, 4, 6, 8], "cost") == pytest.approx(1 - graph.edges[4, 6]["overlap"])
    assert graph.edges[3, 6]["cost"] == 0


@pytest.mark.parametrize("method", ["persistent", "published"])
def test_every_region_has_an_explanation(method):
    catalogue = kt.track_holes(MAPS, method)
    for row in catalogue.history.itertuples():
        for explanation in catalogue.explain(row.id, row.time):
            assert (explanation.time, explanation.id) == (row.time, row.id)
            if catalogue.regions["reason"][explanation.region] in ("overlap", "piece", "nearest", "senior"):
                assert explanation.candidates.iloc[0][["id", "verdict"]].tolist() == [row.id, "chosen"]
                assert method == "persistent" or explanation.candidates["vote"].sum() == pytest.approx(1)


def test_what_is_not_there_is_named(catalogue, tmp_path):
    for ask in (catalogue.track, catalogue.explain, catalogue.hull, lambda key: catalogue.lineage(0, key)):
        with pytest.raises(kt.InputError, match="9999"):
            ask(9999)
    with pytest.raises(kt.InputError, match="no such catalogue"):
        kt.open_catalogue(tmp_path / "absent.sqlite")
    assert not list(tmp_path.iterdir())


def test_a_catalogue_cut_short_is_refused(tmp_path):
    path = tmp_path / "run.sqlite"
    kt.track_holes(MAPS, output=path)
    path.write_bytes(path.read_bytes()[:50_000])
    with pytest.raises(kt.InputError, match="damaged"):
        kt.open_catalogue(path)


def test_lineage_costs_what_a_search_of_the_whole_graph_finds(catalogue):
    graph = catalogue.graph().to_undirected()
    for source, target in np.random.default_rng(0).integers(0, len(graph), (150, 2)).tolist():
        path = catalogue.lineage(source, target)
        assert bool(path) == nx.has_path(graph, source, target)
        if path:
            assert (path[0], path[-1]) == (source, target)
            least = nx.shortest_path_length(graph, source, target, "cost")
            assert nx.path_weight(graph, path, "cost") == pytest.approx(least)


def test_a_date_means_the_map_of_that_day():
    catalogue = kt.track_holes(stack([caps((0, 100, 10))] * 3, [0.9, 1.9, 2.9]))
    assert catalogue.explain(1, "2020-01-02")[0].time == catalogue.times[1]
    assert catalogue.explain(1, "2020-01-02 00:00")[0].time == catalogue.times[0]


def test_an_explanation_says_why_a_hole_nearby_was_not_chosen():
    hole, neighbour = (0, 100, 10), (0, 130, 8)
    frames = [caps(hole, (0, 250, 8))] * 2 + [caps(neighbour)] * 8 + [caps(hole, neighbour)]
    (explanation,) = kt.track_holes(stack(frames), "published").explain(4)
    assert explanation.nearby["id"].tolist() == [1]
    assert "ID 1, last seen 0° away at 2020-01-02 00:00, was no candidate: its track had ended" in str(
        explanation
    )
    assert explanation.candidates["id"].tolist() == [3]


def test_a_catalogue_without_maps_has_empty_tables(catalogue):
    empty = catalogue.part(range(0))
    assert all(getattr(empty, name).empty for name in (*TABLES, "crossings", "totals", "frames"))
    assert all(table.empty for table in (empty.passages, empty.rotations))
    assert empty.outlook().empty


def test_a_year_or_a_month_means_all_of_it():
    catalogue = kt.track_holes(stack([caps()] * 6, [-0.5, 0, 31, 59.9, 365.9, 366]))
    for period, frames in {"2020": range(1, 5), 2020: range(1, 5), "2020-02": range(2, 4)}.items():
        assert catalogue.during(period).span == frames
    assert catalogue.during("2019", "2020-02").span == range(4)
    assert catalogue.during("2020", None).span == catalogue.during("2020-01-01").span == range(1, 6)
    for wrong in ("2020-13", "0001", "2022"):
        with pytest.raises(kt.InputError):
            catalogue.during(wrong)


@pytest.mark.parametrize("number", [2**70, -(2**70)])
def test_an_absurd_id_or_key_gets_a_message(catalogue, number):
    time = catalogue.times[0]
    asks = catalogue.track, catalogue.explain, catalogue.hull, lambda id: catalogue.outline(id, time)
    for ask in (*asks, lambda key: catalogue.lineage(key, 0)):
        with pytest.raises(kt.InputError, match=str(number)):
            ask(number)
