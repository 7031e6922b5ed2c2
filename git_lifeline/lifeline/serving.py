"""`Lifeline`: what a server must know before it acts for somebody else."""

from git_lifeline.errors import InvalidInput
from git_lifeline.git import worktree
from git_lifeline.lifeline.handle import Handle
from git_lifeline.store import names


class Serving(Handle):
    def is_public(self) -> bool:
        """Whether whoever has the code may have this line: neither local nor bound to another remote."""
        with self._ledger() as ledger:
            # Whoever can clone a bare repository can fetch the lines that were pushed to it.
            return ledger.binding.public or not (self.work_tree or ledger.binding.bound)

    def author(self) -> str | None:
        """Who new entries would be by. None, where git knows nobody and no author was given."""
        from git_lifeline.ops.write import author_of

        try:
            return author_of(self._actor, worktree.identity(self._repo()))
        except InvalidInput:
            return None

    def is_ledger_commit(self, commit: str) -> bool:
        """Whether a commit, by its full id, stores entries of some line instead of code."""
        found = self._repo().try_git(
            "for-each-ref", "--count=1", f"--contains={commit}", names.LOCAL, names.TRACKING
        )
        return bool(found)
