import pytest
import xarray as xr
from PIL import Image

import keeptrack as kt
from keeptrack.cli import spread_file_lists
from tests.holes.scenes import write_each
from tests.report.hole_scenes import brightness, drifting

REPORT = ("holes", "report", "run.sqlite", "-o")


@pytest.fixture(autouse=True)
def _catalogue(tmp_path):
    kt.track_holes(drifting(), output=tmp_path / "run.sqlite")


def test_several_files_follow_one_option():
    spread = spread_file_lists(["a", "--br", "b", "c", "--euv", "d", "e", "-o", "f", "g"])
    assert " ".join(spread) == "a --br b --br c --euv d --euv e -o f g"


def test_a_page_of_a_time_range_over_euv_files(command, tmp_path):
    images = write_each(brightness(drifting()), tmp_path / "euv")
    result = command(*REPORT, "page.html", "--euv", *images, "--start", "2020-01-02", "--end", "2020-01-04")
    assert (result.returncode, result.stdout) == (0, "")
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    assert "2020-01-02 00:00 to 2020-01-04 00:00" in page
    assert page.count('"jpeg":"/9j/') == 3
    assert tmp_path.name not in page


def test_a_gif_replaces_a_file_only_on_request(command, tmp_path):
    (tmp_path / "film.GIF").write_text("mine")
    assert command(*REPORT, "film.GIF").returncode == 2
    assert (tmp_path / "film.GIF").read_text() == "mine"
    xr.Dataset({"a": brightness(drifting()), "b": brightness(drifting())}).to_netcdf(tmp_path / "euv.nc")
    assert command(*REPORT, "film.GIF", "--overwrite", "--euv", "euv.nc", "--variable", "b").returncode == 0
    with Image.open(tmp_path / "film.GIF") as film:
        assert film.n_frames == 6


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["page.pdf"], ".html or .gif"),
        (["page.html", "--start", "2031-01-01"], "no map in that time range"),
        (["page.html", "--euv", "absent.nc"], "absent.nc"),
        (["page.html", "--variable", "a"], "--euv"),
    ],
)
def test_bad_input_gets_one_message_and_no_file(command, tmp_path, arguments, message):
    result = command(*REPORT, *arguments)
    assert result.returncode == 2
    assert message in result.stderr
    assert result.stderr.count("\n") == 1
    assert [path.name for path in tmp_path.iterdir()] == ["run.sqlite"]


def test_an_output_that_is_an_input_is_refused_even_with_overwrite(command, tmp_path):
    (image,) = write_each(brightness(drifting()[:1]), tmp_path / "euv")
    for name, target in (("catalogue.html", tmp_path / "run.sqlite"), ("image.gif", image)):
        (tmp_path / name).symlink_to(target)
        result = command(*REPORT, name, "--overwrite", "--euv", "euv")
        assert (result.returncode, "is an input too" in result.stderr) == (2, True)
        assert (tmp_path / name).is_symlink()


def test_measured_wind_goes_into_a_page_but_not_a_film(command, tmp_path):
    (tmp_path / "wind.csv").write_text("time,speed\n2020-01-01 00:00,400\n2020-01-02 06:00,500\n")
    assert command(*REPORT, "page.html", "--wind", "wind.csv").returncode == 0
    assert "measured up to 2020-01-02 06:00" in (tmp_path / "page.html").read_text(encoding="utf-8")
    assert "Leave out --wind" in command(*REPORT, "film.gif", "--wind", "wind.csv").stderr
