"""What merging a range of commits would do: to the ledger, and against its decisions."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from git_lifeline.errors import InvalidInput
from git_lifeline.git import diffs, history
from git_lifeline.ledger import intake, retractions
from git_lifeline.ledger.branches import checkout, landing, problems, tickets
from git_lifeline.ledger.marks import Marker
from git_lifeline.ledger.open import Ledger
from git_lifeline.ledger.refresh import in_memory
from git_lifeline.ledger.settings import Settings
from git_lifeline.model import when
from git_lifeline.model.details import details_of
from git_lifeline.model.record import APPROVED, Record
from git_lifeline.store import names, patterns
from git_lifeline.store.item import Item

if TYPE_CHECKING:
    from git_lifeline.checks.findings import Finding

ImportRecords = Callable[[Ledger, str | None, str], Sequence[str]]
"""Imports the records that change between two commits, and returns their ids."""


class Span:
    """The commits that `tip` has and `start` lacks, and the `base` at which the two parted."""

    def __init__(self, ledger: Ledger, start: str | None, tip: str) -> None:
        self._ledger, self.start, self.tip = ledger, start, tip
        self.revisions = [tip, f"^{start}"] if start else [tip]
        self.settings = Settings.at(ledger.repo, start)
        """The start's, so that a range cannot change its own rules."""

    @classmethod
    def named(cls, ledger: Ledger, revisions: str) -> "Span":
        return cls(ledger, *history.resolve_range(ledger.repo, revisions))

    @cached_property
    def base(self) -> str | None:
        repo = self._ledger.repo
        base = self.start and history.merge_base(repo, self.start, self.tip)
        if self.start and not base and repo.is_shallow:
            message = f"this clone is too shallow to hold {self.start:.8}...{self.tip:.8}"
            raise InvalidInput(message, hint="run `git fetch --unshallow`")
        return base

    @cached_property
    def carried(self) -> tuple[dict[str, Item], list[Item]]:
        """The outbox's files that are the range's doing; and what its view would change in the ledger."""
        ledger, path = self._ledger, names.view_name(self._ledger.name)
        before = tickets.trees_at(ledger, filter(None, [self.base]))
        trees = tickets.trees_at(ledger, [self.tip])
        files = tickets.in_tree(ledger, trees[0], before) if trees else {}
        old, new = (commit and ledger.objects.find(f"{commit}:{path}") for commit in (self.base, self.tip))
        viewed = intake.view_items(ledger, new) if new and new != old else ()
        return files, list(filter(ledger.catalog.lacks, viewed))


class Merged(NamedTuple):
    draft: Ledger
    """A copy of the ledger, in memory, as it would be afterwards."""
    items: list[Item]
    """What came in the range's outbox and view."""
    imported: Sequence[str]
    unreviewed: set[str]
    """The entries of the proposals among `items` that nobody has approved yet."""


@contextmanager
def merged(ledger: Ledger, span: Span, import_records: ImportRecords) -> Iterator[Merged]:
    """`ledger` is left as the range's base has it, whatever is checked out."""
    below = problems.new_at(ledger, span.base).values() if span.base else ()
    ledger.check_out((), checkout.receive(ledger, below))
    carried, viewed = span.carried
    items = [*carried.values(), *viewed]
    merge = landing.Merge(span.tip, when.now(), lambda: bool(span.start and span.settings.approve_on_merge))
    proposals = [item.value for item in items if isinstance(item.value, Record)]
    awaiting = (one for one in proposals if not ledger.catalog.records(APPROVED, about=one.id))
    unreviewed = {entry.id for one in awaiting for entry in one.entries}
    with in_memory(ledger.repo, ledger.name, ledger.reporter) as draft:
        draft.check_out((), ledger.tickets)
        draft.add(viewed, "the range")
        landing.take_in(draft, carried, lambda _: merge)
        retractions.carry(draft)
        yield Merged(draft, items, import_records(draft, span.base, span.tip), unreviewed)


def check_range(
    ledger: Ledger,
    span: Span,
    import_records: ImportRecords,
    *,
    approved: bool = True,
    allowed_lines: Sequence[str] | None = None,
) -> list["Finding"]:
    """With `approved`, what merging would approve counts as that. Otherwise it only reminds."""
    if not (patterns.exist(ledger.catalog) or span.settings.also):
        carried, viewed = span.carried
        entries = (entry for item in (*carried.values(), *viewed) for entry in item.entries)
        if not any(details_of(entry.body).has_patterns for entry in entries):
            return []
    with merged(ledger, span, import_records) as result:
        return findings_in(result, span, approved=approved, allowed_lines=allowed_lines)


def findings_in(
    result: Merged, span: Span, *, approved: bool = True, allowed_lines: Sequence[str] | None = None
) -> list["Finding"]:
    from git_lifeline.checks import changes, rules

    draft = result.draft
    draft.settings = span.settings
    draft.check_out((), [*draft.tickets, *result.unreviewed])
    gone = set(Marker(draft).gone_sources)
    if gone and span.base:  # A change cannot switch off a rule that judges it.
        from git_lifeline.ledger.sources.gone import removed_between

        gone -= {id_ for id_, _ in removed_between(draft, span.base, span.tip)}
    found = rules.in_force(draft, allowed_lines, gone)
    if not found.rules:
        return []
    if not approved:
        rules.soften(found, result.unreviewed, rules.UNREVIEWED)
    changed = diffs.between(draft.repo, span.base, span.tip)
    if not (findings := changes.findings(draft, found, changed)):
        return []  # Finding reverts takes a walk through history.
    from git_lifeline.ledger.commits.undone import find_reverted, find_reverts

    reverted = find_reverted(draft, find_reverts(draft, list(filter(None, (span.tip, span.start)))), span.tip)
    rules.soften(found, reverted, rules.REVERTED)
    return changes.findings(draft, found, changed) if reverted else findings
