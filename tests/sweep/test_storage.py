from dataclasses import asdict, replace
from functools import partial
from pathlib import Path

import h5netcdf
import numpy as np
import pandas as pd
import pytest
import xarray as xr

from keeptrack._util.errors import InputError
from keeptrack.sweep import cluster_sweep, open_sweep, track_sweep
from tests.sweep.motions import ring

FIXTURES = Path(__file__).parents[1] / "fixtures"
POINTS = np.random.default_rng(0).normal(size=(4, 30, 5))


def make(case):
    return {
        "centroids": lambda: track_sweep(POINTS, range(4), metric="minkowski", p=3, w=[1, 2, 3, 4, 5]),
        "one value": lambda: track_sweep([[1]], [0], method="flexible"),
        "clustered": lambda: cluster_sweep(
            POINTS * [[[1]], [[1]], [[1]], [[99]]], range(4), 3, 0.1, method="flexible"
        ),
        "flow": lambda: replace(
            cluster_sweep([*np.tile(POINTS[:3], 120), np.ones((5, 600))], [0, 0, 1, 2], 3),
            names=tuple(f"p{axis}" for axis in range(600)),
        ),
    }[case]()


@pytest.mark.parametrize("case", ["centroids", "one value", "clustered", "flow"])
def test_everything_survives_saving(case, tmp_path):
    sweep = make(case)
    sweep.save(tmp_path / "sweep.nc")
    if sweep.view.paths is not None:
        sweep = replace(sweep, view=replace(sweep.view, paths=sweep.view.paths.astype("f4")))
    np.testing.assert_equal(asdict(open_sweep(tmp_path / "sweep.nc")), asdict(sweep))


def test_a_sweep_stored_in_format_1_still_opens():
    """Two clusters at x = ±(2 + β), visited in turn for 3 samples of 0.5 each, 100 times as wide at β = 3."""
    sweep = open_sweep(FIXTURES / "sweep-format-1.nc")
    assert (sweep.method, sweep.reference, sweep.links) == ("flexible", 1, [(1, 0), (1, 2), (2, 3)])
    assert sweep.predict(0.5) == pytest.approx(np.array([[2.5, 0], [-2.5, 0]]))
    assert sweep.transitions(1).times[0, 1] == 1.5
    assert sweep.proposal.cost_matrix[0, 2] == pytest.approx(4)
    assert list(sweep.breaks) == [2]


def test_format_1_says_what_it_lacks_even_when_saved_again(tmp_path):
    open_sweep(FIXTURES / "sweep-format-1.nc").save(tmp_path / "again.nc")
    for sweep in map(open_sweep, [FIXTURES / "sweep-format-1.nc", tmp_path / "again.nc"]):
        assert "format 1, which lacks the samples" in repr(sweep)
        assert sweep.unexplained_variance is None
        for ask in (partial(sweep.trajectory, 1, 10), sweep.validate, partial(sweep.samples, 0)):
            with pytest.raises(InputError, match="format 1"):
                ask()
        assert sweep.trajectory(1, 7, model="published")[::3, 0] == pytest.approx([3, -3, 3])


def test_a_sweep_stored_in_format_2_still_opens():
    """Circles of radius β in the first two of 501 coordinates, with two runs at β = 2 and a point at 0."""
    sweep = open_sweep(FIXTURES / "sweep-format-2.nc")
    assert (sweep.fixed_points, list(sweep.breaks), sweep.dt, sweep.lacks) == ([0], [0], 0.5, None)
    assert (sweep.names[-1], sweep.method) == ("p500", "flexible")
    assert [run[:, :2] for run in sweep.samples(2)] == [
        pytest.approx(ring(2, n), abs=1e-6) for n in (120, 90)
    ]
    assert np.linalg.norm(sweep.trajectory(2.5, 50), axis=1) == pytest.approx(2.5, rel=0.03)
    assert sweep.unexplained_variance[1:] == pytest.approx(0.19, abs=0.01)
    assert sweep.validate().centroids.index.tolist() == [2]


def test_csv_has_a_row_for_each_centroid(tmp_path):
    track_sweep([[[0, 0], [5, 5]], [[6, 5], [1, 0]]], [1.5, 2]).save(tmp_path / "sweep.csv")
    table = pd.read_csv(tmp_path / "sweep.csv")
    assert list(table) == ["parameter", "track", "input_label", "x", "y"]
    assert table.values.tolist() == [[1.5, 0, 0, 0, 0], [1.5, 1, 1, 5, 5], [2, 0, 1, 1, 0], [2, 1, 0, 6, 5]]


def test_files_that_are_no_sweep_or_too_new_are_refused_and_untouched(tmp_path):
    make("centroids").save(tmp_path / "newer.nc")
    (tmp_path / "cut.nc").write_bytes((tmp_path / "newer.nc").read_bytes()[:3000])
    xr.load_dataset(tmp_path / "newer.nc").drop_vars("links").to_netcdf(tmp_path / "part.nc")
    with h5netcdf.File(tmp_path / "newer.nc", "a") as file:
        file.attrs["format_version"] = 3
    xr.Dataset({"a": 1}).to_netcdf(tmp_path / "other.nc")
    (tmp_path / "text.nc").write_text("beta,x\n")
    messages = {
        "newer": "Upgrade",
        "other": "not a tracked",
        "text": "not a netCDF",
        "cut": "damaged",
        "part": "links",
    }
    for name, message in messages.items():
        path = tmp_path / f"{name}.nc"
        before = path.read_bytes()
        with pytest.raises(InputError, match=f"{name}.nc.*{message}"):
            open_sweep(path)
        assert path.read_bytes() == before


def test_an_output_appears_whole_or_not_at_all_and_is_replaced_only_when_asked(tmp_path, monkeypatch):
    sweep, path = make("one value"), tmp_path / "sweep.nc"
    path.write_text("precious")
    with pytest.raises(InputError, match="already exists"):
        sweep.save(path)

    def fill_disk(dataset, scratch, **_):
        scratch.write(b"half")
        raise OSError("No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(xr.Dataset, "to_netcdf", fill_disk)
        with pytest.raises(OSError, match="No space"):
            sweep.save(path, overwrite=True)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["precious"]
    sweep.save(path, overwrite=True)
    assert open_sweep(path).centroids.tolist() == [[[1]]]


def test_a_notebook_shows_the_facts_and_the_doubtful_matches():
    html = track_sweep([[0, 1], [0.55, 0.45]], [3, 4])._repr_html_()
    assert "2, from 3 to 4" in html
    assert "2 of 2" in html
    assert "<th>margin</th>" in html
