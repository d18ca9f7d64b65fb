import pytest
import xarray as xr

import keeptrack as kt
from keeptrack.holes.score import identity_score


def test_the_demo_fills_an_empty_folder_and_ends_with_both_reports(command, tmp_path):
    (folder := tmp_path / "keeptrack-demo").mkdir()
    result = command("demo")
    assert result.returncode == 0
    assert "compiles" in result.stderr
    holes_page, sweep_page = (tmp_path / line for line in result.stdout.splitlines()[-2:])
    assert "Coronal holes through time" in holes_page.read_text(encoding="utf-8")
    assert "parameter sweep" in sweep_page.read_text(encoding="utf-8")

    catalogue, maps = kt.open_catalogue(folder / "holes.sqlite"), xr.load_dataset(folder / "maps.nc")
    assert {"split", "merge", "hidden", "return"} <= set(catalogue.events["kind"])
    score = identity_score(maps["truth"], catalogue.labels())
    assert f"Identity score: {score:.3f}" in result.stdout
    assert score > 0.9


@pytest.mark.parametrize(("mine", "message"), [("out/sweep.html", "--overwrite"), ("out", "is a file")])
def test_the_demo_writes_nothing_if_anything_is_in_its_way(command, tmp_path, mine, message):
    (tmp_path / mine).parent.mkdir(exist_ok=True)
    (tmp_path / mine).write_text("mine")
    result = command("demo", "-o", "out")
    assert result.returncode == 2
    assert message in result.stderr
    assert [path.read_text() for path in tmp_path.rglob("*") if path.is_file()] == ["mine"]
