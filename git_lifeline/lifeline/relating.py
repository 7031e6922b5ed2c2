"""`Lifeline`: typed relations, and the graph that they make."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from git_lifeline.errors import InvalidInput
from git_lifeline.lifeline.writing import Writing

if TYPE_CHECKING:
    from git_lifeline.model.draft import Outcome
    from git_lifeline.model.graph import Graph


class Relating(Writing):
    def relate(
        self, source: str, target: str, rel: str = "depends_on", body: str = "", *, allow_secret: bool = False
    ) -> Outcome:
        """Record that `source` depends_on, implements, tests_covers or supersedes `target`."""
        from git_lifeline.ops.graph import relate

        (home, source), (other, target) = self._locate(source), self._locate(target)
        if home.line != other.line:
            hint = f"copy one end first: `git lifeline promote --from {other.line} --to {home.line} --id ID`"
            raise InvalidInput("a relation joins two entries of one line", hint=hint)
        with home._writer(allow_secret) as writer:
            return relate(writer, source, target, rel, body)

    def graph(
        self,
        *,
        depends_on: str | None = None,
        dependents: str | None = None,
        of: str | None = None,
        depth: int = 1,
        rels: Sequence[str] = (),
    ) -> Graph:
        """The relations within `depth` steps of one entry (0: any number), or with no entry all of them.

        `depends_on` follows that relation forwards and `dependents` backwards, unless `rels` names others.
        `of` follows every relation both ways.
        """
        from git_lifeline.ops.graph import graph

        asked = {"out": depends_on, "in": dependents, "both": of}
        starts = [(direction, *self._locate(id_)) for direction, id_ in asked.items() if id_ is not None]
        if len(starts) > 1:
            raise InvalidInput(
                "a graph has one starting point", hint="give --depends-on, --dependents or --of"
            )
        direction, home, prefix = starts[0] if starts else ("both", self, None)
        rels = [rels] if isinstance(rels, str) else rels or ([] if direction == "both" else ["depends_on"])
        with home._ledger() as ledger:
            return graph(ledger.catalog, prefix, direction, depth, rels)
