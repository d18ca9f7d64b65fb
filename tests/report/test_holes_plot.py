import numpy as np
import pytest
from matplotlib import dates
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from PIL import Image, ImageSequence

import keeptrack as kt
from benchmarks.report import specks
from keeptrack.report.holes_gif import write_gif
from keeptrack.report.holes_plot import plot_lineage, plot_map
from tests.holes.scenes import caps, stack
from tests.report.hole_scenes import brightness, drifting, id_at, parting_and_joining, passing_behind


@pytest.fixture
def ax():
    return Figure().add_subplot()


@pytest.fixture(scope="module")
def catalogue():
    return kt.track_holes(drifting())


def drawn_at(ax, lat, lon):
    return to_hex(ax.images[0].get_array()[2 * (90 - lat), 2 * lon] / 255)


def test_the_map_nearest_in_time_is_drawn_with_its_ids(catalogue, ax):
    assert plot_map(catalogue, "2020-01-02 03:00", ax) is ax
    assert ax.get_title() == "2020-01-02 00:00 UTC"
    places = {int(text.get_text()): text.xy for text in ax.texts}
    assert len(places) == 3
    assert places[id_at(catalogue, -40, 250)] == pytest.approx((250, -40), abs=2)
    assert drawn_at(ax, 0, 200) == "#ffffff" != drawn_at(ax, -40, 250)


def test_a_hole_has_one_colour_in_the_map_and_the_lineage(catalogue, ax):
    bars = plot_lineage(catalogue, Figure().add_subplot()).collections[-1]
    assert to_hex(bars.get_colors()[id_at(catalogue, 0, 200) - 1]) == drawn_at(
        plot_map(catalogue, ax=ax), 0, 200
    )


def test_euv_shows_beneath_the_map(catalogue, ax):
    plot_map(catalogue, ax=ax, euv=brightness(drifting())[:, ::-2, ::3])
    assert drawn_at(ax, -70, 20) < drawn_at(ax, -70, 180) < drawn_at(ax, -70, 340)


def test_the_lineage_joins_relatives_at_their_events(ax):
    catalogue = parting_and_joining()
    plot_lineage(catalogue, ax)
    assert [text.get_text() for text in ax.get_legend().texts] == ["split", "merge"]
    joins = ax.lines[0].get_xydata().reshape(2, 3, 2)
    assert joins[:, 0, 0].tolist() == dates.date2num(catalogue.times[[5, 15]]).tolist()
    assert joins[:, :2, 1].tolist() == [[0, 1], [0, 1]]


def test_the_lineage_shows_hidden_spells(ax):
    plot_lineage(passing_behind(), ax)
    assert [text.get_text() for text in ax.get_legend().texts] == ["out of view"]
    assert [len(lines.get_segments()) for lines in ax.collections[-2:]] == [1, 2]


@pytest.mark.parametrize("method", ["persistent", "published"])
@pytest.mark.parametrize(
    "maps", [stack([caps()] * 2), drifting()[:1], specks(30)], ids=["none", "one", "many"]
)
def test_any_catalogue_can_be_drawn(maps, method):
    catalogue, figure = kt.track_holes(maps, method), Figure()
    left, right = figure.subplots(1, 2)
    plot_map(catalogue, ax=left)
    plot_lineage(catalogue, right)
    figure.draw_without_rendering()
    assert {int(text.get_text()) for text in left.texts} == set(np.unique(catalogue.labels()[-1])) - {0}
    assert len(right.collections[0].get_segments()) == len(catalogue.tracks)


def test_the_gif_loops_through_evenly_spread_maps(catalogue, tmp_path):
    assert write_gif(catalogue, tmp_path / "film.gif", max_maps=3, maps_per_second=5) == 3
    with Image.open(tmp_path / "film.gif") as film:
        assert (film.info["loop"], film.info["duration"]) == (0, 200)
        late_hole = [picture.convert("RGB").getpixel((470, 227)) for picture in ImageSequence.Iterator(film)]
    assert [colour == (255, 255, 255) for colour in late_hole] == [True, True, False]


@pytest.mark.parametrize("option", ["max_maps", "maps_per_second"])
def test_a_gif_of_nothing_is_refused(catalogue, tmp_path, option):
    with pytest.raises(kt.InputError, match=option):
        write_gif(catalogue, tmp_path / "film.gif", **{option: 0})
