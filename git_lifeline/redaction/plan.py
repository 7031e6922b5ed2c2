"""What a redaction takes out of one line, worked out without writing."""

import os
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from git_lifeline.errors import AmbiguousId, InvalidInput, UnknownId
from git_lifeline.ledger.open import Ledger
from git_lifeline.model import adr, links, tombstone
from git_lifeline.model import body as bodies
from git_lifeline.model import record as records
from git_lifeline.model.checkpoint import Progress
from git_lifeline.model.details import details_of
from git_lifeline.model.echo import amended_parts, carried_items, fingerprint, is_amendment
from git_lifeline.model.entry import Entry
from git_lifeline.model.tombstone import Tombstone
from git_lifeline.store import names
from git_lifeline.store.catalog import Catalog, id_prefix
from git_lifeline.store.echoes import EchoSearch
from git_lifeline.store.item import Item
from git_lifeline.store.scan import mentioning


@dataclass(frozen=True, slots=True)
class Removal:
    """An entry or a proposal whose words a redaction takes out."""

    line: str
    entry: Entry
    proposed: bool
    """It is only in a proposal."""
    repeats: str | None = None
    """For an echo, the entry whose words it has."""
    paths: Sequence[str] = ()
    """The links that its tombstone keeps."""


class Wording(NamedTuple):
    """The clean version's summary and body."""

    summary: str
    body: str


def _proposed_entries(catalog: Catalog) -> dict[str, Entry]:
    return {entry.id: entry for record in catalog.records(records.PROPOSAL) for entry in record.entries}


def resolve(catalog: Catalog, text: str) -> str:
    """An entry or a proposal, even one that is redacted already, since an interrupted run is run again."""
    prefix = id_prefix(text)
    proposed = (id_ for id_ in _proposed_entries(catalog) if id_.startswith(prefix))
    gone = (record.id for record in catalog.records(records.REDACTED, about=prefix))
    matches = sorted({*catalog.matching(prefix), *proposed, *gone})
    if len(matches) != 1:
        raise AmbiguousId(text, matches) if matches else UnknownId(text, "entry or proposal")
    if catalog.blob(matches[0]) and tombstone.lost_in(catalog.entry(matches[0])):
        raise InvalidInput(
            f"{matches[0][:8]} is a tombstone, which cannot be redacted",
            hint="to bring back what it redacted, use `git lifeline redact --restore`",
        )
    return matches[0]


def plan(
    ledger: Ledger, ids: Collection[str], elsewhere: Collection[str], clean: Wording | None, spare: bool
) -> EchoSearch:
    """`ids` need not be in this line. `elsewhere` are those that other lines lose.

    To `spare` is to keep the entries that repeat only a summary, or a goal or tried item, and the amended
    versions that have another body.
    """
    catalog = ledger.catalog
    search, proposed = EchoSearch(catalog, elsewhere), _proposed_entries(catalog)
    held = (catalog.entry(id_) if catalog.blob(id_) else proposed.get(id_) for id_ in ids)
    for entry in filter(None, held):
        if not tombstone.lost_in(entry):
            search.add(entry, _tombstone(ledger, entry, clean, spare))
    families = _families(catalog, proposed) if search.targets else []
    for id_, target in list(search.targets.items()):
        versions = _versions(catalog, proposed, families, id_)
        if not _is_shared(catalog, id_):  # What was only proposed must not take the team's decision with it.
            versions = [one for one in versions if not _is_shared(catalog, one.id)]
        same = (one for one in versions if not spare or _has_prose_of(one, target.entry))
        for twin in (*same, *_said_again(catalog, target.entry)):
            if twin.id not in search.targets:
                search.add(twin, _tombstone(ledger, twin, clean, spare), id_)
    for note, source in list(_naming_lost_paths(catalog, search)):
        search.add(note, _tombstone(ledger, note, None, spare), source)
    search.look_at(catalog.promoted())
    search.run()
    return search


def _is_shared(catalog: Catalog, id_: str) -> bool:
    return bool((row := catalog.find(id_)) and not row.pending)


def _naming_lost_paths(catalog: Catalog, search: EchoSearch) -> Iterator[tuple[Entry, str]]:
    """The notes, such as `amend --path` writes, that repeat a path which a tombstone leaves out."""
    for id_, target in search.targets.items():
        for path in sorted(set(bodies.items(target.entry.body, "paths")) - set(target.lost.paths)):
            for note in mentioning(catalog, path):
                if note.id not in search.targets and any(
                    one.decision in search.targets and one.path == path for one in links.claims(note)
                ):
                    yield note, id_


def _families(catalog: Catalog, proposed: Mapping[str, Entry]) -> list[set[str]]:
    """The id of each amendment, recorded or proposed, with those that it amends."""
    amendments = filter(is_amendment, [*mentioning(catalog, '"amends"'), *proposed.values()])
    return [{one.id, *details_of(one.body).amends} for one in amendments]


