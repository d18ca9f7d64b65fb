import subprocess
import sys

import pandas as pd
import pytest

import keeptrack as kt
from keeptrack.cli.holes_news import news
from tests.holes.scenes import caps, stack

OLD, YOUNG = (0, 100, 12), (30, 250, 8)
MAPS = stack([caps(OLD)] * 4 + [caps(OLD, YOUNG)])


@pytest.fixture
def catalogue(tmp_path):
    return kt.track_holes(MAPS, output=tmp_path / "run.sqlite")


def test_the_command_prints_and_writes_the_outlook(catalogue, command, tmp_path):
    expected = catalogue.outlook(at="2020-01-03")
    printed = command("holes", "outlook", "run.sqlite", "--at", "2020-01-03").stdout
    assert "28 days from 2020-01-03" in printed
    assert f"{expected['crossing'].item():%Y-%m-%d %H:%M}" in printed
    assert command("holes", "outlook", "run.sqlite", "-o", "outlook.csv").returncode == 0
    written = pd.read_csv(tmp_path / "outlook.csv", parse_dates=[1, 2, 3, 4])
    pd.testing.assert_frame_equal(written, catalogue.outlook(), check_dtype=False)


def test_the_daily_run_prints_what_is_new(command, tmp_path):
    kt.track_holes(MAPS[:4], output=tmp_path / "run.sqlite")
    MAPS[4:].to_netcdf(tmp_path / "today.nc", engine="h5netcdf")
    printed = command("holes", "track", "today.nc", "-o", "run.sqlite").stdout
    assert printed.startswith("2 tracks in 5 maps")
    for words in ("2 holes in the map of 2020-01-05", "2 was born", "Coming crossings"):
        assert words in printed


def test_old_events_are_no_news(catalogue):
    assert "No new events" in news(catalogue.stretch, 0)


def test_the_news_imports_nothing_heavy():
    script = "import sys, keeptrack.cli.holes_news; print({'pandas', 'astropy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"
