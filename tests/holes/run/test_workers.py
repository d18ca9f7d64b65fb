import json
import os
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

pytestmark = pytest.mark.compiled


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
def cluster(tmp_path, request):
    """The address of a real scheduler on loopback, and the processes: two workers, then the scheduler.

    A parameter names the role whose Python cannot import keeptrack.
    """
    (tmp_path / "lacking").mkdir()
    (tmp_path / "lacking" / "keeptrack.py").write_text("raise ModuleNotFoundError('no keeptrack')")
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
            environment = os.environ | {"DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES": "1"}
            if arguments[0] == getattr(request, "param", None):
                environment["PYTHONPATH"] = str(tmp_path / "lacking")
            options = {"stderr": subprocess.DEVNULL, "cwd": tmp_path, "env": environment}
            process = stack.enter_context(subprocess.Popen(line, **options))
            stack.callback(process.kill)
            return process

        scheduler = dask("scheduler", "--port", "0")
        workers = [dask("worker", "--nthreads", "1", "--no-nanny") for _ in range(2)]
        with distributed.Client(scheduler_file=contact, timeout=120) as client:
            client.wait_for_workers(2, timeout=120)
        yield json.loads(contact.read_text())["address"], [*workers, scheduler]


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


@pytest.mark.parametrize("cluster", ["scheduler", "worker"], indirect=True)
def test_a_cluster_that_lacks_keeptrack_is_told_what_it_needs(cluster, request):
    role = request.node.callspec.params["cluster"]
    with pytest.raises(kt.InputError, match=f"{role}.* cannot import.*the scheduler and of every worker"):
        kt.track_holes(MAPS, scheduler=cluster[0])


def test_an_absent_scheduler_is_named(tmp_path, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr("keeptrack.holes.run.workers.CONNECT_SECONDS", 0.2)
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unanswered.getsockname()[1]}"
        with pytest.raises(kt.InputError, match=f"no Dask scheduler answers at {address}"):
            kt.track_holes(MAPS, scheduler=address)


def test_a_task_that_kills_every_worker_is_named(cluster):
    address, _ = cluster
    tasks = ["0", "__import__('os')._exit(1)"]  # The first runs here.
    with pytest.raises(kt.InputError, match="killed every Dask worker"):
        list(Workers(scheduler=address).map(eval, tasks))


def test_a_lost_scheduler_is_named_and_the_run_carries_on_later(tmp_path, cluster):
    address, processes = cluster
    write_each(MAPS, tmp_path / "maps")
    script = f"""import os, sys, keeptrack.holes.run.workers, keeptrack as kt
keeptrack.holes.run.workers.CONNECT_SECONDS = 1
tracker = kt.HoleTracker("run.sqlite", scheduler="{address}")
try:
    tracker.add("maps", progress=lambda done, _: done == 9 and os.kill({processes[-1].pid}, 9))
except kt.InputError as error:
    sys.exit(str(error))"""
    result = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert (f"scheduler at {address} was lost" in result.stderr, "Traceback" in result.stderr) == (
        True,
        False,
    )
    assert_same_tables(
        kt.track_holes(tmp_path / "maps", output=tmp_path / "run.sqlite"), kt.track_holes(MAPS)
    )
