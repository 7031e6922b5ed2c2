"""From decision records to entries in the ledger."""

import os
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from datetime import datetime, timedelta
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from git_lifeline.code.links.suggest import suggest
from git_lifeline.credentials import redact
from git_lifeline.errors import InvalidInput
from git_lifeline.importing.records import files, git_dates, versions, words
from git_lifeline.importing.records.files import Found, Source
from git_lifeline.importing.records.folder import Folder
from git_lifeline.importing.records.outline import plain
from git_lifeline.importing.records.record import DecisionRecord, possible_titles
from git_lifeline.importing.results import ImportedRecord, ImportedRecords
from git_lifeline.ledger.open import Ledger
from git_lifeline.ledger.write import import_entries
from git_lifeline.model import adr
from git_lifeline.model.entry import Entry
from git_lifeline.model.order import from_micros
from git_lifeline.model.text import clip, one_line
from git_lifeline.store.item import Item


class Reading(NamedTuple):
    """Who imports, from where, and what the import may change."""

    agent: str | None = None
    """None when nobody typed it: the records are on the default branch, which needs no approval."""
    own_words: Mapping[str, str] = {}
    strict: bool = False
    allow_secret: bool = False
    dry_run: bool = False
    root: Path | None = None
    """A copy of the project's files as `commit` has them, if not the work tree."""
    commit: str = "HEAD"
    is_tracked: bool = False
    may_replace: Callable[[str], bool] = lambda _: True
    """Whether a file may change what an earlier import made of it."""


def import_at(ledger: Ledger, source: str, commit: str, reading: Reading) -> ImportedRecords:
    with files.checked_out(ledger.objects, source, commit) as root:
        return import_records(ledger, root / source, reading._replace(root=root, commit=commit))


def import_records(ledger: Ledger, path: Path, reading: Reading) -> ImportedRecords:
    source = files.locate(path.resolve(), reading.root or ledger.repo.work_tree)
    given = words.checked(reading.own_words)
    own_words = versions.settled_words(ledger.catalog) | given
    found = files.read_files(source, own_words, ledger.reporter, allow_secret=reading.allow_secret)
    skipped, problems = _listed(found.skipped), _listed(found.problems)
    if problems and (reading.strict or not found.records):
        hint = "mend those files" + (", or import the rest without --strict" if found.records else "")
        raise InvalidInput("\n".join(["nothing was imported:", *problems[:20]]), hint=hint)
    if not found.records:
        hint = "give a record, a log of decisions or a folder of them: Markdown, reStructuredText or AsciiDoc"
        raise InvalidInput("\n".join([f"{path} holds no decision records", *skipped[:20]]), hint=hint)

    plan = _Plan(ledger, source, found, own_words, reading)
    with nullcontext() if reading.dry_run else ledger.writing():
        records = list(plan.place_all())
        added, known = plan.store()
    linkable = 0
    with ledger.gaps.optional("suggested links"):
        linkable = 0 if reading.dry_run or reading.agent is None else len(suggest(ledger))
    counts = Counter(record.status for record in records)
    statuses = {status: counts[status] for status in words.STATUSES if counts[status]}
    doubts = [*plan.doubts, *_unused(found.records, given)]
    return ImportedRecords(added, known, statuses, records, doubts, skipped, problems, linkable)


