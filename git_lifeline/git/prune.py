"""Deleting chosen objects. Git's own pruning would take all of the user's unreachable ones too."""

import os
import re
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from git_lifeline.git.process import DURABLE, GitError
from git_lifeline.git.repo import Repo


class Unreachable(NamedTuple):
    commits: list[str]
    blobs: list[str]


def unreachable(repo: Repo) -> Unreachable:
    """What no ref, reflog or index leads to, in any work tree."""
    options = "-c core.commitGraph=false -c core.multiPackIndex=false fsck --unreachable --connectivity-only"
    result = repo.run(*options.split(), "--no-progress")
    if result.status:  # With links missing, sound objects could pass for unreachable.
        hint = "repair what `git fsck` reports, then purge again"
        raise GitError("fsck", result.errors or result.text[:500], hint=hint)
    commits, blobs = (
        re.findall(rf"(?m)^unreachable {kind} (\w+)", result.text) for kind in ("commit", "blob")
    )
    return Unreachable(commits, blobs)


def contents(repo: Repo, commits: Collection[str]) -> set[str]:
    """The trees and blobs of these commits."""
    options = "--objects --no-walk --no-object-names --missing=allow-any --stdin"
    return set(repo.git("rev-list", *options.split(), stdin=_lines(commits)).split()) if commits else set()


def delete(repo: Repo, doomed: Collection[str]) -> int:
    """Returns how many of them this repository had. Each pack is copied before it is deleted."""
    store, deleted = repo.common_dir / "objects", set[str]()
    if not doomed:
        return 0
    # These are caches, and `git fsck` fails if one names what is gone. Git writes them again.
    for cache in (*store.glob("info/commit-graphs/*"), store / "info/commit-graph"):
        _unlink(cache)
    for index in sorted(one for one in store.glob("pack/*.idx") if one.with_suffix(".pack").exists()):
        held = set(re.findall(r"(?m)^\d+ (\w+)", repo.git("show-index", stdin=index.read_bytes())))
        if found := held.intersection(doomed):
            for cache in (*store.glob("pack/multi-pack-index.d/*"), *store.glob("pack/multi-pack-index*")):
                _unlink(cache)
            _repack(repo, index, held - found)
            deleted |= found
    for oid in doomed:
        if (loose := store / oid[:2] / oid[2:]).exists():
            _unlink(loose)
            deleted.add(oid)
    if (store / "info/packs").exists():
        repo.git("update-server-info")
    return len(deleted)


def _repack(repo: Repo, index: Path, kept: Collection[str]) -> None:
    pack = index.with_suffix(".pack")
    if kept:
        options = (
            "-c core.fsync=pack,pack-metadata -c pack.packSizeLimit=0 pack-objects --delta-base-offset -q"
        )
        name = repo.git(*DURABLE, *options.split(), str(index.with_name("pack")), stdin=_lines(kept))
        new = index.with_name(f"pack-{name}.pack")
        for mark in (".keep", ".promisor"):
            if index.with_suffix(mark).exists():
                new.with_suffix(mark).write_bytes(index.with_suffix(mark).read_bytes())
    # The pack goes first: without its index, a later run would not see what it holds.
    for part in (pack, *index.parent.glob(f"{index.stem}.*")):
        _unlink(part)


def _lines(ids: Collection[str]) -> bytes:
    return "".join(f"{id_}\n" for id_ in sorted(ids)).encode()


def _unlink(path: Path) -> None:
    if path.is_file():
        if os.name == "nt":  # It will not delete a read-only file.
            path.chmod(0o600)
        path.unlink()
