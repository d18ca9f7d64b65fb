"""Ctrl-C, made safe for compiled code."""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType
from typing import NoReturn

_CALLED_BY_COMPILED_CODE = ("numba", "llvmlite", "namedtuple_")
"""How the names of those modules begin."""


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
    """A handler for signals. Within a call of a kernel, it has the caller raise at its next line."""
    caller = _caller_of_compiled_code(frame)
    if caller is None:
        raise KeyboardInterrupt
    caller.f_trace = _interrupt
    sys.settrace(lambda *_: None)  # A frame's own tracer is heard only while there is a global one.


def _interrupt(*_: object) -> NoReturn:
    raise KeyboardInterrupt


def _caller_of_compiled_code(frame: FrameType | None) -> FrameType | None:
    caller = None
    while frame:
        module = frame.f_globals.get("__name__", "")
        if module == "numba.core.compiler":  # Compiling is plain Python, and too slow to wait for.
            break
        if module.startswith(_CALLED_BY_COMPILED_CODE):
            caller = frame.f_back
        frame = frame.f_back
    return caller
