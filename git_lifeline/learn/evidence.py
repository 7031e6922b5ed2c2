"""One piece of evidence, and the files that may give some."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from git_lifeline.checks.matching import MAX_FILE, text_of
from git_lifeline.code.links.own_code import is_foreign, marked_foreign
from git_lifeline.git import worktree
from git_lifeline.ledger.open import Ledger
from git_lifeline.model import globs, sources
from git_lifeline.store import sources as stored
from git_lifeline.store.names import is_bookkeeping

NAME = re.compile(r"`[^`\n]+`|\b\w+(?:[a-z\d][A-Z][a-z]|[a-zA-Z\d]_[a-zA-Z]|\(\)|\w\.[A-Z]\w)\w*")
"""What looks like a name from the code, in prose."""


@dataclass(frozen=True, slots=True)
class Evidence:
    type: str
    """`stale`, `decision`, `fix`, `revert`, `guide` or `comment`."""
    source: str
    """A file, a commit, or for the first two types an entry's id."""
    quote: str
    about: str = ""
    """What else is known of it, in our own words."""
    lines: Sequence[str] = ()
    """More of the source, such as the lines that a fix changed."""


class Project:
    """The project's own files, of which those under `path` are asked about."""

    def __init__(self, ledger: Ledger, path: str) -> None:
        self.ledger, self.repo, self.path = ledger, ledger.repo, path
        self.head = ledger.objects.find("HEAD")

    @cached_property
    def tracked(self) -> list[str]:
        return worktree.tracked_files(self.repo)

    @cached_property
    def own(self) -> set[str]:
        paths = [path for path in self.tracked if not (is_foreign(path) or is_bookkeeping(path))]
        return set(paths) - marked_foreign(self.repo, paths)

    def covers(self, path: str) -> bool:
        return path in self.own and globs.matches(self.path, path)

    def text(self, path: str) -> str:
        """Empty for a link, and for a file that is generated, huge or not checked out."""
        file = self.repo.root / path
        if not self.repo.work_tree:
            data = worktree.committed(self.repo, path) or b""
        elif file.is_symlink() or not file.is_file() or file.stat().st_size > MAX_FILE:
            return ""
        else:
            data = file.read_bytes()
        text = re.sub("\r\n?", "\n", text_of(data))
        is_generated = re.search(
            r"@generated|DO NOT EDIT|(?i:auto-?generated|(?:code|file \w+) generated)", text[:1000]
        )
        return "" if is_generated else text

    @cached_property
    def _cited(self) -> list[sources.Source]:
        return stored.ever_cited(self.ledger.catalog)

    @cached_property
    def cited_commits(self) -> set[str]:
        return {one["source"] for one in self._cited if sources.is_commit(one)}

    def is_cited(self, quote: str) -> bool:
        """In any file, since guides copy one another."""
        earlier = (one["quote"] for one in self._cited if not sources.is_commit(one))
        return any(sources.holds(quote, one) or sources.holds(one, quote) for one in earlier)
