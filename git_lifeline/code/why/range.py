"""`why --range`: what a range of commits decides, what governs its files, and what in it has no reason."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass

from git_lifeline.code.guard import guard_range
from git_lifeline.code.links.lookup import PathLink, decisions_on
from git_lifeline.code.links.moved import moves_of
from git_lifeline.code.lookup import decisions_in_force
from git_lifeline.code.undone.reverted import judge
from git_lifeline.code.undone.update import LIKE_A_REVERT
from git_lifeline.code.why.range_origin import Span
from git_lifeline.git.ancestry import commit_times
from git_lifeline.git.history import Commit
from git_lifeline.git.renames import folders_of
from git_lifeline.ledger import intake, read
from git_lifeline.ledger.open import Ledger
from git_lifeline.ledger.read import EntryState
from git_lifeline.model import body as bodies
from git_lifeline.model.branch import pending_of
from git_lifeline.model.entry import Entry
from git_lifeline.store import names
from git_lifeline.store.item import Item

_REVERTS = 50
_REPLACED = """SELECT DISTINCT successor, parent FROM entries CROSS JOIN edges ON child = id
    WHERE successor IN (SELECT value FROM json_each(?)) ORDER BY parent"""


@dataclass(frozen=True, slots=True)
class RangeChange:
    """A decision that was made for the range, or a correction that retracts one with no replacement."""

    state: EntryState
    supersedes: Sequence[EntryState]
    proposed: bool
    """It awaits review, so supersedes nothing yet."""
    carried: bool
    """It is only in the range's outbox or view, and reaches the ledger when that is merged."""


@dataclass(frozen=True, slots=True)
class Governing:
    """A decision in force on files that the range changes."""

    state: EntryState
    paths: Sequence[str]
    """The linked files or folders."""
    inferred: bool
    """Nobody linked it: it was written while they were modified."""


@dataclass(frozen=True, slots=True)
class RangeReport:
    base: str | None
    """The commit at which the two sides parted, if they share any."""
    tip: str
    commits: int
    changes: Sequence[RangeChange]
    """Oldest first."""
    in_force: Sequence[Governing]
    """Most closely linked first, less what the range adds or supersedes."""
    unexplained: Sequence[Commit]
    """Newest first."""
    line: str = names.LEDGER
    reverted: Sequence[EntryState] = ()
    """The decisions in force whose code the range reverts, and which it does not supersede."""


def why_range(ledger: Ledger, revisions: str) -> RangeReport:
    verdict = guard_range(ledger.repo, ledger.reporter, revisions)
    span = Span(ledger, revisions)
    ledger.check_out(span.keys_in_force())  # Whatever is checked out, the page is the range's.
    changes = _changes(ledger, span) if span.commits else []
    settled = {one.entry.id for c in changes if not c.proposed for one in (c.state, *c.supersedes)}
    unexplained = [commit for group in verdict.unexplained for commit in group.commits]
    reverted = [id_ for id_ in _reverted(ledger, span) if id_ not in settled]
    in_force = _in_force(ledger, span, {*settled, *reverted})
    undone = read.states(ledger, list(map(ledger.catalog.row, reverted)))
    return RangeReport(
        span.base, span.tip, len(span.commits), changes, in_force, unexplained, ledger.name, undone
    )


def _reverted(ledger: Ledger, span: Span) -> list[str]:
    own = [span.tip, *([f"^{span.base}"] if span.base else [])]
    reverts = commit_times(ledger.repo, *LIKE_A_REVERT, f"--max-count={_REVERTS}", *own, "--")
    judged = judge(ledger, ledger.repo, span.tip, list(reverts)) if reverts else ()
    return decisions_in_force(ledger.catalog, {id_ for _, ids, _ in judged for id_ in ids})


