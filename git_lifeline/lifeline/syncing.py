"""`Lifeline`: remotes, and the guard."""

from __future__ import annotations

import os
from datetime import datetime
from typing import TYPE_CHECKING

from git_lifeline.lifeline.sessions import Sessions
from git_lifeline.model.when import parse_since
from git_lifeline.store.binding import binding_of

if TYPE_CHECKING:
    from git_lifeline.ops.guard.judge import Verdict
    from git_lifeline.ops.link import Moved


class Syncing(Sessions):
    """Opened on a line by name, these move that line alone, and share it if it was local.

    Otherwise they move every line that has a remote. With a `timeout` they never prompt. If any line
    fails they raise SyncFailed, whose `moved` has the whole account.
    """

    def push(
        self, remote: str | None = None, *, move: bool = False, timeout: float | None = None
    ) -> list[Moved]:
        """Send entries. With `move`, `remote` becomes the line's remote in place of the one it had."""
        return self._sync(remote, timeout, send=True, receive=False, move=move)

    def pull(self, remote: str | None = None, *, timeout: float | None = None) -> list[Moved]:
        """Fetch entries, and refresh the views."""
        return self._sync(remote, timeout, send=False, receive=True)

    def sync(
        self,
        remote: str | None = None,
        *,
        folder: str | os.PathLike[str] | None = None,
        timeout: float | None = None,
    ) -> list[Moved]:
        """Pull and push: with `remote`, through `folder`, or with neither wherever each line syncs."""
        from git_lifeline.ops.sync import NoRemote, SyncFailed

        if folder is not None:
            return self.sync_folder(folder)
        try:
            moved = [] if remote else self.sync_folder()
        except SyncFailed as error:  # A folder that is not mounted must not hold up the remote.
            moved = list(error.moved)
        try:
            # A local line that was named for its folder's sake must not be published by the same words.
            if not (moved and self._named and binding_of(self._repo(), self.line).local):
                moved += self._sync(remote, timeout, send=True, receive=True)
        except NoRemote:
            if not moved:
                raise
        except SyncFailed as error:
            moved += error.moved
        if any(each.error for each in moved):
            raise SyncFailed(moved)
        return moved

    def _sync(self, remote: str | None, timeout: float | None, **direction: bool) -> list[Moved]:
        from git_lifeline.ops.sync import sync

        line = self.line if self._named else None
        return sync(self._repo(), self._reporter, line, remote, timeout=timeout, **direction)

    def guard_push(self, remote: str | None, stdin: str) -> Verdict:
        """Act as the pre-push hook, given its first argument and input. With no `remote`, only judge."""
        from git_lifeline.ops.guard.judge import guard_push
        from git_lifeline.ops.guard.prepush import parse_updates

        return guard_push(self._repo(), self._reporter, remote, parse_updates(stdin))

    def guard_range(self, revisions: str) -> Verdict:
        """Judge every commit in `A..B`."""
        from git_lifeline.ops.guard.judge import guard_range

        return guard_range(self._repo(), self._reporter, revisions)

    def wrote_since(self, since: str | datetime, *, require: str = "any") -> bool:
        """Whether there is an entry or a proposal since then; with `require="checkpoint"`, a checkpoint."""
        from git_lifeline.ops.guard.judge import wrote_since

        with self._ledger() as ledger:
            return wrote_since(ledger, parse_since(since), require)
