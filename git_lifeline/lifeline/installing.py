"""`Lifeline`: setting a clone up, and undoing that."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Self

from git_lifeline.errors import InvalidInput
from git_lifeline.lifeline.handle import Handle
from git_lifeline.report import Reporter
from git_lifeline.store.names import LEDGER

if TYPE_CHECKING:
    from git_lifeline.install.piece import Step


class Installing(Handle):
    """Each of these can be repeated. A step that cannot be done is reported, and stops no other."""

    @classmethod
    def clone(
        cls, url: str, path: str | os.PathLike[str] | None = None, *, reporter: Reporter | None = None
    ) -> Self:
        """Run `git clone` and open the result. Call `init` on it next."""
        from git_lifeline.ops.setup import clone

        return cls.open(clone(url, Path(path) if path else None), reporter=reporter)

    def init(
        self, agents: Sequence[str] = (), *, hooks: bool = False, mcp: bool = True, view: str | None = None
    ) -> list[Step]:
        """Set up the refspec, merge driver and pre-push hook, fetch the ledger, and connect `agents`."""
        from git_lifeline.ops.setup import init

        if self._named and self.line != LEDGER and (agents or hooks):
            hint = "leave out --line, and set LIFELINE_LINE in the agent's environment"
            raise InvalidInput("agent files are committed, so they cannot name a line", hint=hint)
        return init(self._repo(), self._reporter, agents, hooks=hooks, mcp=mcp, view_mode=view)

    def install_hooks(self, client: str, *, local: bool = False, guard: bool = True) -> list[Step]:
        """One agent client's hooks, or for `git` the pre-push hook."""
        from git_lifeline.ops.setup import install_hooks

        return install_hooks(self._repo(), client, local=local, stop_guard=guard)

    def install_rules(self, clients: Sequence[str] = ()) -> list[Step]:
        """Our block in these clients' instruction files; with none, in all five."""
        from git_lifeline.ops.setup import install_rules

        return install_rules(self._repo(), clients)

    def doctor(self) -> list[Step]:
        from git_lifeline.ops.doctor import doctor

        return doctor(self._repo(), self._reporter)

    def uninstall(self, *, everything: bool = False) -> list[Step]:
        """Undo `init`; with `everything`, also in the files that others committed. The ledger stays."""
        from git_lifeline.ops.setup import uninstall

        return uninstall(self._repo(), self._reporter, everything=everything)
