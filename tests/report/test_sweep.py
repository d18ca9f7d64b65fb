import numpy as np
import pytest
from scipy.spatial.distance import cdist

from benchmarks.sweep_cases import crossing_curves
from keeptrack.report.sweep import page as report
from keeptrack.sweep import cluster_sweep, track_sweep


@pytest.fixture
def show(visit, tmp_path):
    def write_and_visit(sweep, title="Sweep", theme="light"):
        report.write_sweep_report(sweep, tmp_path / "report.html", title)
        return visit(tmp_path / "report.html", theme)

    return write_and_visit


def trace(page, figure, index, *keys):
    """What a figure's trace holds under each key."""
    found = page.evaluate(f"document.getElementById('{figure}').data.at({index})")
    return np.array([found[key] for key in keys], dtype=float)


def test_the_slider_moves_the_markers_and_the_trajectory(show):
    trajectories = np.random.default_rng(0).normal(size=(200, 3)) + np.arange(5)[:, None, None]
    sweep = cluster_sweep(trajectories, [10, 20, 30, 40, 50], 4)
    page = show(sweep)
    page.locator("#value").fill("4")
    assert page.inner_text("#value-shown") == "50"
    assert pytest.approx(sweep.centroids[4], abs=1e-3) == trace(page, "tracks", -1, *"xyz").T
    assert pytest.approx(trajectories[4], abs=1e-3) == trace(page, "tracks", 0, *"xyz").T
    assert page.locator("#methods tbody tr").count() == 4


@pytest.mark.parametrize(("metric", "dimensions"), [("euclidean", 1), ("cityblock", 2), ("euclidean", 7)])
def test_the_heat_map_shows_the_true_distances_between_any_two_values(show, metric, dimensions):
    centroids = np.random.default_rng(0).normal(size=(4, 5, dimensions))
    sweep = track_sweep(centroids, range(4), metric=metric)
    page = show(sweep)
    page.select_option("#first", "3")
    page.select_option("#second", "0")
    assert trace(page, "assignment", 0, "z")[0] == pytest.approx(
        cdist(centroids[3], centroids[0], metric), abs=1e-2
    )
    assert (trace(page, "assignment", 1, "y", "x") == sweep.permutations[[3, 0]]).all()


def test_picking_a_doubtful_match_shows_it_and_the_published_stages_are_drawn(show):
    centroids, t, _ = crossing_curves(0, k=30)
    sweep = track_sweep(centroids[..., :2], t, method="flexible")
    page = show(sweep)
    page.locator("#doubtful button").first.click()
    worst = sweep.matches.iloc[0]
    ends = [sweep.predict(beta)[worst.track] for beta in (worst.start, worst.end)]
    assert trace(page, "pair", 1, "x", "y").T[:2] == pytest.approx(np.array(ends), abs=1e-3)
    assert (t[np.array(sweep.proposal.links)] == trace(page, "costs", 1, "y", "x").T).all()
    assert f"{sweep.saving:.1%}" in page.inner_text("#methods .picked")


def test_a_title_full_of_html_stays_text_and_the_theme_can_be_switched(show):
    title = "</title></script><img src=x onerror=alert(1)>{{ 7 * 7 }}.nc"
    page = show(track_sweep([[[0, 0]]], [1]), title, theme="dark")
    assert page.inner_text("h1") == title
    assert page.locator("img").count() == 0
    paper = "document.getElementById('tracks').layout.template.layout.paper_bgcolor"
    assert page.evaluate(paper) != "#ffffff"
    page.click("#theme")
    assert page.evaluate(paper) == "#ffffff"


def test_a_large_sweep_is_thinned_and_says_so(show, monkeypatch):
    for limit, value in {"VALUES": 4, "TRACKS": 3, "DISTANCES": 100, "FLEXIBLE_WORK": 1}.items():
        monkeypatch.setattr(report, f"MAX_{limit}", value)
    page = show(track_sweep(np.random.default_rng(0).random((9, 5, 2)), range(9), metric="cityblock"))
    notes = " ".join(page.locator(".note").all_inner_texts())
    assert all(part in notes for part in ("4 of the 9", "first 3 of the 5", "flexible method is left out"))
    assert "as drawn" in page.text_content("#assignment")
