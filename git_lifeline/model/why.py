"""What `why` gives back."""

from collections.abc import Sequence
from dataclasses import dataclass

from git_lifeline.model.results import EntryState

CAPTURE_AGENT = "lifeline-capture"


@dataclass(frozen=True, slots=True)
class Link:
    how: str
    """`path`, `captured`, `changed`, `committed`, `rewritten`, `squashed`, `preceded` or `replaces`."""
    name: str
    """The path, commit or entry that makes the link."""
    incidental: bool = False
    """The entry was written there, but is probably about something else."""


@dataclass(frozen=True, slots=True)
class Reason:
    state: EntryState
    link: Link


@dataclass(frozen=True, slots=True)
class Subject:
    type: str
    """`path` or `commit`."""
    name: str
    """A path as it is now called, or a commit's id."""
    title: str = ""
    """The first line of a commit's message."""
    former_names: Sequence[str] = ()


@dataclass(frozen=True, slots=True)
class Why:
    subject: Subject
    decisions: Sequence[Reason]
    """In force, most directly linked first."""
    history: Sequence[Reason]
    """Everything else, newest first."""
    omitted: int