class _Plan:
    """What an import adds to the ledger, record by record."""

    def __init__(
        self, ledger: Ledger, source: Source, found: Found, own_words: Mapping[str, str], reading: Reading
    ) -> None:
        self._ledger, self._source, self._found, self._reading = ledger, source, found, reading
        self._dates = _dates(ledger, found.records, source, reading.commit)
        self._entries = dict(_entries(found.records, self._dates, own_words, source))
        self._links = links = Folder(found.records)
        self._batch: list[Entry] = []
        self._redated: list[Entry] = []
        self.doubts = [f"{one.key}: {doubt}" for one in found.records for doubt in links.doubts(one)]

    def _exists(self, file: str) -> bool:
        if self._reading.root:
            return self._ledger.objects.find(f"{self._reading.commit}:{file}") is not None
        top = self._source.folder if self._source.is_outside else self._ledger.repo.root
        return os.path.lexists(top / file)

    @cached_property
    def _former_names(self) -> dict[str, list[str]]:
        """Each new record's paths, if a redacted one may have been renamed."""
        if all(map(self._exists, self._redacted_files)):
            return {}
        new = {
            adr.file_of(one) or "" for one in self._entries.values() if not self._ledger.catalog.find(one.id)
        }
        found = git_dates.first_commits(self._ledger, self._reading.commit, new)
        return {file: paths for file, (_, paths) in found.items()}

    def place_all(self) -> Iterator[ImportedRecord]:
        catalog, entries = self._ledger.catalog, self._entries
        self._redacted_files, self._has_redactions = catalog.redacted_records(), bool(catalog.redacted())
        earlier = versions.Earlier(catalog, self._source, self._found, entries, self._exists)
        overruled = {key: old for key, entry in entries.items() if (old := earlier.overruled(entry))}
        entries |= overruled
        for record in self._found.records:
            entry, status, file = (
                entries[record.key],
                record.verdict.status,
                self._source.prefix + record.name,
            )
            if record.key in overruled:
                fate = "was replaced or retracted in the ledger, so the edit is left out"
                self.doubts.append(f"{record.key}: its entry {entry.id[:8]} {fate}")
                change = "unchanged"
            else:
                change = self._place(record, entry, file, earlier.versions[entry.id])
            day = self._dates[record.key].date().isoformat() if record.key in self._dates else None
            yield ImportedRecord(record.name, entry.id, status, change, record.title, day, file)
        notes = (self._source.prefix + name for name in self._found.notes)
        self._batch += versions.withdrawals(catalog, set(filter(self._reading.may_replace, notes)))
        self.doubts += earlier.doubts

    def _place(self, record: DecisionRecord, entry: Entry, file: str, others: Sequence[Entry]) -> str:
        """Add what makes `entry` the record's one version, and say what that changes."""
        catalog, reading = self._ledger.catalog, self._reading
        row = catalog.find(entry.id)
        names = [name for name in self._former_names.get(file, [file]) if name in self._redacted_files]
        was_redacted = bool(names)
        is_cleared = was_redacted and not all(versions.is_outdated(catalog, one) for one in others)
        if was_redacted and not (row or is_cleared) and reading.agent is None:
            # Its new text may have the secret too, and nobody is here to look.
            message = f"{one_line(file)} has changed, and is not imported, since its entry was redacted"
            self._ledger.reporter.notice(
                message, hint="once the text is out of it, `git lifeline migrate` it"
            )
            return "unchanged"
        if was_redacted and not (row or record.part):
            others = [*others, *versions.clean_versions(catalog, names)]
        is_suspect = was_redacted or (self._source.is_outside and self._has_redactions)
        possible = (id_ for name in {file, *names} for id_ in _possible_ids(record, entry, name))
        ids = possible if is_suspect and not row else [entry.id]
        if gone := next(filter(catalog.tombstone, ids), None):
            self.doubts.append(f"{record.key}: its entry {gone[:8]} is redacted, so this text is left out")
            return "unchanged"

        ending = self._ending(record, entry, file)
        fixes = list(versions.corrections(catalog, entry, others, is_retired=record.is_retired))
        is_changed = fixes or (row and row.standing and ending and not catalog.find(ending.id))
        if (is_changed if row else others) and not reading.may_replace(file):
            self.doubts.append(f"{record.key}: the ledger or the default branch has a later version")
            return "behind"
        self._batch += filter(None, [entry, *fixes, ending])
        if was_redacted and not (row or is_cleared or reading.dry_run):
            message = (
                f"an earlier version of {record.name} was redacted, and it is imported anew, with no patterns"
            )
            hint = f"if it still has that text, redact {entry.id[:8]} before you push"
            self._ledger.reporter.notice(message, hint=hint)
        # The time is outside the id, and of two times the earlier counts.
        if row and record.key in self._dates and entry.ts.date() < catalog.entry(entry.id).ts.date():
            self._redated.append(entry)
            return "changed" if is_changed else "redated"
        if is_changed or row:
            return "changed" if is_changed else "unchanged"
        return "new"

    def _ending(self, record: DecisionRecord, entry: Entry, file: str) -> Entry | None:
        """The correction that retires a record, if one is needed."""
        if not record.is_retired:
            return None
        # Two replacements of one entry would count as contested, so only a single successor is linked.
        keys = self._links.successors(record)
        successor = self._entries[keys[0]] if len(keys) == 1 else None
        summary = f"{record.verdict.status.capitalize()}: {record.title}"
        why = f"The status in {file} is: {plain(record.verdict.said)}"
        return versions.retirement(self._ledger.catalog, adr.correction(entry, summary, why, successor))

    def store(self) -> tuple[int, int]:
        """How many entries were added, and how many the ledger had."""
        ledger, reading, catalog = self._ledger, self._reading, self._ledger.catalog
        # What is pending, or a guest, is shared now that the default branch has it.
        new = {one.id: one for one in self._batch if not catalog.find(one.id) or catalog.waits_in(one.id)}
        added, entries = len(new), [*new.values(), *self._redated]
        name, agent = self._source.prefix or "decision records", reading.agent
        if agent is None:
            ledger.add(map(Item.of, entries), redact(name))
        elif not reading.dry_run:
            allowed, may_wait = reading.allow_secret, not reading.is_tracked
            added = import_entries(ledger, entries, name, agent, allow_secret=allowed, may_wait=may_wait)
        return added, len(self._batch) - len(new)


