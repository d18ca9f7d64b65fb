from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from scipy.spatial.distance import cdist

from benchmarks.sweep_cases import crossing_curves
from keeptrack.report.sweep import geometry, methods, selection, write_sweep_report
from keeptrack.sweep import cluster_sweep, open_sweep, track_sweep
from tests.sweep.motions import ring

RADII = [10, 20, 30, 40, 50]
ANGLES = 0.1 * np.arange(1000)
CIRCLES = np.multiply.outer(RADII, np.column_stack([np.cos(ANGLES), np.sin(ANGLES)]))


@pytest.fixture(scope="module")
def circles():
    return cluster_sweep(CIRCLES, RADII, 4, dt=0.1)


@pytest.fixture
def show(visit, tmp_path):
    def write_and_visit(sweep, title="Sweep", theme="light"):
        write_sweep_report(sweep, tmp_path / "report.html", title, overwrite=True)
        return visit(tmp_path / "report.html", theme)

    return write_and_visit


def held(page, figure, index, key):
    return page.evaluate(f"document.getElementById('{figure}').data.at({index}).{key}")


def trace(page, figure, index, *keys):
    """What a figure's trace holds under each key."""
    return np.array([held(page, figure, index, key) for key in keys], dtype=float)


def selected(page, control):
    return page.locator(f"#{control} option:checked").inner_text()


def test_the_slider_moves_the_markers_and_the_samples_in_their_clusters_colours(show, circles):
    page = show(circles)
    page.locator("#value").press("End")
    assert page.inner_text("#value-shown") == "50"
    centroids, samples = trace(page, "tracks", -1, *"xy").T, trace(page, "tracks", 0, *"xy").T
    assert centroids == pytest.approx(circles.centroids[4], abs=1e-2)
    assert samples == pytest.approx(CIRCLES[4], abs=1e-2)
    colours = np.array(held(page, "tracks", -1, "marker.color"))
    assert len(set(colours)) == 4
    assert held(page, "tracks", 0, "marker.color") == colours[circles.labels[4]].tolist()
    page.select_option("#samples", "line")
    assert held(page, "tracks", 0, "mode") == "lines"


def test_three_dimensions_can_be_seen_in_each_plane_without_a_pointer(show):
    sweep = track_sweep(np.random.default_rng(0).normal(size=(3, 4, 3)), range(3))
    page = show(sweep)
    assert pytest.approx(sweep.centroids[1], abs=1e-3) == trace(page, "tracks", -1, *"xyz").T
    page.locator("#view").press("End")
    assert selected(page, "view") == "z against y"
    for figure, index in [("tracks", -1), ("pair", 2), ("tracked", -1)]:
        assert pytest.approx(sweep.centroids[1, :, 1:], abs=1e-3) == trace(page, figure, index, *"xy").T
    assert pytest.approx(sweep.predict(1.5)[:, 1:], abs=1e-3) == trace(page, "prediction-1", 0, *"xy").T


def test_a_predicted_trajectory_stands_between_its_neighbours(show, circles):
    page = show(circles)
    page.select_option("#unseen", label="15")
    titles = page.locator("#prediction h3").all_inner_texts()
    assert titles == ["Given, β = 10", "Predicted, β = 15", "Given, β = 20"]
    for panel, radius in enumerate([10, 15, 20]):
        assert np.hypot(*trace(page, f"prediction-{panel}", 0, *"xy")) == pytest.approx(radius, rel=0.05)
    assert held(page, "predicted-time", 1, "dx") == pytest.approx(0.1)


def test_the_validation_is_that_of_the_library(show, circles):
    page, validation = show(circles), circles.validate(limit=3)
    assert page.inner_text(".verdict") == validation.verdict
    assert f"{validation.centroids['continuation'].mean():z.2%}" in page.inner_text(
        "#withheld-centroids .picked"
    )
    assert trace(page, "errors", 0, "y")[0] == pytest.approx(validation.centroids.iloc[:, 0].to_numpy())
    assert page.locator("#withheld-trajectories tbody tr").count() == 4


