import json
import socket
import subprocess
import sys
import time
from contextlib import ExitStack

import pytest

import keeptrack as kt
from keeptrack.holes.run.workers import Workers
from tests.holes.scenes import assert_same_tables, restless, write_each

MAPS = restless(3, 40)


def test_only_a_few_tasks_are_in_flight():
    drawn = []
    tasks = (drawn.append(number) or number for number in range(50))
    for number, result in Workers().map(abs, tasks):
        assert result == number > len(drawn) - 5


def test_local_processes_give_the_serial_catalogue(tmp_path, command):
    write_each(MAPS, tmp_path / "maps")
    assert command("holes", "track", "maps", "-o", "run.sqlite", "--workers", 2).returncode == 0
    assert_same_tables(kt.open_catalogue(tmp_path / "run.sqlite"), kt.track_holes(MAPS))


@pytest.fixture
def cluster(tmp_path):
    """The address of a real scheduler on loopback, and its two worker processes."""
    distributed = pytest.importorskip("distributed")
    contact = tmp_path / "scheduler.json"
    with ExitStack() as stack:

        def dask(*arguments):
            line = [
                sys.executable,
                "-m",
                "dask",
                *arguments,
                "--host",
                "127.0.0.1",
                "--scheduler-file",
                contact,
            ]
            line += ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
            process = stack.enter_context(subprocess.Popen(line, stderr=subprocess.DEVNULL, cwd=tmp_path))
            stack.callback(process.kill)
            return process

        dask("scheduler", "--port", "0")
        workers = [dask("worker", "--nthreads", "1", "--no-nanny") for _ in range(2)]
        with distributed.Client(scheduler_file=contact, timeout=120) as client:
            client.wait_for_workers(2, timeout=120)
        yield json.loads(contact.read_text())["address"], workers


def test_a_dask_cluster_that_loses_a_worker_gives_the_serial_catalogue(tmp_path, cluster):
    (address, workers), serial = cluster, kt.track_holes(MAPS)

    def kill_one_midway(done, total):
        if done == total // 2:
            workers[0].kill()
            time.sleep(0.1)

    with kt.HoleTracker(tmp_path / "run.sqlite", scheduler=address) as tracker:
        tracker.add(write_each(MAPS, tmp_path / "maps"), progress=kill_one_midway)
    assert workers[0].poll() is not None
    assert_same_tables(tracker.catalogue, serial)


def test_an_absent_scheduler_is_named(tmp_path, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr("keeptrack.holes.run.workers.CONNECT_SECONDS", 0.2)
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unanswered.getsockname()[1]}"
        with pytest.raises(kt.InputError, match=f"no Dask scheduler answers at {address}"):
            kt.track_holes(MAPS, scheduler=address)
