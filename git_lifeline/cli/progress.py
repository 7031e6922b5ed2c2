"""One line on the terminal that says what a slow command is doing, and is erased when that is done."""

import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from git_lifeline.model.text import one_line

_QUIET_SECONDS, _TICK_SECONDS = 1.0, 0.2
_ERASE = "\x1b[K"
# Drawn without wrapping, and with the cursor put back, so that it never covers a question that git asks.
_DRAW = "\x1b7\x1b[?7l" + _ERASE + "{}\x1b[?7h\x1b8"


class Step:
    def __init__(self, label: str, total: int) -> None:
        self.label, self.total, self.done = label, total, 0

    def __str__(self) -> str:
        return f"{self.label} {min(99, 100 * self.done // self.total)}%" if self.total > 1 else self.label


class StatusLine:
    """A thread draws it, so it keeps moving while the command waits for git, SQLite or a lock."""

    def __init__(self) -> None:
        self._steps: list[Step] = []
        self._lock = threading.RLock()
        self._is_running = self._is_drawn = False
        self._began = self._ended = self._printed = 0.0

    @staticmethod
    def is_wanted() -> bool:
        return bool(sys.stderr) and sys.stderr.isatty() and os.environ.get("TERM") != "dumb"

    @contextmanager
    def showing(self, step: Step) -> Iterator[None]:
        with self._lock:
            # Steps that follow one another closely are one wait.
            if not self._steps and time.monotonic() > self._ended + _QUIET_SECONDS / 2:
                self._began = time.monotonic()
            depth = len(self._steps)
            self._steps.append(step)
            if not self._is_running:
                self._is_running = True
                threading.Thread(target=self._run, daemon=True).start()
        try:
            yield
        finally:
            with self._lock:
                if step in self._steps:
                    del self._steps[depth:]  # With any loop inside it that an error cut short.
                    self._ended = time.monotonic()
                if not self._steps:
                    self._erase()

    @contextmanager
    def out_of_the_way(self) -> Iterator[None]:
        """For printing a message."""
        with self._lock:
            self._erase()
            self._printed = time.monotonic()
            yield

    def _erase(self) -> None:
        if self._is_drawn:
            self._write(_ERASE)
        self._is_drawn = False

    def _run(self) -> None:
        while True:
            time.sleep(_TICK_SECONDS)
            with self._lock:
                now = time.monotonic()
                if self._steps and now > max(self._began, self._printed) + _QUIET_SECONDS and _is_free():
                    counted = [step for step in self._steps if step.total > 1]
                    shown = dict.fromkeys([*counted[:1], self._steps[-1]])
                    text = one_line(": ".join(map(str, shown)))
                    self._write(_DRAW.format(f"{text} ({now - self._began:.0f} s)"))
                    self._is_drawn = True

    @staticmethod
    def _write(text: str) -> None:
        with suppress(OSError):  # The terminal has gone.
            print(text, end="", file=sys.stderr, flush=True)


def _is_free() -> bool:
    """Whether the terminal is ours. A password prompt and a pager both turn its echo off."""
    if sys.platform == "win32":
        return True
    import termios

    try:
        return bool(termios.tcgetattr(sys.stderr)[3] & termios.ECHO)
    except termios.error:
        return False


status_line = StatusLine()
