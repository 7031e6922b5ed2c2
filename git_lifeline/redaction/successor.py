"""A clean or restored version, which takes over a redacted entry's state, pins and links."""

import re
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import timedelta

from git_lifeline.credentials import redact
from git_lifeline.errors import AmbiguousId, InvalidInput, UnknownId
from git_lifeline.ledger import write
from git_lifeline.ledger.admit import Gate, Source
from git_lifeline.ledger.write import Writer
from git_lifeline.model import adr, links, when
from git_lifeline.model import body as bodies
from git_lifeline.model.branch import pending_of
from git_lifeline.model.details import details_of, with_details
from git_lifeline.model.draft import Outcome
from git_lifeline.model.echo import is_amendment
from git_lifeline.model.entry import Entry
from git_lifeline.model.record import PROPOSAL, Record
from git_lifeline.model.row import Row
from git_lifeline.model.text import clip, one_of
from git_lifeline.model.tombstone import REDACTED, Tombstone
from git_lifeline.redaction.plan import Wording, is_in_project, project_paths
from git_lifeline.store import patterns, quarantine
from git_lifeline.store.catalog import Catalog, id_prefix
from git_lifeline.store.echoes import EchoSearch, repeats, reworded

_Successor = tuple[Outcome, list[Entry | Record]]
"""With what has to be stored."""


def clean_version(writer: Writer, id_: str, clean: Wording, going: Container[str] = ()) -> _Successor:
    ledger = writer.ledger
    proposal = next((record for record in ledger.catalog.pending() if record.id == id_), None)
    if not (proposal or ledger.catalog.find(id_)):
        raise InvalidInput(
            f"{id_[:8]} is neither recorded nor awaiting review, so a clean version has nothing to inherit",
            hint="leave out --summary and --body, and use `git lifeline log` if you want one",
        )
    old = proposal.entries[0] if proposal else ledger.catalog.entry(id_)
    if old.kind in ("decision", "correction") and not bodies.prose(clean.body):
        raise InvalidInput(f"{one_of(old.kind)} needs its why", hint="give the clean version's with --body")
    is_same = clean.summary == old.summary and bodies.prose(clean.body) == bodies.prose(old.body)
    if is_same and old.kind != "checkpoint":
        ledger.reporter.notice(f"the clean version has the same summary and body as {id_[:8]}")

    def kept(paths: Sequence[str]) -> tuple[str, ...]:
        return tuple(path for path in paths if is_in_project(ledger, path))

    paths = bodies.list_block("paths", project_paths(ledger, old))
    body = bodies.compose(bodies.in_thread(old.thread, Tombstone.of(old).fields), clean.body, paths)
    new = writer.entry(old.kind, clean.summary, body, old.parents, may_wait=False)
    if code := old.code:
        # The subject is a commit's own text, and the user may be the person whose details have to go.
        code = replace(code, subject="", user="", paths=kept(code.paths), files=kept(code.files))
    return _in_place_of(writer, id_, replace(new, code=code, ts=old.ts), proposal, going)


def restore(writer: Writer, text: str) -> Outcome:
    """Record a quarantined text anew, as its author wrote it. Its old id stays redacted."""
    ledger, prefix = writer.ledger, id_prefix(text)
    held: dict[str, Entry | Record] = {}
    quarantined = [value for value, _ in quarantine.items(ledger.repo, ledger.name)]
    for value in quarantined:
        is_text = isinstance(value, Entry) or value.type == PROPOSAL
        if is_text and value.id.startswith(prefix) and not isinstance(held.get(value.id), Entry):
            held[value.id] = value
    if len(held) != 1:
        unknown = UnknownId(text, "entry in the quarantine", listed_by="redact --list")
        raise AmbiguousId(text, sorted(held)) if held else unknown
    [(id_, value)] = held.items()
    with ledger.writing():
        catalog = ledger.catalog
        entries = {one.id: one for one in quarantined if isinstance(one, Entry)}
        if (row := catalog.find(id_)) and (later := _latest_amendment(catalog, row, entries.values())):
            id_, value = later.id, later
        old = value if isinstance(value, Entry) else value.entries[0]
        proposal = value if isinstance(value, Record) and not catalog.find(id_) else None
        outcome, values = _in_place_of(writer, id_, old, proposal)
        if outcome.status == "recorded":
            versions = {id_, *details_of(old.body).amends, *patterns.former_ids(catalog, id_)}
            notes = (one for one in entries.values() if (links.target_of(one) or [None])[0] in versions)
            standing = (one for one in notes if (row := catalog.find(one.id)) and row.standing)
            values += (_moved(one, outcome.id, old.summary) for one in standing)
        write.store(ledger, values)
    return outcome


def _latest_amendment(catalog: Catalog, row: Row, entries: Iterable[Entry]) -> Entry | None:
    """An earlier version would come back superseded."""
    later = (one for one in entries if is_amendment(one) and row.id in details_of(one.body).amends)
    alike = (one for one in later if (found := catalog.find(one.id)) and found.pending == row.pending)
    return max(alike, key=lambda one: (len(details_of(one.body).amends), one.id), default=None)


