"""`Lifeline`: the ledger as a plain store of ready-made entries."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from git_lifeline.errors import LifelineError
from git_lifeline.lifeline.handle import Handle
from git_lifeline.model.draft import Outcome
from git_lifeline.model.entry import HUMAN, Entry
from git_lifeline.ops.ledger import Ledger
from git_lifeline.store.item import Item


class _Rehearsal(Ledger):
    """A locked ledger that only collects what is added, so that many writes can share their commits."""

    def __init__(self, ledger: Ledger) -> None:
        vars(self).update(vars(ledger))
        self.items: list[Item] = []

    def add(self, items: Iterable[Item], source: str | None = None) -> Sequence[Item]:
        self.items += items
        return ()


class Batch(Handle):
    def append_many(self, entries: Iterable[Entry], *, allow_secret: bool = False) -> list[Outcome]:
        """`append` each entry, in one commit a thread. If any is refused, none is written."""
        from git_lifeline.ops import outbox
        from git_lifeline.ops.write import submit

        batch = list(entries)  # Before the lock is taken, since a generator may use the ledger.
        outcomes: list[Outcome] = []
        repeats: dict[tuple[str, str | None], Outcome] = {}
        with self._ledger(write=True) as ledger, ledger.writing():
            rehearsal = _Rehearsal(ledger)
            for entry in self._reporter.track(batch, "Checking entries", len(batch)):
                keys = [("id", entry.id), *[("dedup", entry.dedup_key)] * bool(entry.dedup_key)]
                if earlier := next((repeats[key] for key in keys if key in repeats), None):
                    outcomes.append(earlier)
                    continue
                agent = entry.agent if self._actor.agent == HUMAN else self._actor.agent
                try:
                    outcome = submit(rehearsal, [entry], agent, allow_secret=allow_secret)
                except LifelineError as error:
                    error.add_note(f"That is entry {len(outcomes) + 1} of the batch. Nothing was written.")
                    raise
                outcomes.append(outcome)
                again = outcome if outcome.status == "proposed" else replace(outcome, status="duplicate")
                repeats |= dict.fromkeys(keys, again)
            # An import leaves out what a ref in a newer format would hold, and we must refuse instead.
            source = None if ledger.skipped else "a batch"
            outbox.deliver(ledger, ledger.add(rehearsal.items, source))
        return outcomes

    def count(self) -> int:
        """How many entries the line holds."""
        with self._ledger() as ledger:
            return ledger.catalog.count()

    def matching(self, prefix: str) -> list[str]:
        """Up to eight of the ids that start with `prefix`."""
        with self._ledger() as ledger:
            return ledger.catalog.matching(prefix.lower()) if prefix else []

    def children(self, id: str) -> list[Entry]:
        """The entries that have this full id as a parent, oldest first."""
        with self._ledger() as ledger:
            return [ledger.catalog.entry(row.id) for row in ledger.catalog.children(id)]
