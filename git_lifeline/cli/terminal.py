"""Notices, progress and errors, on standard error. It does not load click."""

import io
import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator

from git_lifeline.errors import LifelineError
from git_lifeline.model.text import visible
from git_lifeline.report import Reporter, T

_QUIET_SECONDS = 1.0


def tell(label: str, message: str, hint: str | None = None) -> None:
    from git_lifeline.credentials import redact

    for name, text in [(label, message), ("hint", hint)] if hint else [(label, message)]:
        # Further lines are set in, so that quoted text cannot pass for a message of ours.
        print(f"{name}: " + visible(redact(text)).replace("\n", "\n  "), file=sys.stderr, flush=True)


class Terminal(Reporter):
    """Shows each notice once, and progress once work has lasted long enough to wonder."""

    def __init__(self) -> None:
        self._told: set[str] = set()

    def notice(self, message: str, *, hint: str | None = None) -> None:
        if message not in self._told:
            self._told.add(message)
            tell("warning", message, hint)

    def track(self, items: Iterable[T], label: str, total: int) -> Iterator[T]:
        rest = iter(items)
        patience = time.monotonic() + _QUIET_SECONDS
        for done, item in enumerate(rest, 1):
            yield item
            if time.monotonic() > patience:
                import click

                steps = max(1, total // 200)
                with click.progressbar(
                    length=total, label=label, file=sys.stderr, update_min_steps=steps
                ) as bar:
                    bar.update(done)
                    for later in rest:
                        yield later
                        bar.update(1)


def exit_status(command: Callable[[], int]) -> int:
    """Run a command to its end, turning its failure into a message."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    status = _attempt(command)
    try:
        for stream in filter(None, (sys.stdout, sys.stderr)):
            stream.flush()
    except (OSError, ValueError):  # The reader has gone.
        return status or 1
    return status


def _attempt(command: Callable[[], int]) -> int:
    try:
        return command()
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        pass
    except LifelineError as error:
        tell("error", str(error), error.hint)
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        tell(
            "error",
            f"{where}{error.strerror or error}",
            "nothing acknowledged is lost; mend that and try again",
        )
    except Exception as error:
        if os.environ.get("LIFELINE_DEBUG"):
            raise
        tell(
            "error", f"unexpected {type(error).__name__}: {error}", "LIFELINE_DEBUG=1 shows where it happened"
        )
    return 1