def _unused(records: Sequence[DecisionRecord], given: Mapping[str, str]) -> Iterator[str]:
    """The parts of logs, and the `--status` words, that went into no record."""
    for name, headings in {record.name: record.unread for record in records if record.unread}.items():
        places = (f"under '{clip(redact(one), 40)}'" if one else "at the top" for one in headings[:5])
        more = f" and under {len(headings) - 5} more headings" if headings[5:] else ""
        yield f"{name}: the text {', '.join(places)}{more} is not read as decisions, so it is left out"
    used = {word for record in records for word in record.own_words}
    yield from (f"--status: no record has the status '{word}'" for word in given if word not in used)


def _listed(reasons: Mapping[str, str]) -> list[str]:
    return [one_line(f"{redact(name)}: {why}") for name, why in sorted(reasons.items())]


def _dates(
    ledger: Ledger, records: Sequence[DecisionRecord], source: Source, tip: str
) -> dict[str, datetime]:
    """Each record's own date, or else that of the commit that added it."""
    dates = {record.key: record.date for record in records if record.date}
    undated: dict[str, list[DecisionRecord]] = {}
    for record in records:
        if not (record.date or source.is_outside):
            undated.setdefault(source.prefix + record.name, []).append(record)
    for file, (added, paths) in git_dates.first_commits(ledger, tip, undated).items():
        titles = [record.title for record in undated[file] if record.part]
        mentions = git_dates.first_mentions(ledger, tip, paths, titles) if titles else {}
        dates |= {record.key: mentions.get(record.title, added) for record in undated[file]}
    return dates


def _entries(
    records: Sequence[DecisionRecord], dates: Mapping[str, datetime], own: Mapping[str, str], source: Source
) -> Iterator[tuple[str, Entry]]:
    previous = next((record.date for record in records if record.date), from_micros(0))
    for position, record in enumerate(records):
        previous = record.date or previous
        # The microseconds keep undated records in the order of their numbers.
        tick = timedelta(microseconds=(record.serial or (position if record.part else 0)) % 10**6)
        ts = record.date or dates.get(record.key, previous) + tick
        kind = "open" if record.verdict.status in (words.PROPOSED, words.UNCLEAR) else "decision"
        # The key may count twins, which would tie the id to the rest of the file.
        part = record.part and (record.title if record.serial is None else str(record.serial))
        settled = next((f"{word}={own[word]}" for word in record.own_words), "")
        file, labels = source.prefix + record.name, {"part": part, "settled": settled}
        entry = adr.record_entry(kind, record.title, record.text, ts, file, not source.is_outside, **labels)
        yield record.key, replace(entry, dedup_key=source.key) if source.is_outside else entry


def _possible_ids(record: DecisionRecord, entry: Entry, file: str) -> Iterator[str]:
    """The ids that the same text has when it is read another way. What was redacted must not come back."""
    text = record.whole or record.text
    for kind in ("decision", "open"):
        yield replace(entry, kind=kind, id="").id
        for title in {record.title, *possible_titles(record.name, text)}:
            yield adr.record_entry(kind, title, text, entry.ts, file, linked=adr.is_linked(entry)).id
