import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from astropy.io import fits

import keeptrack as kt
from tests.holes.scenes import caps, restless, stack, write_each

MAPS = stack([caps((10, 100, 12), (-30, 250, 9))] * 3).astype("i1")
TRACK = ("holes", "track", "maps.nc", "-o", "run.sqlite")


def test_track_export_explain(command, tmp_path):
    MAPS.to_netcdf(tmp_path / "maps.nc")
    (tmp_path / "my.toml").write_text("min_area_sr = 0.1\n")
    tracked = command(*TRACK, "--method", "published", "--config", "my.toml")
    assert tracked.stdout.startswith("1 track in 3 maps")
    assert "3 of 3" in tracked.stderr
    assert command("holes", "export", "run.sqlite", "-o", "t.csv", "--table", "tracks").returncode == 0
    assert pd.read_csv(tmp_path / "t.csv")["n_frames"].tolist() == [3]
    explained = command("holes", "explain", "run.sqlite", "--id", 1, "--time", "2020-01-02").stdout
    assert "1 1.000    1.000  chosen" in explained


def test_a_late_map_reports_the_ids_that_changed(command, tmp_path):
    paths = write_each(stack([caps((10, 100, 12)), caps((-40, 0, 9)), caps((40, 200, 9))]), tmp_path / "maps")
    kt.track_holes(paths[::2], output=tmp_path / "run.sqlite")
    assert "2 became 3" in command("holes", "track", "maps", "-o", "run.sqlite", "--insert-late").stdout


def test_several_magnetograms_follow_one_option(command, tmp_path):
    MAPS.to_netcdf(tmp_path / "maps.nc")
    fields = write_each((MAPS * 0 + 2.5).rename("br").assign_attrs(units="G"), tmp_path / "br")
    assert command(*TRACK, "--br", *fields).returncode == 0
    assert kt.open_catalogue(tmp_path / "run.sqlite").frames["magnetogram"].tolist() == list(map(str, fields))


def test_the_bulletin_takes_measured_wind_and_a_bad_file_of_it_stores_nothing(command, tmp_path):
    MAPS.to_netcdf(tmp_path / "maps.nc")
    (tmp_path / "wind.csv").write_text("nothing,of\nuse,here\n")
    assert command(*TRACK, "--wind", "wind.csv").returncode == 2
    assert not (tmp_path / "run.sqlite").exists()
    times = pd.date_range("2019-11-01", "2020-01-03", freq="h")
    pd.DataFrame({"time": times, "speed_km_s": 700}).to_csv(tmp_path / "wind.csv", index=False)
    assert command(*TRACK).returncode == 0
    without, with_wind = command(*TRACK), command(*TRACK, "--wind", "wind.csv")
    assert with_wind.stdout.startswith("2 tracks in 3 maps")
    assert with_wind.stdout != without.stdout


def test_values_given_twice_are_refused(command):
    assert "class:3,6" in command(*TRACK, "--values", "class:3", "--values", "class:6").stderr


BAD = {
    "no time": (MAPS.drop_vars("time"), "time"),
    "two maps for one time": (MAPS[[0, 1, 1]], "same time"),
    "no coordinates": (MAPS.drop_vars(["lat", "lon"]), "coordinate"),
    "several variables": (xr.Dataset({"a": MAPS, "b": MAPS}), "--variable"),
    "brightness": (MAPS + np.random.default_rng(0).uniform(50, 90, MAPS.shape), "brightness"),
    "minus one": (MAPS - 1, "--values"),
    "truncated": (MAPS, "truncated"),
}


@pytest.mark.parametrize("case", BAD)
def test_bad_input_gets_one_message_and_leaves_nothing(command, tmp_path, case):
    (maps, cause), path = BAD[case], tmp_path / "maps.nc"
    maps.to_netcdf(path)
    if case == "truncated":
        os.truncate(path, path.stat().st_size // 2)
    result = command(*TRACK)
    assert (result.returncode, result.stdout, list(tmp_path.iterdir())) == (2, "", [path])
    (message,) = result.stderr.splitlines()
    assert "maps.nc" in message
    assert cause in message


def test_help_loads_no_heavy_library():
    script = "import sys, keeptrack.cli; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert not {"numpy", "pydantic", "pandas", "numba", "rich"} & set(loaded.split())


@pytest.mark.compiled
def test_a_second_run_compiles_nothing(command, tmp_path):
    restless(0, 3).to_netcdf(tmp_path / "maps.nc")
    command(*TRACK)
    log = command(*TRACK, "--overwrite", env=os.environ | {"NUMBA_DEBUG_CACHE": "1"}).stdout
    assert "data loaded" in log
    assert "data saved" not in log


@pytest.mark.compiled
@pytest.mark.parametrize("has_user_cache", [True, False])
def test_kernels_work_in_an_install_that_cannot_be_written(tmp_path, has_user_cache):
    package = shutil.copytree(
        Path(kt.__file__).parent, tmp_path / "keeptrack", ignore=shutil.ignore_patterns("__pycache__")
    )
    # A file in the place of a folder stops even the superuser.
    for blocked in (
        package / "holes/methods/published/__pycache__",
        *[tmp_path / "home"] * (not has_user_cache),
    ):
        blocked.touch()
    environment = {"HOME": str(tmp_path / "home"), "PYTHONPATH": str(tmp_path)}
    line = [sys.executable, "-c", "import keeptrack; print(keeptrack.knn_vote([1], 'a', 1))"]
    assert (
        subprocess.run(line, env=environment, capture_output=True, text=True, check=True).stdout
        == "{'a': 1.0}\n"
    )
    assert any(tmp_path.rglob("*.nbi")) == has_user_cache


@pytest.mark.parametrize(
    ("arguments", "maps"),
    [
        (("chmap-2010.nc", "--variable", "mask", "--method", "published"), 48),
        (("consensus-2011/mask.nc", "--method", "published"), 27),
        (("consensus-2011/euv.nc", "--detect", "--scale", "log"), 27),
        (("wsa-2011",), 7),
    ],
)
def test_the_real_sequences_track_with_one_command(command, data, tmp_path, arguments, maps):
    assert command("holes", "track", data / arguments[0], *arguments[1:], "-o", "run.sqlite").returncode == 0
    assert kt.open_catalogue(tmp_path / "run.sqlite").tracks["n_frames"].max() == maps


def test_spoca_s_holes_keep_their_ids_without_its_numbers(data, tmp_path):
    originals = sorted(data.glob("formats/*.CHMap.fits"))
    for path in originals:
        with fits.open(path) as file:
            file[1].data[file[1].data > 0] = 1
            file.writeto(tmp_path / path.name)
    small = {"limb_margin_deg": 0, "min_area_sr": 0, "group_deg": 2}
    catalogue = kt.track_holes(tmp_path, **small)
    numbers, labels = (
        kt.read_maps(originals, settings={"limb_margin_deg": 0}).values,
        catalogue.labels().values,
    )
    pairs = set(zip(numbers[labels > 0], labels[labels > 0], strict=True))
    assert len(pairs) == len({number for number, _ in pairs}) == len({id for _, id in pairs}) == 6
