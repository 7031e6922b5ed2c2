"""Landing the entries of branches that the default branch now holds, and closing those branches' threads."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime
from functools import cache
from typing import NamedTuple

from git_lifeline.git.ancestry import commit_times, is_ancestor
from git_lifeline.ledger import outbox, workflow
from git_lifeline.ledger.branches import default
from git_lifeline.ledger.branches.default import Arrival, DefaultBranch
from git_lifeline.ledger.open import Ledger
from git_lifeline.model import body as bodies
from git_lifeline.model.branch import TOOL, BranchState
from git_lifeline.model.entry import Entry
from git_lifeline.model.record import PROPOSAL, Record
from git_lifeline.model.row import Row
from git_lifeline.store import branches
from git_lifeline.store.catalog import Catalog
from git_lifeline.store.item import Item

History = Sequence[tuple[Record, BranchState]]


class Waiter(NamedTuple):
    """An entry that waits to land, or the newest of a branch's open thread."""

    key: str
    row: Row


def waiters(catalog: Catalog) -> list[Waiter]:
    """A landing that somebody retracted is not made again."""
    rows = (row for row in catalog.waiting() if not catalog.landings_of(row.id))
    found = [Waiter(catalog.branch_key(row.id), row) for row in rows]
    for thread in branches.open_threads(catalog.db):
        row = catalog.row(catalog.threads(thread)[0].newest)
        key, code = branches.key_of_thread(catalog.db, thread, row.micros), catalog.entry(row.id).code
        names = {state.name for _, state in branches.history_of(catalog.db, key or "")}
        # Whoever writes in it from another branch, or retracts its closing, wants it open.
        if key and row.kind != "correction" and code and code.branch in names:
            found.append(Waiter(key, row._replace(pending=None)))
    return found


def together(catalog: Catalog, rows: Sequence[Row]) -> Iterator[list[Row]]:
    """Group `rows` as they land: each decision with the correction that retires what it replaces."""
    left = {row.id: row for row in rows}
    for row in sorted(rows, key=lambda row: row.kind != "decision"):
        if row.id in left:
            yield [left.pop(id_) for id_ in (row.id, *catalog.replacing(row.id)) if id_ in left]


def landing_fields(group: Sequence[Row]) -> tuple[str, dict[str, str], list[str]]:
    """The summary, fields and parents of the note that lands them."""
    first = group[0]
    return f"Landed: {first.id[:8]} from {first.pending}", {"lands": first.id}, [row.id for row in group]


def land_merged(ledger: Ledger, waiting: Sequence[Waiter], tips: Sequence[str]) -> None:
    """Record what the default branch, at `tips`, now holds."""
    catalog = ledger.catalog
    evidence = _Evidence(ledger, tips, waiting)
    notes = []
    keys = {row.id: key for key, row in waiting}
    for group in together(catalog, [row for _, row in waiting if row.pending]):
        if commit := evidence.landing(keys[group[0].id], group[0]):
            notes.append(evidence.note(commit, *landing_fields(group)))
    for key, row in waiting:
        if not row.pending and (commit := evidence.landing(key, row)):
            fields = {"thread": row.thread, "closed": "true"}
            notes.append(evidence.note(commit, f"Closed: {row.thread}, which is merged", fields, [row.id]))
    if notes:
        ledger.add(map(Item.of, notes), "the default branch")


def has_landed(ledger: Ledger, state: BranchState) -> bool:
    return bool(DefaultBranch(ledger.repo, workflow.default_tips(ledger), [state]).arrival(state))


def squashes_in(ledger: Ledger, tip: str) -> set[str]:
    """The commits on the way to `tip` that are the squash of a branch with pending entries."""
    catalog = ledger.catalog
    keys = {catalog.branch_key(row.id) for row in catalog.waiting()}
    states = [state for key in keys for _, state in branches.history_of(catalog.db, key)]
    arrivals = map(DefaultBranch(ledger.repo, [tip], states).arrival, states)
    return {arrival.commit for arrival in arrivals if arrival and arrival.patches}


class _Evidence:
    def __init__(self, ledger: Ledger, tips: Sequence[str], waiting: Sequence[Waiter]) -> None:
        self._ledger, db = ledger, ledger.catalog.db
        self._histories = {key: branches.history_of(db, key) for key in {key for key, _ in waiting}}
        states = [state for each in self._histories.values() for _, state in each]
        names = {
            name
            for one in states
            for patch in (*one.commits, *one.diffs)
            for name in (patch.commit, patch.id)
        }
        # A branch can also get in inside another's squash: one stacked on it, or one that it was merged into.
        others = [
            state for key in sorted(branches.sharing(db, names)) for _, state in branches.history_of(db, key)
        ]
        self._default = DefaultBranch(ledger.repo, tips, [*states, *others])
        self._squashes = [one for one in map(self._default.arrival, others) if one and one.patches]
        self._arrival = cache(lambda state: self._default.arrival(state, self._squashes))
        self._outbox = default.outbox_files(ledger, tips) if waiting else {}
        self._time = cache(lambda commit: commit_times(ledger.repo, "--no-walk", commit, "--")[commit])

    def landing(self, key: str, row: Row) -> str | None:
        """The commit that brought in an entry's outbox file, or its branch as it was then or later."""
        history = self._histories[key]
        start = max((place for place, (record, _) in enumerate(history) if record.ts <= row.ts), default=0)
        for place in range(start, len(history)):
            state = history[place][1]
            if (arrival := self._arrival(state)) and self._was_final(state, arrival, history[place + 1 :]):
                return arrival.commit
        return self._carried(row)

    def _was_final(self, state: BranchState, arrival: Arrival, later: History) -> bool:
        """Whether the branch ended there when it was merged. Otherwise only its start was cherry-picked."""
        pushes = [
            (record, one)
            for record, one in later
            if one.tip != state.tip and (one.pushed or not state.pushed)
        ]
        if not pushes:
            return True
        record, following = pushes[0]
        # A commit that was merged as it is does not say when.
        is_dated = arrival.commit not in {state.tip, *(patch.commit for patch in state.commits)}
        return (is_dated and self._time(arrival.commit) + 1 < record.ts.timestamp()) or bool(
            following.base and is_ancestor(self._ledger.repo, arrival.commit, following.base)
        )

    def _carried(self, row: Row) -> str | None:
        if not self._outbox:
            return None
        catalog = self._ledger.catalog
        carriers: list[Entry | Record] = [catalog.entry(row.id), *catalog.records(PROPOSAL, about=row.id)]
        return next(
            filter(None, (self._outbox.get(outbox.file_name(Item.of(one))) for one in carriers)), None
        )

    def note(self, commit: str, summary: str, fields: Mapping[str, str], parents: Sequence[str]) -> Entry:
        return Entry(
            kind="note",
            author=TOOL,
            agent=TOOL,
            model="none",
            summary=summary,
            body=bodies.compose({**fields, "landed-in": commit}),
            parents=parents,
            ts=datetime.fromtimestamp(self._time(commit), UTC),
            checksummed=True,
        )
