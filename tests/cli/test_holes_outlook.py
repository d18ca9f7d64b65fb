import pandas as pd
import pytest

import keeptrack as kt
from tests.holes.scenes import caps, stack

OLD, YOUNG = (0, 100, 12), (30, 250, 8)
MAPS = stack([caps(OLD)] * 4 + [caps(OLD, YOUNG)])
OUTLOOK = ("holes", "outlook", "run.sqlite")


@pytest.fixture
def catalogue(tmp_path):
    times = pd.date_range("2019-11-01", "2020-02-01", freq="h", name="time")
    pd.Series(400, times, name="speed").to_csv(tmp_path / "wind.csv")
    return kt.track_holes(MAPS, output=tmp_path / "run.sqlite")


def test_the_command_prints_what_was_known_then(catalogue, command):
    printed = command(*OUTLOOK, "--at", "2020-01-03", "--days", "60", "--wind", "wind.csv").stdout
    assert "60 days from 2020-01-04 00:00" in printed
    assert "measured up to 2020-01-03 23:00" in printed
    crossings = catalogue.outlook(at="2020-01-03", days=60)["crossing"]
    assert len(crossings) > 1
    assert all(f"{crossing:%Y-%m-%d %H:%M}" in printed for crossing in crossings)


def test_the_table_is_the_outlook_beside_its_streams(catalogue, command, tmp_path):
    assert "maps alone" in command(*OUTLOOK, "-o", "outlook.csv").stderr
    written, expected = pd.read_csv(tmp_path / "outlook.csv", parse_dates=[1, 2, 3, 4]), catalogue.outlook()
    pd.testing.assert_frame_equal(written.iloc[:, : expected.shape[1]], expected, check_dtype=False)
    assert written.set_index("id").loc[1, "peak_km_s"] > 500


def test_the_hourly_table_is_the_forecast(catalogue, command, tmp_path):
    assert command(*OUTLOOK, "--wind", "wind.csv", "--table", "wind", "-o", "hours.csv").returncode == 0
    written = pd.read_csv(tmp_path / "hours.csv", parse_dates=["time"])
    expected = catalogue.wind_forecast(measured=tmp_path / "wind.csv")
    pd.testing.assert_frame_equal(written, expected, check_dtype=False)


@pytest.mark.usefixtures("catalogue")
@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--wind", "absent.csv"], "no such file"),
        (["--wind", "wind.csv", "-o", "wind.csv", "--overwrite"], "input"),
        (["--table", "wind"], "--output"),
        (["--table", "tracks", "-o", "t.csv"], "Choose from outlook, streams, wind"),
    ],
)
def test_mistakes_get_a_message(command, arguments, words):
    result = command(*OUTLOOK, *arguments)
    assert result.returncode != 0
    assert words in result.stderr
    assert "Traceback" not in result.stderr
