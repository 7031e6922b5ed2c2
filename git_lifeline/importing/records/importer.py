"""From a folder of decision records to entries in the ledger."""

import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from pathlib import Path

from git_lifeline.credentials import redact
from git_lifeline.errors import InvalidInput
from git_lifeline.importing.records import git_dates
from git_lifeline.importing.records.files import Found, read_folder
from git_lifeline.importing.records.folder import Folder
from git_lifeline.importing.records.record import DecisionRecord, number, plain
from git_lifeline.importing.records.status import PROPOSED, RETIRED, STATUSES, UNCLEAR
from git_lifeline.importing.records.versions import Earlier, corrections, folder_key
from git_lifeline.ledger.open import Ledger
from git_lifeline.ledger.write import import_entries
from git_lifeline.model import adr
from git_lifeline.model.entry import Entry
from git_lifeline.model.order import from_micros
from git_lifeline.model.text import one_line


@dataclass(frozen=True, slots=True)
class ImportedRecord:
    file: str
    id: str
    status: str
    change: str
    """`new`, `changed`, `unchanged`, or `behind` when the ledger has a later version."""


@dataclass(frozen=True, slots=True)
class ImportedRecords:
    added: int
    """Entries, corrections included."""
    known: int
    statuses: Mapping[str, int]
    records: Sequence[ImportedRecord]
    doubts: Sequence[str]
    """About records that were imported all the same."""
    skipped: Sequence[str]
    problems: Sequence[str]


def import_records(
    ledger: Ledger, path: Path, agent: str, *, strict: bool, allow_secret: bool
) -> ImportedRecords:
    folder = path.resolve()
    found = _checked(path, read_folder(folder, ledger.reporter, allow_secret=allow_secret), strict=strict)
    prefix = _prefix(ledger, folder)
    entries = _entries(ledger, found.records, folder, prefix)
    links = Folder(found.records)
    doubts = [f"{one.name}: {doubt}" for one in found.records for doubt in (*one.doubts, *links.doubts(one))]
    placed: list[ImportedRecord] = []
    batch: list[Entry] = []
    with ledger.writing():
        catalog, redacted = ledger.catalog, ledger.catalog.redacted_records()
        earlier = Earlier(ledger, folder, prefix, list(entries.values()))
        for record in found.records:
            entry, status = entries[record.name], record.verdict.status
            if catalog.tombstone(entry.id):
                doubts.append(
                    f"{record.name}: its entry {entry.id[:8]} is redacted, so this text is left out"
                )
                placed.append(ImportedRecord(record.name, entry.id, status, "unchanged"))
                continue
            versions = earlier.versions[entry.id]
            fixes = list(corrections(catalog, entry, versions))
            change = "changed" if fixes else "unchanged" if catalog.find(entry.id) else "new"
            if change != "unchanged" and any(git_dates.is_ahead(ledger, other, entry) for other in versions):
                doubts.append(f"{record.name}: the ledger has a later version, from commits that HEAD lacks")
                placed.append(ImportedRecord(record.name, entry.id, status, "behind"))
                continue
            if change == "new" and adr.file_of(entry) in redacted and not versions:
                ledger.reporter.notice(
                    f"an earlier version of {record.name} was redacted, and it is now imported anew",
                    hint=f"if it still has that text, redact {entry.id[:8]} before you push",
                )
            placed.append(ImportedRecord(record.name, entry.id, status, change))
            batch += [entry, *fixes]
            if status in RETIRED:
                batch.append(_retirement(record, entry, [entries[name] for name in links.successors(record)]))
        # What is here already keeps its bytes, though an undated record may since have been committed.
        new = {entry.id: entry for entry in batch if not catalog.find(entry.id)}
        added = import_entries(
            ledger, new.values(), prefix or "decision records", agent, allow_secret=allow_secret
        )
    counts = Counter(record.status for record in placed)
    return ImportedRecords(
        added,
        len(batch) - len(new),
        {status: counts[status] for status in STATUSES if counts[status]},
        placed,
        doubts + earlier.doubts,
        _listed(found.skipped),
        _listed(found.problems),
    )


def _listed(files: Mapping[str, str]) -> list[str]:
    return [one_line(f"{redact(name)}: {why}") for name, why in sorted(files.items())]


def _checked(path: Path, found: Found, *, strict: bool) -> Found:
    if found.problems and (strict or not found.records):
        hint = "mend those files" + (", or import the rest without --strict" if found.records else "")
        raise InvalidInput("\n".join(["nothing was imported:", *_listed(found.problems)[:20]]), hint=hint)
    if not found.records:
        message = "\n".join([f"{path} holds no decision records", *_listed(found.skipped)[:20]])
        raise InvalidInput(message, hint="give the folder that has one Markdown file for each decision")
    return found


def _prefix(ledger: Ledger, folder: Path) -> str | None:
    """What goes before a record's name to give its path in every clone. None outside the work tree."""
    tree = ledger.repo.work_tree
    if tree is None or not folder.is_relative_to(tree):
        return None
    return unicodedata.normalize("NFC", "".join(f"{part}/" for part in folder.relative_to(tree).parts))


def _entries(
    ledger: Ledger, records: Sequence[DecisionRecord], folder: Path, prefix: str | None
) -> dict[str, Entry]:
    committed: dict[str, datetime] = {}
    if prefix is not None and not all(record.date for record in records):
        committed = git_dates.first_commits(ledger, prefix or ".")
    entries = {}
    previous = next((record.date for record in records if record.date), from_micros(0))
    for record in records:
        file = (prefix or "") + record.name
        previous = record.date or previous
        # The microseconds keep undated records in the order of their numbers.
        tick = timedelta(microseconds=(number(record.name) or 0) % 10**6)
        ts = record.date or committed.get(file, previous) + tick
        kind = "open" if record.verdict.status in (PROPOSED, UNCLEAR) else "decision"
        entry = adr.record_entry(kind, record.title, record.text, ts, file, linked=prefix is not None)
        entries[record.name] = replace(entry, dedup_key=folder_key(folder)) if prefix is None else entry
    return entries


def _retirement(record: DecisionRecord, entry: Entry, successors: Sequence[Entry]) -> Entry:
    """Two replacements of one entry would count as contested, so only a single successor is linked."""
    summary = f"{record.verdict.status.capitalize()}: {record.title}"
    why = f"The status in {adr.file_of(entry)} is: {plain(record.verdict.said)}"
    return adr.correction(entry, summary, why, successors[0] if len(successors) == 1 else None)
