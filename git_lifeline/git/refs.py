"""Listing refs, and moving them by compare-and-swap."""

import re
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress

from git_lifeline.git.process import GitError
from git_lifeline.git.repo import Repo

BROKEN = ""
"""The tip of a ref whose file git cannot read."""

_STALE_AFTER = 2.0


def tips(repo: Repo, *prefixes: str) -> dict[str, str]:
    """Map each ref under `prefixes` to its object id, or to BROKEN."""
    result = repo.run("for-each-ref", "--format=%(refname) %(objectname)", *prefixes).checked()
    words = result.text.split()
    found = dict(zip(words[::2], words[1::2], strict=True))
    for ref in re.findall(r"ignoring broken ref (\S+)", result.errors):
        if ref.startswith(prefixes):
            found[ref] = BROKEN
    return found


def swap(repo: Repo, moves: Mapping[str, tuple[str | None, str]], why: str) -> bool:
    """Move each ref from its expected tip (None: absent) to a new one. All move, or none and False."""
    script = "".join(
        f"update {ref} {new} {old}\n" if old else f"create {ref} {new}\n" for ref, (old, new) in moves.items()
    )
    # Detached, and framed by start and commit: if we are killed, git finishes or aborts, and unlocks.
    result = repo.run(
        *("-c", "core.fsync=reference", "update-ref", "--create-reflog", "-m", why, "--stdin"),
        stdin=f"start\n{script}commit\n".encode(),
        detached=True,
    )
    if result.status == 0:
        return True
    if ".lock': File exists" in result.errors:
        free_stale_locks(repo, moves)
    elif not re.search(
        "but expected|already exists|unable to resolve reference|cannot lock references", result.errors
    ):
        raise GitError("update-ref", result.errors)
    return False


def free_stale_locks(repo: Repo, patterns: Iterable[str]) -> bool:
    """Unlock these refs, which must be ours and may end in `*`, and say whether any needed it.

    git holds a ref's lock for milliseconds, so an old one belongs to a process that died.
    """
    freed = False
    for pattern in patterns:
        for lock in repo.common_dir.glob(pattern.replace("*", "**/*") + ".lock"):
            with suppress(FileNotFoundError):
                if time.time() - lock.stat().st_mtime > _STALE_AFTER:
                    lock.unlink()
                    freed = True
    return freed


def assign(repo: Repo, targets: Mapping[str, str | None]) -> None:
    """Set or delete refs unconditionally. For tracking copies only; ledger refs move by `swap`."""
    script = "".join(f"update {ref} {oid}\n" if oid else f"delete {ref}\n" for ref, oid in targets.items())
    if script:
        repo.git("update-ref", "--stdin", stdin=script.encode())


def logged(repo: Repo, prefix: str) -> dict[str, str]:
    """The last tip in each reflog file under `prefix`. These outlive a ref file that was lost."""
    logs = repo.common_dir / "logs"
    found = {}
    for file in (logs / prefix).rglob("*"):
        if file.is_file() and (moves := re.findall(rb"(?m)^\w+ (\w+) ", file.read_bytes())):
            found[file.relative_to(logs).as_posix()] = moves[-1].decode()
    return found
