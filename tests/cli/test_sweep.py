from dataclasses import replace

import numpy as np
import pytest
import xarray as xr

from keeptrack.sweep import cluster_sweep, open_sweep
from keeptrack.sweep.readers import track_files
from tests.sweep.motions import ring


def test_simulate_track_and_report(command, tmp_path):
    assert (
        command("sweep", "simulate", "van-der-pol", "--count", 3, "--samples", 2000, "-o", "t.nc").returncode
        == 0
    )
    (tmp_path / "run.toml").write_text('k = 9\nmetric = "Minkowski"\nmetric_options = { p = 1 }\n')
    tracked = command(
        "sweep", "track", "t.nc", "-k", 4, "--method", "flexible", "--config", "run.toml", "-o", "s.nc"
    )
    assert "flexible, minkowski metric" in tracked.stdout
    sweep = open_sweep(tmp_path / "s.nc")
    assert (sweep.centroids.shape, sweep.dt, sweep.metric_options) == ((3, 4, 2), 0.02, {"p": 1})
    assert command("sweep", "report", "s.nc", "-o", "s.html").returncode == 0
    assert "<h1>s.nc</h1>" in (tmp_path / "s.html").read_text(encoding="utf-8")


@pytest.mark.compiled
def test_predict_and_validate(command, tmp_path):
    runs = [ring(radius) for radius in (1, 2, 3)]
    np.savez(tmp_path / "t.npz", trajectories=runs, parameters=[1, 2, 3], dt=0.5)
    sweep = replace(cluster_sweep(runs, [1, 2, 3], 6, dt=0.5), names=("drag", "lift"))
    sweep.save(tmp_path / "s.nc")

    printed = command("sweep", "predict", "s.nc", "--at", 1.5, "--seed", 4, "-o", "p.nc").stdout
    assert printed.split() == sweep.expected_error(1.5).split()
    predicted = xr.load_dataarray(tmp_path / "p.nc")
    assert (predicted == sweep.trajectory(1.5, 600, 4)).all()
    assert (predicted.time[1], predicted.parameter, predicted.model) == (0.5, 1.5, "pooled")
    assert command("sweep", "predict", "s.nc", "--at", 2, "--samples", 90, "-o", "p.csv").returncode == 0
    assert (tmp_path / "p.csv").read_text().startswith("parameter,time,drag,lift\n2.0,0.0,")
    assert track_files(tmp_path / "p.csv", {"k": 3}).dt == track_files(tmp_path / "p.nc", {"k": 3}).dt == 0.5

    refused = command("sweep", "predict", "s.nc", "--at", 2, "-o", "s.nc", "--overwrite")
    assert "is an input too" in refused.stderr
    validated = command("sweep", "validate", "t.npz", "-k", 6)
    assert validated.stdout == f"{replace(sweep, names=()).validate()!r}\n"
    assert "Withheld values: 1 of 1" in validated.stderr
    assert "validated by itself" in command("sweep", "validate", "s.nc", "-k", 4).stderr


def test_the_start_time_is_in_the_files_own_clock(command, tmp_path):
    for name in "ab":
        rows = np.column_stack([100 + 0.5 * np.arange(600), ring(1)])
        np.savetxt(tmp_path / f"{name}.csv", rows, delimiter=",", header="time,x,y", comments="")
    line = "sweep track a.csv b.csv --values 7,5 -k 4 --start-time 150 -o s.csv"
    assert "100 of 600 samples at β = 5 (before t = 150)" in command(*line.split()).stdout


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("track c.csv -o out.nc", "c.csv: β = 2 has 1 centroids"),
        ("track c.csv -o c.csv --overwrite", "is an input too"),
        ("track c.csv -o out.xlsx", ".nc or .csv"),
        ("report c.csv -o out.html", "c.csv is not a netCDF file"),
        ("simulate lorentz -o out.nc", "no system called 'lorentz'"),
    ],
)
def test_bad_input_gives_one_message_and_no_output(command, tmp_path, line, message):
    (tmp_path / "c.csv").write_text("beta,x\n1,0\n1,5\n2,0\n")
    result = command("sweep", *line.split())
    assert (result.returncode, result.stdout, result.stderr.count("Error")) == (2, "", 1)
    assert message in result.stderr.splitlines()[-1]
    assert [path.name for path in tmp_path.iterdir()] == ["c.csv"]
