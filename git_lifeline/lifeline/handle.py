"""What every part of `Lifeline` shares: the repository, the line and who is writing."""

import copy
import os
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Self

from git_lifeline.errors import InvalidInput
from git_lifeline.git.repo import Repo
from git_lifeline.model.actor import Actor
from git_lifeline.model.entry import HUMAN
from git_lifeline.ops.ledger import Ledger, open_ledger, split_id
from git_lifeline.report import Reporter
from git_lifeline.store import names


class Handle:
    """Holds nothing open between calls, so it needs no closing and threads may share it."""

    def __init__(self, repo: Repo, line: str | None, actor: Actor, reporter: Reporter) -> None:
        self._location = repo
        self._named = line is not None
        self._actor = actor
        self._reporter = reporter
        self.line = names.check_line(line or os.environ.get("LIFELINE_LINE") or names.LEDGER)

    @classmethod
    def open(
        cls,
        path: str | os.PathLike[str] | None = None,
        line: str | None = None,
        *,
        author: str | None = None,
        agent: str = HUMAN,
        provider: str = "none",
        model: str | None = None,
        reporter: Reporter | None = None,
    ) -> Self:
        """Open the repository around `path` (default: the current folder).

        `line` defaults to $LIFELINE_LINE, else `ledger`; `author` to $LIFELINE_AUTHOR, else git's identity.
        Any `agent` but `human` is subject to the write policy.
        """
        return cls(Repo.discover(path), line, Actor(author, agent, provider, model), reporter or Reporter())

    @property
    def work_tree(self) -> Path | None:
        return self._location.work_tree

    def on(self, line: str) -> Self:
        """The same repository and writer, on another line."""
        return type(self)(self._location, line, self._actor, self._reporter)

    def acting_as(
        self, agent: str, *, author: str | None = None, provider: str = "none", model: str | None = None
    ) -> Self:
        """The same repository and line, with another writer."""
        other = copy.copy(self)
        other._actor = Actor(author or self._actor.author, agent, provider, model)
        return other

    def _repo(self) -> Repo:
        return self._location.fresh()

    def _ledger(self, *, write: bool = False) -> AbstractContextManager[Ledger]:
        return open_ledger(self._repo(), self.line, self._reporter, write=write)

    def _locate(self, id_: str) -> tuple[Self, str]:
        """Follow `line:id` to its line."""
        line, prefix = split_id(id_, self.line)
        return self if line == self.line else self.on(line), prefix

    def _project_path(self, path: str | os.PathLike[str]) -> str:
        """A path that is absolute, or relative to the top of the work tree, as the ledger spells it."""
        root = self._location.root
        # Symbolic links above the work tree must not count, but one inside it is a path of its own.
        full = Path(os.path.normpath(root / path))
        for candidate in (full, full.resolve()):
            if candidate.is_relative_to(root):
                return candidate.relative_to(root).as_posix()
        raise InvalidInput(f"{path} is outside the repository", hint=f"give a path under {root}")
