"""`Lifeline`: the ledger as a plain store of ready-made entries."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from git_lifeline.lifeline.handle import Handle
from git_lifeline.model.entry import HUMAN, Entry

if TYPE_CHECKING:
    from git_lifeline.model.draft import Outcome


class Batch(Handle):
    def append(self, entry: Entry, *, allow_secret: bool = False) -> Outcome:
        """Record an entry with its id unchanged. The policy applies to our agent, else to the entry's."""
        return self.append_many([entry], allow_secret=allow_secret)[0]

    def append_many(self, entries: Iterable[Entry], *, allow_secret: bool = False) -> list[Outcome]:
        """`append` each entry, in one commit a thread. If any is refused, none is written."""
        from git_lifeline.ops.write import submit_many

        ours = self._actor.agent
        writes = [([entry], entry.agent if ours == HUMAN else ours) for entry in entries]
        with self._ledger(write=True) as ledger:
            return submit_many(ledger, writes, allow_secret=allow_secret)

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