def additions_that_stay(catalog: Catalog, search: EchoSearch) -> Iterator[Entry]:
    """What `amend` added to an old version of a record repeats its title, but holds for the latest too."""
    for note, _, source, is_recorded in search.targets.values():
        if is_recorded and source and (target := links.target_of(note)) and catalog.row(note.id).standing:
            for heir in catalog.latest_versions(target[0]):
                if heir not in search.targets and adr.file_of(entry := catalog.entry(heir)):
                    yield _moved(note, heir, entry.summary)


def _moved(note: Entry, id_: str, title: str) -> Entry:
    """A note that links or amends, for another version. It keeps its time, and so its turn among others."""
    body = re.sub(r"(?m)^((?:un)?link: )[0-9a-f]{64}$", rf"\g<1>{id_}", note.body, count=1)
    summary = clip(f"Amended: {redact(title)}", 200)
    return replace(note, summary=summary, body=body, parents=[id_], dedup_key=None, id="")


def _in_place_of(
    writer: Writer, id_: str, entry: Entry, proposal: Record | None, going: Container[str] = ()
) -> _Successor:
    """`entry`, under a new id, and ranked just after the redacted one. A `proposal` is proposed again."""
    catalog = writer.ledger.catalog
    body = bodies.without_last_field(entry.body, "restores")
    details = details_of(body)._replace(amends=())  # Or it would be an echo of its redacted versions.
    if (row := catalog.find(id_)) and not row.pending:
        body = bodies.without_last_field(body, "pending")
    body = with_details(bodies.with_last_field(body, "restores", id_), details)
    new = replace(entry, body=body, ts=entry.ts + timedelta(microseconds=1), dedup_key=None, id="")
    Gate(writer.ledger, Source.WRITE, allow_secret=writer.allow_secret).admit([new])
    facts = new.id, new.kind, new.summary
    if catalog.find(new.id) or catalog.records(PROPOSAL, about=new.id):
        return Outcome("duplicate", *facts), []
    if not proposal:
        return Outcome("recorded", *facts), [new, *_inheritance(writer, id_, new, going)]
    entries = [new, *(reworded(correction, new) for correction in proposal.entries[1:])]
    return Outcome("proposed", *facts), [Record(PROPOSAL, new.id, when.now(), writer.author, entries=entries)]


def _has_words_of(catalog: Catalog, heir: str, id_: str) -> bool:
    """Whether it was restored from that entry, or amended it and was redacted for that."""
    if stone := catalog.tombstone(heir):
        return repeats(id_) in stone.body and not catalog.successors(heir)
    return bool(catalog.blob(heir)) and bodies.fields(catalog.entry(heir).body).get("restores") == id_


def _inheritance(writer: Writer, id_: str, new: Entry, going: Container[str]) -> Iterator[Entry]:
    """What gives `new` the state of the entry `id_`. These are in `main`, so that they reopen no thread.

    `going` are the entries that are being redacted with it.
    """
    catalog = writer.ledger.catalog

    def entry(kind: str, summary: str, body: str, parent: str) -> Entry:
        """With no `code`, which could name the very commit or file that is the trouble."""
        return replace(writer.entry(kind, summary, body, [parent], may_wait=False), code=None)

    def correction(target: str, fields: dict[str, str], why: str) -> Entry:
        verb = "Replaced" if "replaced-by" in fields else "Retracted"
        return entry("correction", f"{verb}: {REDACTED}", bodies.compose(fields, why), target)

    if new.kind != "open":  # That would close its thread.
        yield correction(id_, {"replaced-by": new.id}, f"By {new.id[:8]}.")
    # A stub has no ticket, so what it was to replace has to be said again.
    if pending := pending_of(new):
        for old in {old for fix in catalog.replacing(id_) for old in catalog.parents(fix)}:
            yield correction(old, {"replaced-by": new.id, "pending": " ".join(pending)}, f"By {new.id[:8]}.")
    for row in catalog.children(id_):
        counts = row.standing or (row.pending and not catalog.corrections_of(row.id))
        if row.kind == "correction" and counts:
            fields = dict(Tombstone.of(catalog.entry(row.id)).fields)
            if not row.pending:
                fields.pop("pending", None)
            heir = fields.get("replaced-by", "")
            if not _has_words_of(catalog, heir, id_):
                yield correction(new.id, fields, f"As {row.id[:8]} did to {id_[:8]}.")
    is_stale = new.kind == "checkpoint" and catalog.is_followed(id_)
    if is_stale and any(row.id not in going for row in catalog.live_checkpoints(new.thread)):
        yield correction(new.id, {}, "Later checkpoints follow it.")
    if catalog.pins_of(id_) and new.pins != new.id:
        summary = f"pin: {redact(new.summary)[:180].strip()}"
        yield entry("note", summary, bodies.compose({"pin": new.id}), new.id)
