"""Mistakes and accidents end with a message, and cost no file that the user had."""

import os
import signal
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing

import pytest

import keeptrack as kt
from tests.holes.scenes import assert_same_tables, magnetograms, restless, write_each

MAPS = restless(1, 8)


@pytest.mark.parametrize("accident", ["bad file", "interruption"])
def test_the_old_catalogue_stays_until_the_new_one_is_complete(path, tmp_path, accident):
    def interrupt(done, total):
        if accident == "interruption" and done > 2:
            raise KeyboardInterrupt

    kt.track_holes(MAPS[:2], "published", output=path)
    before, files = path.read_bytes(), write_each(MAPS, tmp_path / "maps")
    files[5].write_bytes(b"half a download")
    with pytest.raises((kt.InputError, KeyboardInterrupt)), kt.HoleTracker(path, overwrite=True) as tracker:
        tracker.add(files, progress=interrupt)
    assert (path.read_bytes(), set(tmp_path.iterdir())) == (before, {files[0].parent, path})
    assert_same_tables(kt.track_holes(files[:5], output=path, overwrite=True), kt.track_holes(MAPS[:5]))


def test_a_killed_overwrite_leaves_the_old_catalogue_and_its_scratch_is_cleared(path, tmp_path):
    kt.track_holes(MAPS[:2], output=path)
    before, _ = path.read_bytes(), write_each(MAPS, tmp_path / "maps")
    script = """import os, keeptrack as kt
kt.HoleTracker("run.sqlite", overwrite=True).add("maps", progress=lambda done, _: done > 2 and os._exit(9))"""
    assert subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=False).returncode == 9
    assert (path.read_bytes(), len(list(tmp_path.glob(".*")))) == (before, 1)
    kt.open_catalogue(path).export(tmp_path / "regions.csv")
    assert not list(tmp_path.glob(".*"))


@pytest.mark.parametrize("role", ["map", "link", "in a folder", "magnetogram", "list", "settings"])
def test_an_output_that_is_an_input_is_refused(tmp_path, role):
    files, fields = write_each(MAPS[:2], tmp_path / "maps"), write_each(magnetograms(MAPS), tmp_path / "br")
    (listing := tmp_path / "list.csv").write_text(f"file,time\n{files[0]},\n")
    (config := tmp_path / "my.toml").write_text("min_area_sr = 0.01")
    (link := tmp_path / "link").hardlink_to(files[0])
    maps, output = {
        "map": (files, files[1]),
        "link": (files, link),
        "in a folder": (tmp_path / "maps", files[0]),
        "magnetogram": (files, fields[3]),
        "list": (listing, listing),
        "settings": (files, config),
    }[role]
    before = output.read_bytes()
    with pytest.raises(kt.InputError, match="is an input too"):
        kt.track_holes(maps, br=tmp_path / "br", output=output, settings=config, overwrite=True)
    assert output.read_bytes() == before


def test_a_catalogue_is_not_retracked_onto_itself(path):
    kt.track_holes(MAPS, output=path)
    with pytest.raises(kt.InputError, match="is an input too"):
        kt.retrack(path, path, overwrite=True)


@pytest.mark.parametrize("name", ["run", "run.sqlite3", "run.nc"])
def test_a_catalogue_among_its_inputs_keeps_its_lock(tmp_path, command, name):
    folder = write_each(MAPS[:3], tmp_path / "maps")[0].parent
    with kt.HoleTracker(folder / name) as tracker:
        tracker.add(folder)
        assert tracker.add(folder).already_stored == tracker.add(list(folder.iterdir())).already_stored == 3
        assert len(kt.read_maps(folder)) == 3
        assert "another run is writing" in command("holes", "remove", folder / name, "2020-01-01").stderr


@pytest.mark.parametrize("lost_bytes", [1, 100, 16_384, 20_000])
def test_a_catalogue_that_lacks_its_last_bytes_is_called_damaged(path, lost_bytes):
    kt.track_holes(MAPS[:4], output=path)
    os.truncate(path, path.stat().st_size - lost_bytes)
    for use in (kt.open_catalogue, kt.HoleTracker, kt.retrack):
        with pytest.raises(kt.InputError, match="damaged or cut short"):
            use(path)


@pytest.fixture
def open_reader(path):
    kt.track_holes(MAPS[:4], output=path)
    with closing(sqlite3.connect(path, isolation_level=None)) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM frames").fetchone()
        yield reader


def test_a_writer_gives_up_on_an_open_reader(path, open_reader, monkeypatch):
    monkeypatch.setattr("keeptrack.holes.catalogue.store.writer.COMMIT_PATIENCE_SECONDS", 0.05)
    with kt.HoleTracker(path) as tracker:
        with pytest.raises(kt.InputError, match="held open by a program that is reading it"):
            tracker.add(MAPS)
        open_reader.rollback()
        assert tracker.add(MAPS).added == 4
    assert_same_tables(tracker.catalogue, kt.track_holes(MAPS))


