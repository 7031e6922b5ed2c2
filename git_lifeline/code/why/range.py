"""`why --range`: what a range of commits decides, what governs its files, and what in it has no reason."""

from collections import defaultdict
from collections.abc import Collection, Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from git_lifeline.checks.findings import Finding
from git_lifeline.checks.trial import trials_by_entry
from git_lifeline.code.guard import guard_range
from git_lifeline.code.links.lookup import PathLink, decisions_on
from git_lifeline.code.links.moved import moves_of
from git_lifeline.code.links.on_files import citations_in
from git_lifeline.code.merge import ImportRecords, Merged, Span, findings_in, merged
from git_lifeline.code.why import range_effects
from git_lifeline.code.why.range_effects import Effect
from git_lifeline.git import history
from git_lifeline.git.history import Commit
from git_lifeline.git.objects import Change
from git_lifeline.git.renames import folders_of
from git_lifeline.ledger import read
from git_lifeline.ledger.commits.explain import explains
from git_lifeline.ledger.commits.undone import find_reverted, find_reverts
from git_lifeline.ledger.open import Ledger
from git_lifeline.ledger.read import EntryState
from git_lifeline.model import adr
from git_lifeline.model import body as bodies
from git_lifeline.model.branch import pending_of
from git_lifeline.model.details import details_of
from git_lifeline.model.entry import Entry
from git_lifeline.model.patterns import Trial
from git_lifeline.model.record import PROPOSAL, Record
from git_lifeline.recall.hits import near
from git_lifeline.store import code_links, names
from git_lifeline.store.item import Item


@dataclass(frozen=True, slots=True)
class RangeChange:
    """A decision that was made for the range, or a correction that retracts one with no replacement."""

    state: EntryState
    supersedes: Sequence[EntryState]
    proposed: bool
    """It awaits review, so supersedes nothing yet."""
    carried: bool
    """It is only in the range's outbox or view, and reaches the ledger when that is merged."""
    approved_by_merge: bool = False
    """It is a proposal, and merging the range approves it."""
    near: Sequence[EntryState] = ()
    """Up to three decisions in force that are about much the same."""
    trials: Sequence[Trial] = ()

    @property
    def verb(self) -> str:
        """What it does to the decisions that it supersedes."""
        entry = self.state.entry
        if entry.kind != "decision":
            return "retract"
        if self.supersedes and self.state.superseded and adr.file_of(entry):
            return "retire"
        is_version = any(adr.file_of(entry) and adr.file_of(old.entry) for old in self.supersedes)
        return "amend" if self.supersedes and (is_version or details_of(entry.body).amends) else "replace"


@dataclass(frozen=True, slots=True)
class Governing:
    """A decision in force on files that the range changes."""

    state: EntryState
    paths: Sequence[str]
    """The linked files or folders."""
    inferred: bool
    """Nobody linked it: it was written while they were modified."""
    cites: str | None = None
    """If they cite it: its id, or that of the decision which it replaced."""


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
    effects: Sequence[Effect] = ()
    """All else that merging it would do to the ledger."""
    findings: Sequence[Finding] = ()
    """As `check --range` gives them."""


def why_range(ledger: Ledger, revisions: str, import_records: ImportRecords) -> RangeReport:
    verdict = guard_range(ledger, span := Span.named(ledger, revisions))
    commits = history.log(ledger.repo, span.revisions)
    if not commits:
        return RangeReport(span.base, span.tip, 0, [], [], [], ledger.name)
    old, new = (commit and ledger.objects.find(f"{commit}^{{tree}}") for commit in (span.base, span.tip))
    touched = ledger.objects.changes(old, new)
    files = [one for one in touched if not names.is_bookkeeping(one.path)]
    with merged(ledger, span, import_records) as result:
        findings = findings_in(result, span)
        ids = {*result.imported, *_written_for(result.draft, commits, files)}
        changes, effects = _describe_merge(ledger, span, result, ids)
    effects += range_effects.of_files(ledger, touched)
    effects += range_effects.of_quotes(ledger, span.base, span.tip) if span.base else ()
    settled = {one.entry.id for c in changes if not c.proposed for one in (c.state, *c.supersedes)}
    unexplained = [commit for group in verdict.unexplained for commit in group.commits]
    undone = find_reverted(ledger, find_reverts(ledger, span.revisions), span.tip)
    reverted = code_links.decisions_in_force(ledger.catalog, undone.keys() - settled)
    in_force = _in_force(ledger, files, span.tip, {*settled, *reverted})
    states = read.states(ledger, list(map(ledger.catalog.row, reverted)))
    about = span.base, span.tip, len(commits), changes, in_force, unexplained, ledger.name
    return RangeReport(*about, states, effects, findings)


