"""Running long calls so that they show their progress and stop at Ctrl-C."""

import atexit
import sys
import threading
import time
import warnings
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import Self, TypeVar

from . import _native

T = TypeVar("T")

QUIET_SECONDS = 1.0
POLL_SECONDS = 0.1

_is_shown: bool | None = None

atexit.register(_native.settle)


def adapter() -> str:
    """Opens the device if need be, and describes it."""
    description = _native.adapter()
    pass_on_warnings()
    return description


def trim() -> int:
    """Frees the buffers that earlier calls left for reuse, and returns their bytes. Your objects keep their data."""
    return _native.trim()


def show_progress(shown: bool | None) -> None:
    """Whether calls that last over a second show a line on stderr. With None, they do in a terminal or notebook."""
    global _is_shown
    _is_shown = shown


def pass_on_warnings() -> None:
    for message in _native.take_warnings():
        warnings.warn(message, RuntimeWarning, stacklevel=3)


class ProgressLine:
    """One line that is rewritten while the work lasts, and then wiped."""

    def __init__(self, job: str) -> None:
        self._job = job
        self._due = time.monotonic() + QUIET_SECONDS
        self._width = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._width:
            print(f"\r{'':{self._width}}\r", end="", file=sys.stderr, flush=True)

    def show(self, status: str) -> None:
        if time.monotonic() < self._due or sys.stderr is None:
            return
        self._due = time.monotonic() + POLL_SECONDS
        if (sys.stderr.isatty() or "ipykernel" in sys.modules) if _is_shown is None else _is_shown:
            text = f"lanework: {self._job}: {status}" if status else f"lanework: {self._job}"
            self._width = max(self._width, len(text))
            print(f"\r{text:{self._width}}", end="", file=sys.stderr, flush=True)


def interruptibly(work: Callable[[_native.Watch], T], on_wait: Callable[[str], None] = lambda _: None) -> T:
    """Gives `work` to another thread, since only the main one gets signals, and only while it runs Python.

    An interrupt is raised at once. The work then stops by itself, when it next reports its progress.
    """
    watch, main = _native.Watch(), threading.main_thread()
    outcome: Future[T] = Future()

    def run() -> None:
        try:
            outcome.set_result(work(watch))
        except BaseException as error:
            outcome.set_exception(error)

    try:
        if threading.current_thread() is not main or not main.is_alive():
            return work(watch)
        threading.Thread(target=run, name="lanework", daemon=True).start()
        while wait([outcome], POLL_SECONDS).not_done:
            on_wait(watch.status())
        return outcome.result()
    except BaseException:
        watch.cancel()
        raise
    finally:
        pass_on_warnings()


def watched(job: str, work: Callable[[_native.Watch], T]) -> T:
    with ProgressLine(job) as line:
        return interruptibly(work, line.show)
