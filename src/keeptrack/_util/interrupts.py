"""Ctrl-C, made safe for compiled code."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

_RETRY_SECONDS = 0.005


@contextmanager
def interruptible() -> Iterator[None]:
    """Hold KeyboardInterrupt back while Numba is passing arrays between a kernel and Python.

    Numba calls Python code for that and does not check for an exception, so one would crash the interpreter.
    """
    is_main = threading.current_thread() is threading.main_thread()
    if not is_main or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield
        return
    signal.signal(signal.SIGINT, interrupt_when_safe)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)


def interrupt_when_safe(number: int, frame: FrameType | None) -> None:
    """A handler for signals."""
    if not _is_called_by_compiled_code(frame):
        raise KeyboardInterrupt
    threading.Timer(_RETRY_SECONDS, signal.raise_signal, [number]).start()


def _is_called_by_compiled_code(frame: FrameType | None) -> bool:
    within_numba = False
    while frame:
        module = frame.f_globals.get("__name__", "")
        if module.startswith("llvmlite"):  # Its callbacks swallow exceptions.
            return True
        if module == "numba.core.compiler":  # Compiling is plain Python, and too slow to wait for.
            return False
        within_numba |= module.startswith(("numba", "namedtuple_"))
        frame = frame.f_back
    return within_numba
