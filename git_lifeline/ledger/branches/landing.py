"""Landing: an entry is shared, and in force everywhere, once a trunk has its ticket."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from functools import cache, partial
from typing import NamedTuple

from git_lifeline.errors import InvalidInput
from git_lifeline.git import history
from git_lifeline.git.objects import BadObject
from git_lifeline.git.repo import TEAM_CONFIG, Config
from git_lifeline.ledger import intake
from git_lifeline.ledger.branches import checkpoints, sharing, tickets
from git_lifeline.ledger.open import Ledger
from git_lifeline.ledger.settings import APPROVE_ON_MERGE
from git_lifeline.model import body as bodies
from git_lifeline.model import when
from git_lifeline.model.branch import GUEST, TOOL, branch_thread, by_tool, pending_of
from git_lifeline.model.details import details_of
from git_lifeline.model.entry import Entry
from git_lifeline.model.record import APPROVED, LANDED, PROPOSAL, REJECTED, Record
from git_lifeline.model.replacing import replacing
from git_lifeline.store import facts, standing, waiting
from git_lifeline.store.catalog import Catalog
from git_lifeline.store.item import Item


class Merge(NamedTuple):
    """The commit that brought a ticket to a trunk."""

    commit: str
    ts: datetime
    approves: Callable[[], bool]


def land_merged(ledger: Ledger) -> None:
    """Take in what the trunks' outboxes have gained, and land it."""
    db, tips = ledger.catalog.db, ledger.trunks.tips
    seen = db.get(facts.OUTBOXES)
    now = {tree: tip for tip in tips for tree in tickets.trees_at(ledger, [tip])}
    if now.keys() - seen.keys():
        with ledger.writing():
            known = [tree for tree in seen if ledger.objects.find(tree)]
            for tree in now.keys() - seen.keys():
                items = tickets.in_tree(ledger, tree, known)
                take_in(ledger, items, _merges(ledger, now[tree], seen.values()))
            retire_overtaken(ledger, waiting.amended_twins(ledger.catalog))
            ledger.catalog.db.set(facts.OUTBOXES, now)


def take_in(ledger: Ledger, items: Mapping[str, Item], merge_of: Callable[[str], Merge]) -> None:
    """`items` are by their files' paths, and `merge_of` says how such a file arrived."""
    catalog = ledger.catalog
    intake.replicate(ledger, items.values(), tickets.folder_of(ledger))
    paths = {item.value.id: path for path, item in items.items() if item.entries}
    entries = [item.value for item in items.values() if isinstance(item.value, Entry)]
    news: list[Entry | Record] = [
        _note(group, merge_of(paths[group[0].id])) for group in together(_unlanded(catalog, entries))
    ]
    for path, (record, _) in items.items():
        if isinstance(record, Record) and record.type == PROPOSAL:
            news += _arrival(catalog, record, path, merge_of)
    # The writer of a branch's checkpoints, such as a cloud agent, may never see the merge.
    for key in filter(None, {catalog.unmerged_branch(one.id) for one in entries if one.kind == "checkpoint"}):
        own = [entry for entry in entries if details_of(entry.body).branch == key]
        merge = merge_of(paths[max(own, key=lambda entry: entry.ts).id])
        threads = (one.thread for one in own if one.code and one.thread == branch_thread(one.code.branch))
        news += checkpoints.closing(catalog, key, next(threads, "-"), merge.commit, merge.ts)
    ledger.add(map(Item.of, news), "a merge")
    apply_approvals(ledger)


def _unlanded(catalog: Catalog, entries: Iterable[Entry]) -> list[Entry]:
    """A landing that somebody retracted is not made again."""
    void = standing.for_redacted(catalog.db)
    return [one for one in entries if pending_of(one) and not (one.id in void or catalog.landings_of(one.id))]


def _arrival(
    catalog: Catalog, proposal: Record, path: str, merge_of: Callable[[str], Merge]
) -> Iterator[Record]:
    known = {one.type for one in catalog.records(LANDED, APPROVED, REJECTED, about=proposal.id)}
    if LANDED in known and known & {APPROVED, REJECTED}:
        return
    merge = merge_of(path)
    if LANDED not in known:
        yield Record(LANDED, proposal.id, merge.ts, TOOL, commit=merge.commit)
    if not known & {APPROVED, REJECTED} and merge.approves():
        yield Record(APPROVED, proposal.id, merge.ts, TOOL, commit=merge.commit)


