"""Tombstones: the notes that take an entry's words out of the ledger, and keep its place in it."""

import json
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from git_lifeline.errors import InvalidInput
from git_lifeline.model import body as bodies
from git_lifeline.model.branch import DETACHED
from git_lifeline.model.digest import sha256
from git_lifeline.model.entry import Entry

REDACTED = "[redacted]"
"""The summary of a stub, which stands in for a redacted entry."""

_STRUCTURAL = "pin replaced-by closed rel from to link unlink pending lands landed-in".split()  # noqa: SIM905


class Tombstone(NamedTuple):
    """What a tombstone keeps of its entry."""

    id: str
    thread: str
    kind: str
    ts: datetime
    parents: Sequence[str]
    fields: Mapping[str, str]
    paths: Sequence[str] = ()
    dedup: str = ""
    """A hash of its dedup key, so that whatever wrote it does not write it again."""
    carried: Sequence[str] = ()
    """Fingerprints of what later checkpoints, or its amended versions, must not carry on."""
    summary_kept: bool = False
    """Its summary is clean, so entries that repeat only that can stay."""
    record: str = ""
    """The project's file that it was imported from."""

    @classmethod
    def of(cls, entry: Entry) -> "Tombstone":
        found = bodies.fields(entry.body) | {"pin": bodies.pin_of(entry.kind, entry.body) or ""}
        fields = {name: found[name] for name in _STRUCTURAL if found.get(name)}
        key = key_hash(entry.dedup_key) if entry.dedup_key else ""
        return cls(entry.id, entry.thread, entry.kind, entry.ts, sorted(entry.parents), fields, dedup=key)

    def without_names(self) -> "Tombstone":
        """For an entry that was never shared, whose tombstone must not give away its branch."""
        fields = dict(self.fields)
        if "pending" in fields:
            fields["pending"] = f"{fields['pending'][:64]} {DETACHED}"
        return self._replace(fields=fields, paths=(), record="")

    def describes(self, entry: Entry) -> bool:
        """The time is left out, as it is from the id: two clones may hold one entry with different times."""
        own = Tombstone.of(entry)
        return (
            (own.id, own.thread, own.kind, own.parents) == (self.id, self.thread, self.kind, self.parents)
            and self.fields in (own.fields, own.without_names().fields)
            and {*self.paths} <= {*bodies.items(entry.body, "paths")}
            and not lost_in(entry)
        )

    def stub(self) -> Entry:
        """An entry with the lost one's id and structure, and no words. It is never stored."""
        leading = bodies.in_thread(self.thread, self.fields)
        return Entry(
            id=self.id,
            kind=self.kind,
            ts=self.ts,
            author="",
            summary=REDACTED,
            body=bodies.compose(leading, bodies.list_block("paths", self.paths)),
            parents=self.parents,
        )

    def body(self, why: str) -> str:
        """The body of its tombstone."""
        kept = self._asdict() | {"ts": self.ts.isoformat(), "id": None, "thread": None}
        lost = json.dumps({name: value for name, value in kept.items() if value})
        return bodies.compose(bodies.in_thread(self.thread, {"redacts": self.id, "lost": lost}), why)


class Redaction(NamedTuple):
    """Who redacted something, when and why."""

    by: str
    ts: datetime
    why: str


def key_hash(dedup_key: str) -> str:
    return sha256(dedup_key.encode(errors="replace"))[:32]


def summary_for(id_: str) -> str:
    return f"Redacted: {id_[:8]}"


def claims_to_redact(entry: Entry) -> bool:
    return entry.kind == "note" and "redacts:" in entry.body and "redacts" in bodies.fields(entry.body)


def lost_in(entry: Entry) -> Tombstone | None:
    """None if `entry` is no tombstone. A malformed one is a plain note, as it is to older versions."""
    if entry.parents or not claims_to_redact(entry):
        return None
    try:
        data = json.loads(entry.body.partition("\nlost: ")[2].partition("\n")[0])
        lost = Tombstone(
            bodies.fields(entry.body)["redacts"],
            entry.thread,
            data["kind"],
            datetime.fromisoformat(data["ts"]),
            sorted(data.get("parents", ())),
            {name: data["fields"][name] for name in _STRUCTURAL if name in data.get("fields", ())},
            list(data.get("paths", ())),
            str(data.get("dedup", "")),
            list(map(str, data.get("carried", ()))),
            data.get("summary_kept") is True,
            str(data.get("record", "")),
        )
        stub = lost.stub()
        is_sound = lost.describes(stub) and lost.dedup.isascii()
    except (InvalidInput, ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return None
    return lost._replace(ts=stub.ts) if is_sound else None


def choose(tombstones: Iterable[Entry], original: Entry | None) -> tuple[Entry, Tombstone] | None:
    """Of one entry's tombstones, the one that counts. None does if `original` shows them all to be false."""
    pairs = [(one, lost) for one in tombstones if (lost := lost_in(one))]
    if original and not any(lost.describes(original) for _, lost in pairs):
        return None
    return min(pairs, key=lambda pair: (pair[1].ts, pair[0].ts, pair[0].id), default=None)


def stubs(entries: Mapping[str, Entry]) -> dict[str, Entry]:
    """A stub for each id that the tombstones among `entries` redact."""
    by_target: dict[str, list[Entry]] = {}
    for entry in entries.values():
        if lost := lost_in(entry):
            by_target.setdefault(lost.id, []).append(entry)
    chosen = (choose(tombstones, entries.get(id_)) for id_, tombstones in by_target.items())
    found = {lost.id: lost.stub() for _, lost in filter(None, chosen)}
    parents = {id_: entry.parents for id_, entry in ({**entries, **found} if found else {}).items()}
    return found | {id_: replace(found[id_], parents=()) for id_ in in_cycles(parents, found)}


def in_cycles(parents: Mapping[str, Sequence[str]], stub_ids: Container[str]) -> set[str]:
    """The stubs that descend from themselves. No hash ties a stub to its parents, so a false one can."""
    from graphlib import CycleError, TopologicalSorter

    found: set[str] = set()
    while True:
        try:
            TopologicalSorter({id_: parents[id_] for id_ in sorted(parents) if id_ not in found}).prepare()
        except CycleError as error:
            found.update([id_ for id_ in error.args[1] if id_ in stub_ids] or error.args[1])
        else:
            return {id_ for id_ in found if id_ in stub_ids}