def test_spectra_and_figures_against_beta_stand_predicted_beside_true(show):
    speeds = [0.20, 0.22, 0.24, 0.26]
    sweep = cluster_sweep([ring(10 * speed, 900, speed) for speed in speeds], speeds, 4, dt=0.5)
    page = show(sweep)
    for index, values in enumerate([speeds, [0.21, 0.23, 0.25], [0.22, 0.24]]):  # Run, predicted, withheld.
        beta = np.array(values)
        assert trace(page, "frequencies", index, *"xy") == pytest.approx(
            np.array([beta, beta / np.pi]), 0.002
        )
        assert trace(page, "amplitudes", index, "y")[0] == pytest.approx(10 * beta / 2**0.5, 0.01)
    page.select_option("#withheld", label="0.24")
    assert [held(page, "withheld-spectra", index, "name") for index in (0, 1)] == ["true", "pooled"]
    spectra = [("withheld-spectra", 0, 0.24), ("withheld-spectra", 1, 0.24), ("predicted-spectra", 1, 0.23)]
    for figure, index, speed in spectra:
        frequencies, power = trace(page, figure, index, *"xy")
        assert frequencies @ power == pytest.approx(speed / np.pi, 0.01)
    cells = page.locator("#withheld-figures tbody:visible td").all_inner_texts()
    assert (cells[0], float(cells[1])) == ("dominant frequency", pytest.approx(0.24 / np.pi, 0.002))


@pytest.mark.parametrize("method", ["smooth", "flexible"])
def test_two_chosen_values_show_their_margins(show, method):
    sweep = track_sweep(np.random.default_rng(3).normal(size=(5, 3, 2)), range(5), method=method)
    page = show(sweep)

    def listed(first, second):
        page.select_option("#first", str(first))
        page.select_option("#second", str(second))
        items = page.locator("#margins li").all_inner_texts()
        return [float(item.split()[2]) for item in items], ["doubtful" in item for item in items]

    tree = nx.Graph([(*ends, {"link": link}) for link, ends in enumerate(sweep.links)])
    for first, second in [sweep.links[-1], (4, 0), (1, 3)]:
        links = [tree.edges[ends]["link"] for ends in pairwise(nx.shortest_path(tree, first, second))]
        margins, doubtful = listed(first, second)
        assert margins == pytest.approx(sweep.margins[links].min(axis=0), rel=0.01)
        assert doubtful == sweep.doubtful[links].any(axis=0).tolist()
    assert listed(2, 2) == ([], [])


def test_every_coordinate_is_drawn_against_beta_under_its_name(show):
    centroids = np.random.default_rng(0).normal(size=(4, 1, 8))
    names = (*"abcdefg", "<b>h</b>")
    page = show(replace(track_sweep(centroids, [1, 2, 4, 8]), names=names))
    page.select_option("#coordinates", index=1)
    drawn = trace(page, "coordinate-1", 0, *"xy")[:, :4]
    assert drawn == pytest.approx(np.array([[1, 2, 4, 8], centroids[:, 0, 7]]), abs=1e-3)
    assert page.text_content("#coordinate-1 .ytitle") == "<b>h</b>"
    assert page.locator("#coordinate-2").is_hidden()


@pytest.mark.parametrize(("metric", "dimensions"), [("euclidean", 1), ("cityblock", 2), ("euclidean", 7)])
def test_both_figures_of_a_pair_number_by_track_and_give_true_distances(show, metric, dimensions):
    sweep = track_sweep(np.random.default_rng(0).normal(size=(4, 5, dimensions)), range(4), metric=metric)
    page = show(sweep)
    page.select_option("#first", "3")
    page.select_option("#second", "0")
    expected = cdist(sweep.centroids[3], sweep.centroids[0], metric)
    assert trace(page, "assignment", 0, "z")[0] == pytest.approx(expected, abs=1e-2)
    assert (trace(page, "assignment", 0, "x", "y") == trace(page, "pair", 2, "text")).all()


