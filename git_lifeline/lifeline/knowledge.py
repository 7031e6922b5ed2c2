"""`Lifeline`: why a file is as it is, and how well the ledger is kept."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING

from git_lifeline.errors import InvalidInput
from git_lifeline.lifeline.writing import Writing

if TYPE_CHECKING:
    from git_lifeline.model.exam import Exam
    from git_lifeline.model.why import Why
    from git_lifeline.ops.capture import Captured


class Knowledge(Writing):
    def why(self, target: str, *, start: str | os.PathLike[str] = ".", everything: bool = False) -> Why:
        """The decisions in force and the history behind a file, a folder or a revision.

        A path is relative to `start`, which is the top of the work tree unless given. With `everything`,
        nothing is left out, not even entries that were only written nearby.
        """
        from git_lifeline.ops.why.answer import why

        if not target or "\0" in target:
            raise InvalidInput(
                f"{target!r} is neither a path nor a revision", hint="`.` is the whole project"
            )
        path = self._project_path(Path(start, target))
        with self._ledger() as ledger:
            return why(ledger, target, path, everything=everything)

    def capture(self, last: int | None = None) -> Captured:
        """Propose an entry for each commit whose message says why, in the name of the commit's author.

        It reads the `last` so many commits, or else back to the last one captured, and at least 20.
        An author that was given to `open` takes the place of the commits' own.
        """
        from git_lifeline.ops.capture import capture

        with self._ledger(write=True) as ledger:
            return capture(ledger, last, self._actor.author)

    def exam(self, budget: int = 8000) -> Exam:
        """Score the line out of 100, and list its gaps. `budget` is the size of the brief that is judged."""
        from git_lifeline.ops.exam.score import exam

        with self._ledger() as ledger:
            return exam(ledger, budget)
