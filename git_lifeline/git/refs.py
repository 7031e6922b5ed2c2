"""Listing refs, and moving them by compare-and-swap."""

import os
import re
from collections.abc import Collection, Mapping
from contextlib import suppress

from git_lifeline.git.process import DURABLE, GitError
from git_lifeline.git.repo import Repo

BROKEN = ""
"""The tip of a ref whose file git cannot read."""


def tips(repo: Repo, *prefixes: str) -> dict[str, str]:
    """Map each ref under `prefixes` to its object id, or to BROKEN."""
    result = repo.run("for-each-ref", "--format=%(refname) %(objectname)", *prefixes).checked()
    words = result.text.replace("\n", " ").split(" ")  # Any other white space may be part of a name.
    found = dict(zip(words[::2], words[1::2], strict=False))
    for ref in re.findall(r"ignoring broken ref ([^ \n]+)", result.errors):
        if ref.startswith(prefixes):
            found[ref] = BROKEN
    return found


def target_of(repo: Repo, ref: str) -> str | None:
    """The ref that HEAD, or another symbolic ref, stands for."""
    # Starting git would add a twentieth to a brief. With reftable, HEAD's file names a branch that cannot be.
    with suppress(OSError):
        file = (repo.git_dir if ref == "HEAD" else repo.common_dir) / ref
        text = os.fsdecode(file.read_bytes()).rstrip("\r\n")
        if text.startswith("ref: refs/") and not text.endswith("/.invalid"):
            return text.removeprefix("ref: ")
    return repo.try_git("symbolic-ref", "-q", ref)


def swap(repo: Repo, moves: Mapping[str, tuple[str | None, str]], why: str) -> bool:
    """Move each ref from its expected tip (None: absent) to a new one. All move, or none and False."""
    script = "".join(
        f"update {ref} {new} {old}\n" if old else f"create {ref} {new}\n" for ref, (old, new) in moves.items()
    )
    for _ in range(2):  # A lock may have come and gone, leaving no trace.
        # Detached, and framed by start and commit: if we are killed, git finishes or aborts, and unlocks.
        result = repo.run(
            *("-c", "core.fsync=reference", *DURABLE, "update-ref", "--create-reflog", "-m", why, "--stdin"),
            stdin=f"start\n{script}commit\n".encode(),
            detached=True,
        )
        if result.status == 0:
            return True
        if result.status < 0:
            break  # Killed by a signal.
        from git_lifeline.git import locks

        now = tips(repo, os.path.commonpath(list(moves)).replace(os.sep, "/"))
        if locks.find(repo, moves) or any(now.get(ref) != old for ref, (old, _) in moves.items()):
            locks.free_stale(repo, moves)
            return False
    raise GitError("update-ref", result.errors)


def assign(repo: Repo, targets: Mapping[str, str | None]) -> None:
    """Set or delete refs unconditionally. For tracking copies only; ledger refs move by `swap`."""
    script = "".join(f"update {ref} {oid}\n" if oid else f"delete {ref}\n" for ref, oid in targets.items())
    if script:
        repo.git("update-ref", "--stdin", stdin=script.encode())


def logged(repo: Repo, *prefixes: str) -> dict[str, list[str]]:
    """The tips in each reflog file under `prefixes`, oldest first. These outlive a ref file that was lost."""
    logs = repo.common_dir / "logs"
    found = {}
    for file in (file for prefix in prefixes for file in (logs / prefix).rglob("*")):
        if file.is_file() and (moves := re.findall(r"(?m)^\w+ (\w+) ", file.read_text("ascii", "replace"))):
            found[file.relative_to(logs).as_posix()] = moves
    return found


def expire_reflog(repo: Repo, ref: str) -> None:
    if repo.try_git("reflog", "exists", ref) is not None:
        repo.git("reflog", "expire", "--expire=all", ref)


def containing(repo: Repo, commits: Collection[str], *prefixes: str) -> list[str]:
    """The refs that lead to any of `commits`."""
    options = [f"--contains={commit}" for commit in commits]
    return repo.git("for-each-ref", "--format=%(refname)", *options, *prefixes).split() if commits else []


def stashes(repo: Repo) -> list[str]:
    return (repo.try_git("log", "--walk-reflogs", "--format=%gd", "refs/stash", "--") or "").split()


def any_contains(repo: Repo, commit: str, *prefixes: str) -> bool:
    return bool(repo.try_git("for-each-ref", "--count=1", f"--contains={commit}", *prefixes))