def _written_for(ledger: Ledger, commits: Sequence[Commit], files: Sequence[Change]) -> Iterator[str]:
    """What belongs to the range with no ticket in its outbox to say so."""
    catalog, added = ledger.catalog, {file.path for file in files if not file.old}
    yield from (
        id_ for id_ in code_links.to_paths(catalog, added, []) if adr.file_of(catalog.entry(id_)) in added
    )
    # In a range that is merged already, tickets may have been pruned.
    yield from catalog.landed_in(commit.id for commit in commits)
    for explanation in explains(ledger, commits):
        for match in explanation.matches:
            entry = match.entry
            is_decided = entry.code and entry.kind in ("decision", "correction") and not pending_of(entry)
            is_imported = not (entry.code or match.incidental)
            if is_decided or is_imported:
                yield entry.id


def _describe_merge(
    ledger: Ledger, span: Span, result: Merged, ids: Collection[str]
) -> tuple[list[RangeChange], list[Effect]]:
    """What comes with the range: in its files, and with these `ids`."""
    draft, catalog = result.draft, result.draft.catalog
    entries = {entry.id: entry for item in result.items for entry in item.entries}
    rows = filter(None, map(catalog.find, ids))
    entries |= {row.id: catalog.entry(row.id) for row in rows if not row.is_away}
    tried = trials_by_entry(ledger, list(entries.values()), span.start or span.tip)
    proposals = [one.entries for one in catalog.pending() if one.id in entries or one.id in ids]
    proposed = {entry.id: entry for each in proposals for entry in each}
    settled = [entry for id_, entry in entries.items() if id_ not in proposed and catalog.find(id_)]
    changes = list(_described(ledger, draft, settled, result.unreviewed, proposed=False))
    effects = [one for entry in _in_order(settled) for one in range_effects.of_entry(catalog, entry, tried)]
    # Last, so that what they would supersede does not show as superseded above.
    draft.add(map(Item.of, proposed.values()), "the range")
    draft.check_out((), [*ledger.tickets, *proposed])
    changes += _described(ledger, draft, list(proposed.values()), (), proposed=True)
    for entry in _in_order(proposed.values()):
        effects += (one._replace(proposed=True) for one in range_effects.of_entry(catalog, entry, tried))
    for item in result.items:
        if isinstance(item.value, Record) and ledger.catalog.lacks(item):
            effects += range_effects.of_record(catalog, item.value)
    changes = [replace(one, trials=tried.get(one.state.entry.id, ())) for one in changes]
    return sorted(changes, key=lambda change: (change.state.entry.ts, change.state.entry.id)), effects


def _in_order(entries: Iterable[Entry]) -> list[Entry]:
    return sorted(entries, key=lambda entry: (entry.ts, entry.id))


def _described(
    ledger: Ledger, draft: Ledger, entries: Sequence[Entry], unreviewed: Container[str], *, proposed: bool
) -> Iterator[RangeChange]:
    """The decisions among `entries`, and the corrections of decisions that no such decision accounts for."""
    catalog, nearest = draft.catalog, near(ledger)
    decisions = {entry.id for entry in entries if entry.kind == "decision"}
    for entry in entries:
        heir = bodies.fields(entry.body).get("replaced-by")
        is_retraction = entry.kind == "correction" and heir not in decisions
        fixes = [entry.id] if is_retraction else catalog.replacing(entry.id)
        targets = sorted({id_ for fix in fixes for id_ in catalog.parents(fix)})
        rows = [row for row in map(catalog.find, targets) if row and not row.waits_in]
        rows = [row for row in rows if not (row.is_amended and row.id in decisions)]
        if entry.id in decisions or (is_retraction and any(row.kind == "decision" for row in rows)):
            [state] = read.states(draft, [catalog.row(entry.id)])
            if state.amended and decisions.issuperset(state.replaced_by):
                continue  # The range has its later version too.
            is_known = ledger.catalog.find(entry.id) or ledger.catalog.records(PROPOSAL, about=entry.id)
            is_carried = bool(ledger.catalog.waits_in(entry.id)) or not is_known
            close = read.states(ledger, nearest(entry, {*targets, *decisions}))
            old = read.states(draft, rows)
            yield RangeChange(state, old, proposed, is_carried, entry.id in unreviewed, close)


def _in_force(ledger: Ledger, files: Sequence[Change], tip: str, settled: Collection[str]) -> list[Governing]:
    moves, paths = moves_of(ledger), [file.path for file in files]
    # Links go by the names in the work tree, which may have renamed a file or its folder since.
    renamed = (
        name + path.removeprefix(former)
        for path in paths
        for former in (path, *folders_of(path))
        for _, name in moves.routes.get(former, ())
    )
    links: dict[str, list[PathLink]] = defaultdict(list)
    citing = citations_in(ledger, paths, lambda path: ledger.objects.text(f"{tip}:{path}"))
    for link in *citing, *decisions_on(moves, dict.fromkeys([*paths, *renamed]), inside=False):
        if link.is_decision and link.decision not in settled:
            links[link.decision].append(link)
    found = []
    for state in read.states(ledger, list(map(ledger.catalog.row, links))):
        own = links[state.entry.id]
        named = [link for link in own if link.cites == own[0].cites and not link.inferred]
        found.append(
            Governing(
                state,
                list(dict.fromkeys(link.linked for link in named or own)),
                not named,
                own[0].cites or None,
            )
        )
    return sorted(found, key=lambda one: one.inferred)
