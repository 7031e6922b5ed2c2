"""What somebody asks to record, and how it is tidied before it is hashed."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from git_lifeline.errors import InvalidInput
from git_lifeline.model.patterns import Pattern, Trial
from git_lifeline.model.sources import Source


class Draft(NamedTuple):
    """An entry to be, as typed: ids may be prefixes, and parents are chosen if there are none."""

    kind: str
    summary: str
    body: str = ""
    thread: str | None = None
    parents: Sequence[str] = ()
    replaces: str | None = None
    paths: Sequence[str] = ()
    """Relative to the top of the work tree."""
    dedup_key: str | None = None
    everywhere: bool = False
    """It does not wait for its branch to be merged."""
    forbid: Sequence[Pattern] = ()
    remind: Sequence[Pattern] = ()
    sources: Sequence[Source] = ()


@dataclass(frozen=True, slots=True)
class Outcome:
    """What became of a write: `recorded`, `duplicate` or `proposed`."""

    status: str
    id: str
    kind: str
    summary: str
    trials: Sequence[Trial] = ()
    """How each pattern that was given would have done on recent commits."""


def tidy_line(text: str, what: str) -> str:
    if tidied := " ".join(text.split()):
        return tidied
    raise InvalidInput(f"the {what} is empty", hint=f"give the {what} some text")


def tidy_body(text: str) -> str:
    return re.sub(r"(?<!\r)\r++\n", "\n", text.removeprefix("\ufeff")).strip()
