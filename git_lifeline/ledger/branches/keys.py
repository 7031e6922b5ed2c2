"""A branch's key. Names are reused and renamed, so git keeps the key in the branch's own config section."""

import os

from git_lifeline.git.repo import Repo
from git_lifeline.model.digest import sha256
from git_lifeline.model.entry import is_id


def _setting(branch: str) -> str:
    return f"branch.{branch}.lifeline"


def key_of(repo: Repo, branch: str) -> str | None:
    key = repo.config.get(_setting(branch))
    return key if key and is_id(key) else None


def local_keys(repo: Repo) -> dict[str, str]:
    """Each key that a branch of this clone has, with that branch's name."""
    return {
        key: name for name in repo.config.subsections("branch", "lifeline") if (key := key_of(repo, name))
    }


def new_key(repo: Repo, branch: str) -> str:
    key = os.urandom(32).hex()
    repo.config.set(_setting(branch), key)
    return key


def drop_key(repo: Repo, branch: str) -> None:
    repo.config.unset(_setting(branch))


def detached_key(commit: str) -> str:
    return sha256(f"detached {commit}".encode())
