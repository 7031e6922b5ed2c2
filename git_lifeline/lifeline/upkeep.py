"""`Lifeline`: importing, checking and rebuilding."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING

from git_lifeline.lifeline.handle import Handle

if TYPE_CHECKING:
    from git_lifeline.ops.migrate import Imported
    from git_lifeline.ops.rebuild import Rebuilt
    from git_lifeline.ops.verify import Verified


class Upkeep(Handle):
    def import_view(self, path: str | os.PathLike[str], *, strict: bool = False) -> Imported:
        """Import a LIFELINE.md. Invalid blocks are left out; with `strict`, one of them stops it all."""
        from git_lifeline.ops.migrate import import_view

        with self._ledger(write=True) as ledger:
            return import_view(ledger, Path(path), strict=strict)

    def verify(self, *, mesh: bool = True) -> Verified:
        """Check ids, parents, home threads, refs and the view. Without `mesh`, the line must stand alone."""
        from git_lifeline.ops.verify import verify

        with self._ledger() as ledger:
            return verify(ledger, mesh=mesh)

    def rebuild(self, out: str | os.PathLike[str] | None = None, *, force: bool = False) -> Rebuilt:
        """Restore lost refs, write the view (to `out`, if given) and prune the outbox.

        A block that was edited by hand is dropped only with `force`.
        """
        from git_lifeline.ops.rebuild import rebuild

        return rebuild(self._repo(), self.line, self._reporter, Path(out) if out else None, force=force)

    def reindex(self) -> int:
        """Build the search index from scratch, and return how many entries it holds."""
        from git_lifeline.ops.recall import searcher

        with self._ledger() as ledger:
            return searcher(ledger).reindex()

    @staticmethod
    def merge_views(base: Path, ours: Path, theirs: Path) -> None:
        """Write the union of three views over `ours`. It needs no repository, and moves no ref."""
        from git_lifeline.ops.merge import merge_views

        merge_views(base, ours, theirs)