def apply_approvals(ledger: Ledger) -> None:
    """Record the entries of approved proposals: waiting as those do, or landed if they are merged."""
    with ledger.writing():
        catalog = ledger.catalog
        items: list[Item] = []
        places: dict[str, str] = {}
        for place, proposal in waiting.approved(catalog):
            entries = list(map(Item.of, proposal.entries))
            if place == GUEST:
                ledger.add_guests(entries)
            else:
                items += entries
                places |= {item.path: place for item in entries}
        for landed in waiting.approved_and_merged(catalog):
            for proposal in catalog.records(PROPOSAL, about=landed.id)[:1]:
                merge = Merge(landed.commit, landed.ts, bool)
                notes = (_note(group, merge) for group in together(_unlanded(catalog, proposal.entries)))
                items += map(Item.of, (*proposal.entries, *notes))
        ledger.add(items, "a merge", places)
        sharing.share_unsent(ledger)
        ledger.catalog.db.set(facts.SETTLED, ledger.catalog.last_record())


def retire_overtaken(ledger: Ledger, pairs: Iterable[tuple[str, str]]) -> None:
    """A branch that was stacked on another may bring a ticket which that one has since replaced."""
    catalog = ledger.catalog
    corrections = []
    for old, new in pairs:
        heir = catalog.entry(new)
        fix = replacing(heir, catalog.row(old), is_amended=old in details_of(heir.body).amends)
        corrections.append(Item.of(replace(fix, body=bodies.without_last_field(fix.body, "pending"), id="")))
    if corrections:
        ledger.add(corrections, "a merge")


def together(entries: Sequence[Entry]) -> Iterable[list[Entry]]:
    """Group `entries` as they land: each with the corrections that retire what it replaces."""
    groups = {entry.id: [entry] for entry in entries}
    for entry in sorted(entries, key=lambda entry: entry.id):
        heir = bodies.fields(entry.body).get("replaced-by") if entry.kind == "correction" else None
        if heir in groups:
            groups[heir] += groups.pop(entry.id)
    return groups.values()


def summary_for(entry: Entry) -> str:
    pending = pending_of(entry)
    return f"Landed: {entry.id[:8]}" + (f" from {pending.branch}" if pending else "")


def _note(group: Sequence[Entry], merge: Merge) -> Entry:
    body = bodies.compose({"lands": group[0].id, "landed-in": merge.commit})
    return by_tool(summary_for(group[0]), body, [entry.id for entry in group], merge.ts)


def _adding_commits(ledger: Ledger, revisions: Sequence[str]) -> dict[str, str]:
    """For each ticket's path, the first commit on the first-parent line that added it."""
    options = "--ignore-missing", "--first-parent", "--diff-merges=first-parent", "--diff-filter=A"
    found = history.log(ledger.repo, revisions, *options, paths=[tickets.folder_of(ledger)])
    return {path: commit.id for commit in found for path in commit.changes}


def _merges(ledger: Ledger, tip: str, earlier_tips: Iterable[str]) -> Callable[[str], Merge]:
    """History is walked only if a ticket has no landing yet."""
    repo = ledger.repo

    @cache
    def commits() -> dict[str, str]:
        return _adding_commits(ledger, [tip, *(f"^{one}" for one in earlier_tips)])

    @cache
    def times() -> dict[str, int]:
        return history.times_of(repo, {tip, *commits().values()})

    @cache
    def is_set_in(config: str) -> bool:
        try:
            return Config(repo, partial(ledger.objects.read, config)).flag(APPROVE_ON_MERGE)
        except (InvalidInput, BadObject):
            return False

    def merge_of(path: str) -> Merge:
        commit = commits().get(path, tip)

        def approves() -> bool:
            """By the first parent's settings, so that a merge cannot approve itself."""
            config = path in commits() and ledger.objects.find(f"{commit}^:{TEAM_CONFIG}")
            return bool(config and is_set_in(config))

        return Merge(commit, when.of_commit(times()[commit]), approves)

    return merge_of
