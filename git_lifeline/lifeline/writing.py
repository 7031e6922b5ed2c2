"""`Lifeline`: recording entries."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from git_lifeline.lifeline.handle import Handle

if TYPE_CHECKING:
    from git_lifeline.model.draft import Outcome
    from git_lifeline.ops.write import Writer


class Writing(Handle):
    @contextmanager
    def _writer(self, allow_secret: bool, commit: str | None = None) -> Iterator[Writer]:
        from git_lifeline.ops.write import Writer

        with self._ledger(write=True) as ledger:
            yield Writer(ledger, self._actor, allow_secret=allow_secret, commit=commit)

    def log(
        self,
        kind: str,
        summary: str,
        body: str = "",
        *,
        thread: str | None = None,
        parents: Sequence[str] = (),
        replaces: str | None = None,
        paths: Sequence[str | os.PathLike[str]] = (),
        commit: str | None = None,
        dedup_key: str | None = None,
        propose: bool = False,
        allow_secret: bool = False,
    ) -> Outcome:
        """Record an entry, or with `propose` queue it for review.

        `paths` start at the top of the work tree. `commit` is the revision that it explains, if not HEAD.
        """
        from git_lifeline.model.draft import Draft
        from git_lifeline.ops.record import record

        linked = [self._project_path(path) for path in ([paths] if isinstance(paths, str) else paths)]
        draft = Draft(kind, summary, body, thread, parents, replaces, linked, dedup_key)
        with self._writer(allow_secret, commit) as writer:
            return record(writer, draft, propose=propose)

    def retract(
        self, id: str, body: str, *, summary: str | None = None, allow_secret: bool = False
    ) -> Outcome:
        """Supersede an entry without replacing it. Retracting a correction restores what it superseded."""
        from git_lifeline.ops.record import retract

        home, prefix = self._locate(id)
        with home._writer(allow_secret) as writer:
            return retract(writer, prefix, body, summary)

    def pin(self, id: str, body: str = "", *, allow_secret: bool = False) -> Outcome:
        """Put a decision first in every brief."""
        from git_lifeline.ops.record import pin

        home, prefix = self._locate(id)
        with home._writer(allow_secret) as writer:
            return pin(writer, prefix, body)

    def unpin(self, id: str, body: str = "", *, allow_secret: bool = False) -> Outcome:
        from git_lifeline.ops.record import unpin

        home, prefix = self._locate(id)
        with home._writer(allow_secret) as writer:
            return unpin(writer, prefix, body)

    def checkpoint(
        self,
        thread: str | None = None,
        *,
        goal: Sequence[str] = (),
        done: Sequence[str] = (),
        next: Sequence[str] = (),
        blocked: Sequence[str] = (),
        tried: Sequence[str] = (),
        summary: str | None = None,
        parents: Sequence[str] = (),
        allow_secret: bool = False,
    ) -> Outcome:
        """Record where a thread stands. `goal` and `tried` carry over unless restated."""
        from git_lifeline.model.checkpoint import Progress
        from git_lifeline.ops.record import checkpoint

        with self._writer(allow_secret) as writer:
            return checkpoint(writer, thread, Progress(goal, done, next, blocked, tried), summary, parents)

    def close(self, thread: str, body: str = "", *, allow_secret: bool = False) -> Outcome:
        """End a thread, named or belonging to an open entry."""
        from git_lifeline.ops.record import close

        home, name = self._locate(thread)
        with home._writer(allow_secret) as writer:
            return close(writer, name, body)
