from itertools import groupby

import numpy as np
import pytest
from matplotlib import dates
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from PIL import Image, ImageSequence

import keeptrack as kt
from benchmarks.report import specks
from keeptrack.report.holes_gif import write_gif
from keeptrack.report.holes_plot import plot_life, plot_lineage, plot_map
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
    assert joins[:, 0, 0].tolist() == dates.date2num(catalogue.events["time"]).tolist()
    assert joins[:, :2, 1].tolist() == [[0, 1], [0, 1]]
    assert [line.get_ydata().tolist() for line in ax.lines[1:]] == [[1], [1]]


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


def test_a_life_shows_outlines_area_flux_and_position():
    maps = drifting()
    catalogue = kt.track_holes(maps, br=(maps * 0 - 2.0).rename("br").assign_attrs(units="G"))
    id = id_at(catalogue, 10, 110)
    figure, track = plot_life(catalogue, id, Figure()), catalogue.track(id)
    figure.draw_without_rendering()
    assert figure.get_suptitle() == f"Hole {id}, negative"
    portraits, plots = figure.axes[:6], figure.axes[6:]
    assert [ax.get_title()[8:10] for ax in portraits] == ["01", "02", "03", "04", "05", "06"]
    for ax in portraits:
        image = ax.images[0].get_array()
        hole = (image == image[150, 150]).all(axis=2)
        assert np.argwhere(hole).mean(axis=0) == pytest.approx(150, abs=5)
        assert 0.3 < hole.mean() < 0.6
    expected = track["area_sr"], track["net_flux_mx"] / 1e21, track["lat"], track["lon"]
    for ax, values in zip(plots, expected, strict=True):
        np.testing.assert_allclose(ax.lines[0].get_ydata(), values)


def test_a_life_is_broken_behind_the_limb_and_hollow_where_it_is_cut():
    area = plot_life(passing_behind(), 1, Figure()).axes[6]
    line, hollow, filled = (np.array(line.get_ydata()) for line in area.lines[:3])
    assert np.isnan(line).sum() == 1
    assert hollow.min() < 0.5 * filled.min()


def test_a_life_of_one_sighting_in_a_time_range_and_of_no_hole(catalogue):
    figure = plot_life(catalogue.during("2020-01-06"), id_at(catalogue, 0, 200), Figure())
    figure.draw_without_rendering()
    assert [ax.get_title() for ax in figure.axes] == ["2020-01-06 00:00", "", "", ""]
    with pytest.raises(kt.InputError, match="99"):
        plot_life(catalogue, 99, Figure())


@pytest.fixture(scope="module")
def touching():
    """Two holes that grow until they touch."""
    apart = [caps((0, 100, 14), (0, 136, 12))] * 8
    return kt.track_holes(stack([*apart, caps((0, 100, 20), (0, 136, 18))]))


def test_holes_that_touch_differ_in_colour_and_have_a_line_between_them(touching, ax):
    plot_map(touching, ax=ax)
    row = [to_hex(pixel / 255) for pixel in ax.images[0].get_array()[180, 200:272]]
    one, line, other = (colour for colour, _ in groupby(row))
    assert (line, len({one, other, "#ffffff"})) == ("#1e1e1e", 3)


def test_the_ids_of_close_specks_do_not_collide(ax):
    ax.figure.set_size_inches(2, 1)
    plot_map(kt.track_holes(stack([caps((1, 181, 3), (1, 201, 3))])), ax=ax)
    ax.figure.draw_without_rendering()
    one, other = (text.get_window_extent() for text in ax.texts)
    assert not one.overlaps(other)
