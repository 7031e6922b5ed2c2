"""Describing changes to the code so that they are known again after a rebase or a squash."""

from collections.abc import Sequence

from git_lifeline.git import history
from git_lifeline.git.history import Commit
from git_lifeline.git.repo import Repo
from git_lifeline.model.branch import Patch
from git_lifeline.model.digest import sha256
from git_lifeline.store import names

# A merge rewrites the views, and CI prunes the outbox.
_CODE = (":(top,exclude,glob)LIFELINE*.md", f":(top,exclude){names.PROJECT_FOLDER}/")


def files_hash(paths: Sequence[str]) -> str:
    code = sorted(path for path in paths if not names.is_bookkeeping(path))
    return sha256("\0".join(code).encode(errors="replace"))[:12]


def of_commits(repo: Repo, commits: Sequence[Commit]) -> list[Patch]:
    ids = history.patch_ids(repo, [commit.id for commit in commits], _CODE)
    return [Patch(one.id, ids.get(one.id, ""), files_hash([*one.changes])) for one in commits]


def of_diff(repo: Repo, start: str, tip: str) -> Patch:
    options = "-r -z --name-only --no-renames --ignore-submodules=none"
    listing = repo.run("diff-tree", *options.split(), start, tip).checked().data.decode(errors="replace")
    return Patch(start, history.patch_id(repo, start, tip, _CODE), files_hash(listing.split("\0")[:-1]))