def test_a_waiting_writer_says_so_and_hears_ctrl_c(path, tmp_path, open_reader):
    write_each(MAPS, tmp_path / "maps")
    line = [sys.executable, "-m", "keeptrack", "holes", "track", tmp_path / "maps", "-o", path]
    with subprocess.Popen(line, stderr=subprocess.PIPE, text=True, preexec_fn=hear_ctrl_c) as run:
        assert any("Waiting for another program" in said for said in run.stderr)
        run.send_signal(signal.SIGINT)
        assert (run.stderr.read().strip()[:12], run.wait()) == ("Interrupted.", 130)


def hear_ctrl_c():
    """A job in the background inherits deafness to it."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


@pytest.mark.compiled
def test_ctrl_c_at_any_moment_of_a_kernel_call_is_an_ordinary_exception():
    script = """
import signal, numpy as np
from keeptrack._util.interrupts import interrupt_when_safe
from keeptrack.holes.regions.codec import encode

runs, starts, caught = np.zeros((1, 3), np.int16), np.array([0, 1]), 0
encode(runs, starts)
signal.signal(signal.SIGALRM, interrupt_when_safe)
for attempt in range(200):
    try:
        signal.setitimer(signal.ITIMER_REAL, 1e-4 + attempt * 1e-6)
        while True:
            encode(runs, starts)
    except KeyboardInterrupt:
        caught += 1
print(caught)
"""
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=False)
    assert (result.returncode, result.stdout) == (0, "200\n")


@pytest.mark.parametrize("key", ["version", "method", "settings", "layout", "hindsight", "revision"])
@pytest.mark.parametrize(
    "damage", ["DELETE FROM meta", "UPDATE meta SET value = substr(value, 1, length(value) / 2)"]
)
def test_a_cut_or_missing_row_of_meta_is_called_damage(path, key, damage):
    kt.track_holes(MAPS[:1], output=path)
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute(f"{damage} WHERE key = ?", (key,))
    for use in (kt.open_catalogue, kt.HoleTracker, kt.retrack):
        with pytest.raises(kt.InputError, match="damaged or cut short"):
            use(path)


@pytest.mark.parametrize("damage", ["DROP TABLE meta", "UPDATE meta SET value = CAST(x'22c3' AS TEXT)"])
def test_meta_that_cannot_be_read_at_all_is_called_damage(path, damage):
    kt.track_holes(MAPS[:1], output=path)
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute(damage)
    with pytest.raises(kt.InputError, match="damaged or cut short"):
        kt.open_catalogue(path)


@pytest.mark.parametrize("overwrite", [False, True])
@pytest.mark.parametrize("rival_starts", ["before the first map", "before the file appears"])
def test_of_two_first_runs_one_succeeds_and_the_other_says_why_not(path, rival_starts, overwrite):
    def leave_in_mid_write(tracker):
        tracker.add(MAPS[:4])
        tracker._output.database.rows("INSERT INTO skipped VALUES ('a file', 'a reason')")

    with kt.HoleTracker(path, overwrite=overwrite) as slow, kt.HoleTracker(path) as quick:
        if rival_starts == "before the first map":
            quick.add(MAPS[:4])
        with pytest.raises(kt.InputError, match="another run has just made it"):
            slow.add(MAPS, progress=lambda *_: leave_in_mid_write(quick))
        quick.add(MAPS)
    assert_same_tables(kt.open_catalogue(path), kt.track_holes(MAPS))
    assert list(path.parent.iterdir()) == [path]


def test_a_reader_of_a_replaced_catalogue_leaves_the_new_one_s_journal_alone(path):
    old = kt.track_holes(MAPS[:2], output=path)
    kt.track_holes(MAPS[:4], output=path, overwrite=True)
    script = """import sqlite3, sys
writer = sqlite3.connect(sys.argv[1], isolation_level=None)
writer.executescript("PRAGMA cache_size = 1; BEGIN; CREATE TABLE notes AS SELECT zeroblob(1000000)")
print(flush=True), input()
writer.execute("COMMIT")"""
    line, pipes = [sys.executable, "-c", script, path], {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(line, **pipes) as writer:
        writer.stdout.readline()  # Its journal now looks like a killed run's to a reader of the old file.
        threading.Timer(0.3, writer.communicate, [b"\n"]).start()
        assert old.regions.equals(kt.track_holes(MAPS[:2]).regions)
        assert writer.wait() == 0
    assert len(kt.open_catalogue(path)) == 4
