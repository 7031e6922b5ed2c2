"""Echoes: entries into which one of our commands copied another entry's words.

They are known by their form, since a clone that meets one may no longer have the words.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from git_lifeline.model import adr, links
from git_lifeline.model import body as bodies
from git_lifeline.model.checkpoint import Progress
from git_lifeline.model.details import details_of
from git_lifeline.model.digest import sha256
from git_lifeline.model.entry import Entry, is_id
from git_lifeline.model.tombstone import REDACTED, Tombstone

_QUOTING_A_PARENT = ("Replaced: ", "Amended: ", "Retracted: ", "Dropped: ", "Closed: ")


class Echo(NamedTuple):
    source: str
    """The redacted entry that it repeats."""
    carried: tuple[str, ...] = ()
    """Those of its checkpoint items, or of its amended parts, that came from there."""


def carried_items(entry: Entry) -> list[str]:
    """What the next checkpoint takes over from this one, unless it says otherwise."""
    progress = Progress.read(entry.body) if entry.kind == "checkpoint" else Progress()
    return [*progress.goal, *progress.tried]


def is_amendment(entry: Entry) -> bool:
    return entry.kind != "correction" and bool(details_of(entry.body).amends)


def amended_parts(entry: Entry) -> list[str]:
    """What `amend` copies into the next version, unless it is given anew."""
    if entry.kind in ("correction", "relation", "checkpoint") or adr.file_of(entry):
        return []
    details = details_of(entry.body)
    parts = [bodies.prose(entry.body), entry.summary, details.gist, *bodies.items(entry.body, "paths")]
    parts += (text for one in details.patterns for text in (one["pattern"], *one["in"]))
    return list(filter(None, [*parts, *(one["quote"] for one in details.sources or ())]))


def fingerprint(id_: str, item: str) -> str:
    """Long enough to know an item among a checkpoint's few, and too short to confirm a guess."""
    return sha256(f"{id_} {item}".encode())[:4]


def echo_in(entry: Entry, lost: Callable[[str], Tombstone | None], earlier: Iterable[str]) -> Echo | None:
    """`lost` looks up a redacted entry. `earlier` are the checkpoints that this one could carry on from."""
    for old in filter(None, map(lost, details_of(entry.body).amends)):
        if parts := [part for part in amended_parts(entry) if fingerprint(old.id, part) in old.carried]:
            return Echo(old.id, tuple(parts))
    if "restores" in bodies.fields(entry.body):  # A person has chosen these words since.
        return None
    sources = filter(None, map(lost, _summaries_in(entry)))
    quoted = next((source.id for source in sources if not source.summary_kept), None)
    carried = {
        item: source.id
        for source in filter(None, map(lost, earlier))
        for item in carried_items(entry)
        if fingerprint(source.id, item) in source.carried
    }
    source = quoted or min(carried.values(), default=None)
    return Echo(source, tuple(carried)) if source else None


def _summaries_in(entry: Entry) -> Iterator[str]:
    """The ids whose summaries it repeats."""
    said, fields = entry.summary, bodies.fields(entry.body)
    if entry.kind == "correction" and "replaced-by" in fields:
        prose = bodies.prose(entry.body)
        if prose.startswith("Now: ") and prose != f"Now: {REDACTED}":
            yield fields["replaced-by"]
    if said.partition(": ")[2] == REDACTED:
        return
    if entry.kind == "correction" and (said.startswith(_QUOTING_A_PARENT) or entry.author == adr.AUTHOR):
        yield from entry.parents
    if entry.kind == "note" and said.startswith("pin: ") and "pin" in fields:
        yield fields["pin"]
    if entry.kind == "note" and said.startswith("Amended: ") and (target := links.target_of(entry)):
        yield target[0]
    # A thread that an entry opened goes by that entry's summary.
    if is_id(thread := entry.thread):
        labels = REDACTED, thread[:8]
        if entry.kind == "checkpoint" and said.startswith("checkpoint "):
            yield from () if said.removeprefix("checkpoint ").startswith(labels) else [thread]
        elif "closed" in fields and said.startswith("Closed: "):
            yield from () if said.removeprefix("Closed: ") in labels else [thread]
