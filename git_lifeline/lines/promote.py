"""Copying entries from one line to another."""

import re
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace

from git_lifeline.errors import InvalidInput
from git_lifeline.ledger.branches.sharing import key_for_import
from git_lifeline.ledger.marks import Marker
from git_lifeline.ledger.open import Ledger, split_id
from git_lifeline.ledger.write import submit
from git_lifeline.lines.overview import copies
from git_lifeline.model import adr
from git_lifeline.model.details import Details, with_details
from git_lifeline.model.draft import Outcome, tidy_line
from git_lifeline.model.entry import HUMAN, Entry, check_kind, is_id
from git_lifeline.model.origin import copy_of, origins
from git_lifeline.model.text import short_ids
from git_lifeline.model.tombstone import lost_in
from git_lifeline.store import patterns
from git_lifeline.store.binding import OnlyPeopleShare
from git_lifeline.store.catalog import Catalog


def promote(
    source: Ledger,
    to: str,
    open_line: Callable[[str], AbstractContextManager[Ledger]],
    ids: Sequence[str],
    kind: str | None,
    agent: str,
    *,
    allow_secret: bool,
) -> list[Outcome]:
    """`open_line` opens the line `to` for writing, once the request has been checked."""
    to, agent = tidy_line(to, "line"), tidy_line(agent, "agent")
    if to == source.name:
        raise InvalidInput(f"'{to}' is both source and target", hint="name two lines with --from and --to")
    entries = _chosen(source, [ids] if isinstance(ids, str) else ids, kind)
    with open_line(to) as target:
        if agent != HUMAN and not (source.binding.public or target.binding.local):
            raise OnlyPeopleShare(source.name)
        return _copy_all(target, source, entries, agent, allow_secret=allow_secret)


def _chosen(source: Ledger, ids: Sequence[str], kind: str | None) -> list[Entry]:
    """The entries that `ids` name, or those of `kind` that are in force."""
    catalog = source.catalog
    if bool(ids) == bool(kind):
        raise InvalidInput("say what to promote in exactly one way", hint="give either --id or --kind")
    rows = catalog.in_force(check_kind(kind.strip().lower())) if kind else []
    for line, prefix in (split_id(text, source.name) for text in ids):
        if line != source.name:
            raise InvalidInput(f"{line}:{prefix} is not in line '{source.name}'", hint=f"pass --from {line}")
        row = catalog.current(prefix)
        later = catalog.latest_versions(row.id)
        rows.append(catalog.row(later[-1]) if later else row)
    gone = [row for row in rows if row.redacted or lost_in(catalog.entry(row.id))]
    if ids and gone:
        hint = "a redaction reaches copies by itself"
        raise InvalidInput(f"{gone[0].id[:8]} is redacted or a tombstone", hint=hint)
    if not (rows := [row for row in rows if row not in gone]):
        hint = f"`git lifeline history --line {source.name}` lists what it has"
        raise InvalidInput(f"line '{source.name}' has no {kind} in force", hint=hint)
    if any(row.kind == "correction" for row in rows):
        hint = "promote the replacement, and retract the old copy in the other line"
        raise InvalidInput("a correction cannot be promoted: it means nothing without its parents", hint=hint)
    return [catalog.entry(row.id) for row in dict.fromkeys(rows)]


def _copy_all(
    target: Ledger, source: Ledger, entries: Sequence[Entry], agent: str, *, allow_secret: bool
) -> list[Outcome]:
    with target.writing():
        created = target.binding.local and not target.tips
        earlier = copies(target.catalog)
        outcomes = _present(target.catalog, earlier, entries)
        new = {
            entry.id: _copy(entry, source, target, earlier) for entry in entries if entry.id not in outcomes
        }
        # A person's copies land together or not at all. An agent's are each judged, and reviewed, alone.
        for batch in filter(None, [list(new)] if agent == HUMAN else [[id_] for id_ in new]):
            copied = [new[id_] for id_ in batch]
            key = key_for_import(target, copied)
            status = submit(target, copied, agent, allow_secret=allow_secret, waits_in=key).status
            outcomes |= {id_: Outcome(status, new[id_].id, new[id_].kind, new[id_].summary) for id_ in batch}
    if created:
        hint = f"it stays in this clone until `git lifeline push --line {target.name}`"
        target.reporter.notice(f"created the local line '{target.name}'", hint=hint)
    for thread in dict.fromkeys(entry.thread for entry in entries if entry.id in new):
        opening = _opening(source.catalog, thread)
        if opening and thread not in new and not _present(target.catalog, earlier, [opening]):
            lack = f"line '{target.name}' lacks {source.name}:{thread[:8]}"
            hint = f"promote it too, with `--id {thread[:8]}`, to give the thread its name"
            target.reporter.notice(f"{lack}, which opens a promoted entry's thread", hint=hint)
    marker = Marker(target)
    for copy in copies(target.catalog):
        if origin := marker.stable_marks(target.catalog.row(copy.id)).stale_origin:
            target.reporter.notice(
                f"{target.name}:{copy.id[:8]} is a copy of {short_ids([origin])}, which is superseded",
                hint=f"to take it out of force, run `git lifeline retract {target.name}:{copy.id[:8]}`",
            )
    return [outcomes[entry.id] for entry in entries]


def _opening(catalog: Catalog, thread: str) -> Entry | None:
    return catalog.entry(thread) if is_id(thread) and catalog.find(thread) else None


def _copy(entry: Entry, source: Ledger, target: Ledger, earlier: Sequence[Entry]) -> Entry:
    """A thread that an entry opened becomes that of the entry's copy, whichever is promoted first."""
    copy = copy_of(entry, source.name)
    if adr.file_of(entry) and (added := patterns.of(source.catalog, entry.id)).patterns:
        details = Details(forbid=added.forbid, remind=added.remind)
        copy = replace(copy, body=with_details(copy.body, details), id="")
    if not (opening := _opening(source.catalog, entry.thread)):
        return copy
    there = _present(target.catalog, earlier, [opening]).get(opening.id)
    key = there.id if there else _copy(opening, source, target, earlier).id
    return replace(copy, body=re.sub(rf"(thread:\s*){opening.id}", rf"\g<1>{key}", copy.body, count=1), id="")


def _present(catalog: Catalog, earlier: Sequence[Entry], entries: Sequence[Entry]) -> dict[str, Outcome]:
    """Those of `entries` that the line has already: themselves, a copy, or their own source."""
    copied = {origin.id: copy.id for copy in earlier for origin in origins(copy.body)}
    lengths = sorted(set(map(len, copied)))
    found = {}
    for entry in entries:
        aliases = [entry.id, *(origin.id for origin in origins(entry.body))]
        candidates = aliases + [copied[id_[:n]] for id_ in aliases for n in lengths if id_[:n] in copied]
        if row := next(filter(None, map(catalog.find, candidates)), None):
            found[entry.id] = Outcome("duplicate", row.id, row.kind, row.summary)
    return found
