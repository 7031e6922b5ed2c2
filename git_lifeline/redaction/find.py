"""Finding a text wherever a line keeps it, and listing the quarantine."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from git_lifeline.credentials import redact
from git_lifeline.errors import InvalidInput
from git_lifeline.ledger.open import Ledger
from git_lifeline.model import blob
from git_lifeline.model import record as records
from git_lifeline.model.entry import Entry
from git_lifeline.model.record import Record
from git_lifeline.model.tombstone import Redaction
from git_lifeline.store import quarantine


@dataclass(frozen=True, slots=True)
class Holder:
    """Something that holds a text."""

    line: str
    id: str
    place: str
    """`entry`, `proposal`, `verdict`, `quarantine`, or a name that cannot be redacted: `branch` or `line`."""
    kind: str
    summary: str
    """With the text masked."""
    fields: Sequence[str]


@dataclass(frozen=True, slots=True)
class Quarantined:
    line: str
    entry: Entry
    proposed: bool
    redaction: Redaction
    file: str


def pattern(text: str) -> re.Pattern[str]:
    """In any letter case, and however its lines are wrapped."""
    if not (words := text.removeprefix("\ufeff").split()):
        raise InvalidInput("the text is empty", hint="give it on standard input")
    return re.compile(r"\s+".join(map(re.escape, words)), re.IGNORECASE)


def find(ledger: Ledger, text: re.Pattern[str]) -> Iterator[Holder]:
    catalog = ledger.catalog

    def masked(summary: str) -> str:
        return redact(text.sub("[found]", summary))

    def in_entry(entry: Entry, place: str) -> Iterator[Holder]:
        stored = blob.as_json(entry) | {"id": "", "ts": "", "parents": "", "thread": entry.thread}
        if fields := [name for name, value in stored.items() if any(map(text.search, _strings(value)))]:
            yield Holder(ledger.name, entry.id, place, entry.kind, masked(entry.summary), fields)

    def in_record(record: Record, place: str | None = None) -> Iterator[Holder]:
        for entry in record.entries:
            if place or not catalog.blob(entry.id):
                yield from in_entry(entry, place or "proposal")
        if record.branch and text.search(record.branch.name):
            yield Holder(ledger.name, record.id, "branch", record.type, masked(record.branch.name), ["name"])
        elif record.id in records.texts_in(record) and text.search(record.why):
            yield Holder(ledger.name, record.id, place or "verdict", record.type, masked(record.why), ["why"])

    if text.search(ledger.name):
        yield Holder(ledger.name, "", "line", "", masked(ledger.name), ["name"])
    for entry in ledger.reporter.track(catalog.entries(), "Searching", catalog.count()):
        yield from in_entry(entry, "entry")
    for record in map(records.decode, catalog.record_blobs()):
        yield from in_record(record)
    for value, _ in quarantine.items(ledger.repo, ledger.name):
        yield from (
            in_entry(value, "quarantine") if isinstance(value, Entry) else in_record(value, "quarantine")
        )


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, (dict, list)):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _strings(part)


def quarantined(ledger: Ledger) -> list[Quarantined]:
    """Oldest first. An approved proposal is listed once, as its entry."""
    found: dict[str, Quarantined] = {}
    for item in quarantine.items(ledger.repo, ledger.name):
        entries = [item.value] if isinstance(item.value, Entry) else item.value.entries
        file = str(quarantine.path_of(ledger.repo, ledger.name, item))
        for entry in entries:
            if redaction := ledger.catalog.redaction_of(entry):
                proposed = not ledger.catalog.find(entry.id)
                found.setdefault(entry.id, Quarantined(ledger.name, entry, proposed, redaction, file))
    return sorted(found.values(), key=lambda one: (one.entry.ts, one.entry.id))
