"""Where batches of maps are read and measured: a thread, local processes or a Dask cluster."""

import logging
import multiprocessing
import os
import pkgutil
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import CancelledError, Future, ProcessPoolExecutor, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from itertools import islice
from multiprocessing.connection import wait
from typing import TYPE_CHECKING, Any, TypeVar

from keeptrack._util.errors import InputError
from keeptrack._util.version import __version__

if TYPE_CHECKING:
    from distributed import Client

CONNECT_SECONDS = 10

Task = TypeVar("Task")
Result = TypeVar("Result")
Submit = Callable[..., Any]
"""Takes a job and a task, and gives a future: Python's or Dask's."""


@dataclass(frozen=True)
class Workers:
    count: int = 1
    scheduler: str | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.count, int) or not 1 <= self.count <= 1024:
            raise InputError(f"workers must be a whole number from 1 to 1024, not {self.count!r}.")
        if self.count > 1 and self.scheduler:
            raise InputError("give either workers or a scheduler: a cluster has its own workers.")

    def map(
        self, job: Callable[[Task], Result], tasks: Iterable[Task]
    ) -> Generator[tuple[Task, Result], None, None]:
        """Each task with its result, in order. Only a few are in flight, so memory stays bounded."""
        tasks = iter(tasks)
        with self._executor() as (submit, slots):
            # The first runs here, so that kernels are compiled once, and not by every worker.
            for task in islice(tasks, 1):
                yield task, job(task)
            flying: deque[tuple[Task, Future[Result]]] = deque()
            try:
                for task in tasks:
                    flying.append((task, submit(job, task)))
                    while len(flying) > 2 * slots():
                        task, future = flying.popleft()
                        yield task, future.result()
                for task, future in flying:
                    yield task, future.result()
            except BrokenProcessPool:
                raise InputError(
                    "a worker process died, perhaps for want of memory. What was stored is safe: "
                    "run the same command again with fewer workers."
                ) from None
            finally:
                for _, future in flying:
                    future.cancel()

    @contextmanager
    def _executor(self) -> Iterator[tuple[Submit, Callable[[], int]]]:
        """How to submit a task, and how many can run at present."""
        if self.scheduler:
            with _cluster(self.scheduler) as cluster:
                yield cluster
        elif self.count == 1:
            with ThreadPoolExecutor(1) as thread:
                yield thread.submit, lambda: 1
        else:
            # Forked workers inherit what is loaded; new interpreters would each spend seconds on imports.
            context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
            with ProcessPoolExecutor(self.count, context, initializer=_follow_parent) as pool:
                yield pool.submit, lambda: self.count


def _follow_parent() -> None:
    """End this worker when the run ends, even if that is killed. Ctrl-C is for the run to answer."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)

    def watch() -> None:
        wait([parent.sentinel for parent in [multiprocessing.parent_process()] if parent])
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def _cluster(address: str) -> Iterator[tuple[Submit, Callable[[], int]]]:
    try:
        import dask
        from distributed import Client
        from distributed.utils import silence_logging_cmgr
    except ImportError:
        raise InputError("a scheduler needs Dask. Install keeptrack with its extra, [dask].") from None
    patience = dask.config.set({"distributed.comm.timeouts.connect": CONNECT_SECONDS})
    with patience, silence_logging_cmgr(logging.CRITICAL):  # It logs a traceback for each lost connection.
        try:
            client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(
                f"no Dask scheduler answers at {address} ({error}). Check the address."
            ) from None
        with _explaining_losses(client, address):
            _check_installed(client, address)
            # Asked anew each time, because a batch system's workers come and go.
            yield partial(client.submit, pure=False), lambda: max(sum(client.nthreads().values()), 1)


def _check_installed(client: "Client", address: str) -> None:
    """Dask's scheduler unpickles each task too, so it needs all that the workers do."""
    need = f"Install keeptrack {__version__} in the Python of the scheduler and of every worker."
    for who, run in (("scheduler", client.run_on_scheduler), ("workers", client.run)):
        try:
            run(pkgutil.resolve_name, "keeptrack.holes.run.adding.intake:__name__")
            found = run(pkgutil.resolve_name, "keeptrack._util.version:__version__")
        except (ImportError, AttributeError) as error:
            raise InputError(
                f"the Dask {who} at {address} cannot import keeptrack ({error}). {need}"
            ) from None
        for version in found.values() if isinstance(found, dict) else [found]:
            if version != __version__:
                raise InputError(f"the Dask {who} at {address} would run keeptrack {version}. {need}")


@contextmanager
def _explaining_losses(client: "Client", address: str) -> Iterator[None]:
    from distributed import KilledWorker

    try:
        yield
    except KilledWorker:
        raise InputError(
            "one batch of maps killed every Dask worker that took it, perhaps for want of memory. "
            "What was stored is safe: give the workers more, and run the same command again."
        ) from None
    except Exception as error:  # Dask reports a lost scheduler in many ways, some as a plain Exception.
        if client.status == "running" and not isinstance(error, CancelledError | OSError):
            raise
        raise InputError(
            f"the Dask scheduler at {address} was lost. What was stored is safe: run the same command again."
        ) from None
    finally:
        with suppress(OSError):
            client.close()
