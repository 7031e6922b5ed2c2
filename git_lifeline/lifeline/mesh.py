"""`Lifeline`: entries across lines."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from git_lifeline.errors import InvalidInput
from git_lifeline.lifeline.importing import Importing
from git_lifeline.lifeline.relating import Relating

if TYPE_CHECKING:
    from git_lifeline.model.draft import Outcome
    from git_lifeline.ops.mesh import LineSummary, Sighting


class Mesh(Relating, Importing):
    def line_summaries(self, *, mesh: bool = False) -> list[LineSummary]:
        """Every line's size, view and remote; with `mesh`, also its ties to the other lines."""
        from git_lifeline.ops.mesh import summaries

        return summaries(self._repo(), self._reporter, mesh=mesh)

    def where(self, id: str) -> list[Sighting]:
        """Every line's entries with this id, then the promoted copies of them."""
        from git_lifeline.ops.mesh import where

        return where(self._repo(), self._reporter, id)

    def promote(
        self, to: str, *, ids: Sequence[str] = (), kind: str | None = None, allow_secret: bool = False
    ) -> list[Outcome]:
        """Copy entries of this line, by `ids` or every standing one of `kind`, to the line `to`."""
        from git_lifeline.model.draft import tidy_line
        from git_lifeline.ops.promote import chosen, promote

        target = self.on(tidy_line(to, "line"))
        if target.line == self.line:
            raise InvalidInput(
                f"'{to}' is both source and target", hint="name two lines with --from and --to"
            )
        agent = tidy_line(self._actor.agent, "agent")
        with self._ledger() as source:
            entries = chosen(source, [ids] if isinstance(ids, str) else ids, kind)
            with target._ledger(write=True) as ledger:
                return promote(ledger, source, entries, agent, allow_secret=allow_secret)