def _changes(ledger: Ledger, span: Span) -> list[RangeChange]:
    items, brought = _carried(ledger, span)
    brought |= span.imports()
    known = {record.id for record in ledger.catalog.pending()}

    def is_ours(entry: Entry) -> bool:
        is_retraction = entry.kind == "correction" and "replaced-by" not in bodies.fields(entry.body)
        return (entry.kind == "decision" or is_retraction) and (entry.id in brought or span.includes(entry))

    def described(draft: Ledger, entries: Sequence[Entry], *, proposed: bool) -> Iterator[RangeChange]:
        catalog, ids = draft.catalog, [entry.id for entry in entries]
        draft.check_out({*ledger.branch_keys, *(one.key for one in map(pending_of, entries) if one)})
        targets = defaultdict(list, {entry.id: list(entry.supersedes) for entry in entries})
        for heir, old in catalog.db.sql(_REPLACED, (json.dumps(ids),)):
            targets[heir].append(old)
        for id_, state in zip(ids, read.states(draft, list(map(catalog.row, ids))), strict=True):
            rows = list(filter(None, map(catalog.find, targets[id_])))
            if state.entry.kind == "decision" or any(row.kind in ("decision", "correction") for row in rows):
                carried = id_ not in known and not ledger.catalog.find(id_)
                yield RangeChange(state, read.states(draft, rows), proposed, carried)

    with _in_memory(ledger) as draft:
        catalog = draft.catalog
        draft.add(items, "the range")
        entries = map(catalog.entry, filter(catalog.find, span.candidates() | brought))
        found = list(described(draft, list(filter(is_ours, entries)), proposed=False))
        # Last, so that what they would supersede does not show as superseded above.
        proposals = [record.entries for record in catalog.pending() if is_ours(record.entries[0])]
        draft.add((Item.of(entry) for entries in proposals for entry in entries), "the range")
        found += described(draft, [entries[0] for entries in proposals], proposed=True)
    return sorted(found, key=lambda change: (change.state.entry.ts, change.state.entry.id))


@contextmanager
def _in_memory(ledger: Ledger) -> Iterator[Ledger]:
    """A copy that stores nothing, since only the default branch may write to the ledger."""
    with closing(Ledger(ledger.repo, ledger.name, ledger.reporter, detached=True)) as copy:
        copy.load(create=True)
        yield copy


def _carried(ledger: Ledger, span: Span) -> tuple[list[Item], set[str]]:
    """What the tip's outbox and view hold, and the ids among those that are the range's doing."""
    objects = ledger.objects
    outbox, view = f"{names.OUTBOX}/{names.escape(ledger.name)}", names.view_name(ledger.name)

    def items(commit: str | None, path: str) -> list[Item]:
        oid = commit and objects.find(f"{commit}:{path}")
        return intake.items_at(ledger, path, oid) if oid else []

    def ids(found: Sequence[Item]) -> set[str]:
        return {item.value.id for item in found}

    sent, viewed = items(span.tip, outbox), items(span.tip, view)
    # A view also gains what other branches wrote meanwhile, so only entries that the ledger lacks count.
    brought = ids(sent) | {id_ for id_ in ids(viewed) if not ledger.catalog.find(id_)}
    return sent + viewed, brought and brought - ids(items(span.base, outbox) + items(span.base, view))


def _in_force(ledger: Ledger, span: Span, settled: Collection[str]) -> list[Governing]:
    moves, paths = moves_of(ledger), [file.path for file in span.files]
    # Links go by the names in the work tree, which may have renamed a file or its folder since.
    renamed = (
        name + path.removeprefix(former)
        for path in paths
        for former in (path, *folders_of(path))
        for _, name in moves.routes.get(former, ())
    )
    links: dict[str, list[PathLink]] = defaultdict(list)
    for link in decisions_on(moves, dict.fromkeys([*paths, *renamed]), inside=False):
        if link.decision not in settled:
            links[link.decision].append(link)
    found = []
    for state in read.states(ledger, list(map(ledger.catalog.row, links))):
        own = links[state.entry.id]
        named = [link for link in own if not link.inferred]
        found.append(Governing(state, list(dict.fromkeys(link.linked for link in named or own)), not named))
    return sorted(found, key=lambda one: one.inferred)
