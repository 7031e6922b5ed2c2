"""Reading a branch's reflog, or HEAD's: the only account of how a branch came to be where it is."""

import re
from typing import NamedTuple

from git_lifeline.git.repo import Repo

_MOST = 5000
_COMMITTED = r"(commit|cherry-pick|revert|am)\b|[^:]*\((pick|continue|squash|fixup|reword)\):"


class Step(NamedTuple):
    commit: str
    time: int
    message: str

    @property
    def made_a_commit(self) -> bool:
        """As opposed to moving to one that was there. A rebase with nothing to replay ends on its base."""
        rebased = re.search(r"\(finish\): \S+ onto (\w+)", self.message)
        return rebased[1] != self.commit if rebased else bool(re.match(_COMMITTED, self.message))


def steps(repo: Repo, ref: str) -> list[Step]:
    """Oldest first."""
    options = f"--walk-reflogs --no-show-signature --no-color --date=unix --max-count={_MOST}"
    listing = repo.try_git("log", *options.split(), "--format=%H %gd %gs", ref, "--") or ""
    found = re.findall(r"(?m)^(\w+) [^ ]*@\{(\d+)\} (.*)", listing)
    return [Step(commit, int(time), message) for commit, time, message in reversed(found)]