def _versions(
    catalog: Catalog, proposed: Mapping[str, Entry], families: Sequence[set[str]], start: str
) -> list[Entry]:
    """An entry's earlier and later versions, and those that forked from them."""
    ids = {start}
    while more := {id_ for family in families if not ids.isdisjoint(family) for id_ in family} - ids:
        ids |= more
    held = (catalog.entry(id_) if catalog.blob(id_) else proposed.get(id_) for id_ in sorted(ids))
    return [one for one in held if one and not tombstone.lost_in(one)]


def _has_prose_of(version: Entry, entry: Entry) -> bool:
    return bodies.prose(version.body) == bodies.prose(entry.body) != ""


def latest_version(catalog: Catalog, search: EchoSearch, id_: str) -> str:
    """Of those that go with an entry, the one whose place a clean version takes."""
    if catalog.tombstone(id_):  # An interrupted run may have written the clean version already.
        heirs = (bodies.fields(catalog.entry(heir).body) for heir in catalog.successors(id_) if heir != id_)
        return next((fields["restores"] for fields in heirs if "restores" in fields), id_)
    if catalog.blob(id_):
        return latest if (latest := catalog.current(id_).id) in search.targets else id_
    pending = (record.entries[0] for record in catalog.pending() if record.id in search.targets)
    return next((one.id for one in pending if id_ in details_of(one.body).amends), id_)


def staying_versions(catalog: Catalog, search: EchoSearch) -> list[str]:
    """What a proposal amends, and a record's others: one may be what its file says once the text is out."""
    going = [target.entry for target in search.targets.values()]
    amended = {id_ for one in going if is_amendment(one) for id_ in details_of(one.body).amends}
    records = {(file, adr.part_of(entry)) for entry in going if (file := adr.file_of(entry))}
    others = (one for file, _ in records for one in mentioning(catalog, file) if one.id not in search.targets)
    found = {one.id for one in others if (adr.file_of(one), adr.part_of(one)) in records}
    return sorted(found | {id_ for id_ in amended - search.targets.keys() if catalog.blob(id_)})


def _said_again(catalog: Catalog, entry: Entry) -> list[Entry]:
    """The same words, written again after they were superseded."""
    words = entry.kind, entry.summary, bodies.prose(entry.body)
    again = mentioning(catalog, "repeats: ")
    firsts = (one.body.rpartition("repeats: ")[2] for one in again)
    found = [*again, *(catalog.entry(id_) for id_ in firsts if catalog.blob(id_))]
    return [one for one in found if (one.kind, one.summary, bodies.prose(one.body)) == words]


def _tombstone(ledger: Ledger, entry: Entry, clean: Wording | None, spare: bool) -> Tombstone:
    catalog = ledger.catalog
    parents = (catalog.entry(id_) for id_ in entry.parents if catalog.blob(id_))
    # What it had from an earlier checkpoint stays there anyway.
    staying = {item for parent in parents for item in carried_items(parent)}
    staying.update(*Progress.read(clean.body if clean else "").sections().values())
    is_summary_kept = spare or bool(clean and clean.summary == entry.summary)
    carried = [] if spare else [item for item in carried_items(entry) if item not in staying]
    paths, prose = project_paths(ledger, entry), bodies.prose(entry.body)
    kept = {*paths, entry.summary if is_summary_kept else ""}
    carried += (part for part in amended_parts(entry) if part == prose or not (spare or part in kept))
    return Tombstone.of(entry)._replace(
        paths=paths,
        carried=sorted({fingerprint(entry.id, item) for item in carried}),
        summary_kept=is_summary_kept,
        record=(adr.file_of(entry) or "") if adr.is_linked(entry) else "",
    )


def project_paths(ledger: Ledger, entry: Entry) -> list[str]:
    """Its links. A path that the project does not have could be the very text that has to go."""
    named = (claim.path for claim in links.claims(entry) if claim.how != links.INFERRED)
    return [path for path in named if is_in_project(ledger, path)]


def is_in_project(ledger: Ledger, path: str) -> bool:
    return path.isprintable() and bool(
        ledger.objects.find(f"HEAD:{path}") or os.path.lexists(ledger.repo.root / path)
    )


def removals(line: str, search: EchoSearch) -> list[Removal]:
    found = sorted(search.targets.values(), key=lambda one: (bool(one.source), one.entry.ts, one.entry.id))
    return [Removal(line, one.entry, not one.is_recorded, one.source, one.lost.paths) for one in found]


def refs_of(ledger: Ledger, search: EchoSearch) -> Sequence[str]:
    """The refs that start again."""
    threads = set()
    for item in (Item.of(one.entry) for one in search.targets.values() if one.is_recorded):
        threads.add(item.ref(ledger.name, ledger.tips))
        for ref in ledger.tips.keys() & item.refs(ledger.name):
            if ledger.objects.find(f"{ledger.tips[ref]}:{item.path}"):
                threads.add(ref)
    return sorted(threads) + ([names.review_ref(ledger.name)] if search.in_review else [])