def test_a_doubtful_match_is_shown_by_keyboard_and_the_published_stages_are_drawn(show):
    centroids, t, _ = crossing_curves(0, k=30)
    sweep = track_sweep(centroids[..., :2], t, method="flexible")
    page = show(sweep)
    page.locator("#second").focus()
    for key in ("Tab", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    match = sweep.matches.iloc[1]
    ends = [sweep.predict(beta)[match.track] for beta in (match.start, match.end)]
    assert trace(page, "pair", 1, "x", "y").T[:2] == pytest.approx(np.array(ends), abs=1e-3)
    assert (t[np.array(sweep.proposal.links)] == trace(page, "costs", 1, "y", "x").T).all()
    assert f"{sweep.saving:.1%}" in page.inner_text("#methods .picked")


def test_the_least_certain_matches_are_listed_when_none_is_doubtful(show, circles):
    assert not circles.doubtful.any()
    page = show(circles)
    assert page.locator("#matches tbody tr").count() == 10
    assert f"{circles.margins.min():.3g}" in page.locator("#matches tbody tr").first.inner_text()


def test_tab_stops_only_at_the_pages_own_controls(show, circles):
    page = show(circles)
    page.locator("#value").fill("0")
    page.locator("#theme").focus()
    stops = []
    for _ in range(7):
        page.keyboard.press("Tab")
        stops.append(page.evaluate("document.activeElement.id || document.activeElement.textContent"))
    assert stops == ["value", "samples", "unseen", "withheld", "first", "second", "Show"]
    assert page.locator(".modebar-btn:not([tabindex='-1'])").count() == 0


def test_after_back_controls_and_figures_are_as_they_were_left(show, circles):
    page = show(circles)
    page.locator("#value").press("Home")
    page.select_option("#first", label="50")
    page.goto("about:blank")
    page.go_back()
    page.wait_for_selector("body[data-ready]")
    assert (page.input_value("#value"), page.inner_text("#value-shown")) == ("0", "10")
    assert pytest.approx(circles.centroids[0], abs=1e-2) == trace(page, "tracks", -1, *"xy").T
    assert (selected(page, "first"), held(page, "pair", 2, "name")) == ("50", "β = 50")


def test_values_that_differ_in_a_late_digit_look_different(show):
    labels = ["3.5699456", "3.5699457", "3.5699458"]
    page = show(track_sweep(np.random.default_rng(0).normal(size=(3, 2, 2)), list(map(float, labels))))
    assert page.locator("#first option").all_inner_texts() == labels
    assert page.locator("#unseen option").all_inner_texts() == ["3.56994565", "3.56994575"]
    assert set(page.locator("#matches td:nth-child(3)").all_inner_texts()) <= set(labels)
    assert labels[2] in page.inner_text(".facts")


def test_a_sweep_of_format_1_shows_all_that_it_holds_and_fits_a_phone(show):
    sweep = open_sweep(Path(__file__).parents[1] / "fixtures" / "sweep-format-1.nc")
    page = show(sweep)
    assert sweep.lacks in page.inner_text("main")
    assert "published model" in page.inner_text("#prediction")
    page.set_viewport_size({"width": 360, "height": 700})
    page.wait_for_function("document.documentElement.scrollWidth <= 360")


def test_a_title_full_of_html_stays_text_and_the_theme_can_be_switched(show):
    title = "</title></script><img src=x onerror=alert(1)>{{ 7 * 7 }}.nc"
    page = show(track_sweep([[[0, 0]]], [1]), title, theme="dark")
    assert page.inner_text("h1") == title
    assert page.locator("img").count() == 0
    paper = "document.getElementById('tracks').layout.template.layout.paper_bgcolor"
    assert page.evaluate(paper) != "#ffffff"
    page.click("#theme")
    assert page.evaluate(paper) == "#ffffff"


def test_a_large_sweep_is_thinned_and_says_so_but_shows_each_listed_match(show, monkeypatch):
    for limit, value in {"MAX_VALUES": 8, "MAX_TRACKS": 3, "MAX_MATCHES": 2, "FEWEST_MATCHES": 2}.items():
        monkeypatch.setattr(selection, limit, value)
    monkeypatch.setattr(geometry, "MAX_DISTANCES", 200)
    monkeypatch.setattr(methods, "MAX_FLEXIBLE_WORK", 1)
    sweep = track_sweep(np.random.default_rng(0).random((90, 9, 2)), range(90), metric="cityblock")
    page = show(sweep)
    notes = " ".join(page.locator(".note").all_inner_texts())
    assert all(part in notes for part in ("of the 90", "3 of the 9", "flexible method's cost is left out"))
    for button, match in zip(page.locator("#matches button").all(), sweep.matches.itertuples(), strict=False):
        button.click()
        assert (selected(page, "first"), selected(page, "second")) == (f"{match.start:g}", f"{match.end:g}")
        ends = sweep.centroids[[int(match.start), int(match.end)], match.track]
        assert trace(page, "pair", 1, "x", "y").T[:2] == pytest.approx(ends, abs=1e-3)
        assert "cityblock" in page.text_content("#assignment")
    page.select_option("#first", "0")
    page.locator("#second").press("End")
    assert "as drawn" in page.text_content("#assignment")


def test_the_command_refuses_to_write_over_its_input(command, circles, tmp_path):
    circles.save(tmp_path / "s.nc")
    result = command("sweep", "report", "s.nc", "-o", "./s.nc", "--overwrite")
    assert (result.returncode, "is an input too" in result.stderr) == (2, True)
    assert open_sweep(tmp_path / "s.nc").parameters.tolist() == RADII
