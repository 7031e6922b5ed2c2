"""Which files a change touches, and which blobs they had and have."""

import codecs
import os
import re
from collections.abc import Generator, Iterator, Sequence
from contextlib import suppress
from threading import Thread
from typing import IO, NamedTuple

from git_lifeline.git import process
from git_lifeline.git.history import as_input
from git_lifeline.git.objects import EMPTY_TREE
from git_lifeline.git.repo import Repo

ON_DISK = "on disk"
_RAW = "--raw -z --no-abbrev -M -l1000 --no-ext-diff --ignore-submodules"
_PATCHES = "diff-tree --stdin --always -r -p -U0 -M -l1000 --no-ext-diff --no-textconv --full-index"
_MOST_FAILURES = 30
_HEADING = re.compile(rb"\n([0-9a-f]{40,64})(?=\n)")


class Changed(NamedTuple):
    """A regular file, under its new name if it was renamed. A side is a blob's id, ON_DISK or None."""

    path: str
    old: str | None
    new: str | None


def between(repo: Repo, base: str | None, tip: str) -> list[Changed]:
    return _parsed(repo.git("diff-tree", "-r", *_RAW.split(), base or EMPTY_TREE[repo.object_format], tip))


def names_between(repo: Repo, base: str, tip: str) -> list[str]:
    """A renamed file has both of its names."""
    return repo.git("diff-tree", "-r", "-z", "--name-only", base, tip).split("\0")[:-1]


def staged(repo: Repo, base: str | None) -> list[Changed]:
    env = dict(repo.env)
    if index := os.environ.get("GIT_INDEX_FILE"):  # `git commit -a` gives its hooks an index of its own.
        env["GIT_INDEX_FILE"] = os.path.abspath(index)  # noqa: PTH100
    command = "diff-index", "--cached", *_RAW.split(), base or EMPTY_TREE[repo.object_format], "--"
    return _parsed(process.run(command, repo.root, env).checked().text)


def in_work_tree(repo: Repo, base: str | None, untracked: Sequence[str] | None = None) -> list[Changed]:
    """With the untracked files that are not ignored, which a caller may know already."""
    if untracked is None:
        untracked = repo.git("ls-files", "-z", "--others", "--exclude-standard").split("\0")[:-1]
    found = _parsed(repo.git("diff-index", *_RAW.split(), base or EMPTY_TREE[repo.object_format], "--"))
    tracked = {one.path: one for one in found}
    for path in untracked:
        tracked[path] = tracked.get(path, Changed(path, None, None))._replace(new=ON_DISK)
    return list(tracked.values())


def _parsed(listing: str) -> list[Changed]:
    fields, found = iter(listing.split("\0")[:-1]), []
    for field in fields:
        old_mode, new_mode, old, new, status = field[1:].split()
        path = next(fields)
        path = next(fields) if status[0] in "RC" else path
        was = old if old_mode.startswith("100") else None
        now = new if new.strip("0") else ON_DISK
        found.append(Changed(path, was, now if new_mode.startswith("100") else None))
    return found


def merge_base_here(repo: Repo, trunks: Sequence[str]) -> str | None:
    """The last commit that any of `trunks` shares with HEAD, and with whatever is being merged into it."""
    if not trunks:
        return None
    heads = ("HEAD", "MERGE_HEAD") if (repo.git_dir / "MERGE_HEAD").exists() else ("HEAD",)
    bases = (repo.try_git("merge-base", head, *trunks) for head in heads)
    found = list(dict.fromkeys(filter(None, bases)))
    return (
        repo.git("merge-base", "--independent", *found).split()[0] if found[1:] else next(iter(found), None)
    )


def patches(repo: Repo, commits: Sequence[str], limit: int) -> Iterator[tuple[str, bytes]]:
    """Each commit with the lines that it changes in files of up to `limit` bytes, as git gives them.

    One whose blobs a partial clone lacks is left out. After many of those, it stops early.
    """
    for _ in range(_MOST_FAILURES):
        last, is_whole = yield from _patches(repo, commits, limit)
        if is_whole or not (commits := commits[commits.index(last) + 2 if last else 1 :]):
            return


def _patches(
    repo: Repo, commits: Sequence[str], limit: int
) -> Generator[tuple[str, bytes], None, tuple[str, bool]]:
    """Returns the last commit that it gave, and whether git came to the end."""
    # At the edge of a shallow clone, a commit would seem to add every file.
    root = [] if repo.is_shallow else ["--root"]
    args = ["-c", f"core.bigFileThreshold={limit}", *_PATCHES.split(), *root]
    with process.spawn(args, repo.root, repo.env | {"GIT_INDEX_FILE": ""}) as git:
        assert git.stdin and git.stdout
        process.widen(git.stdout)
        Thread(target=_send, args=(git.stdin, as_input(commits)), daemon=True).start()
        commit, last, parts = b"", "", list[bytes]()
        while block := git.stdout.read(1 << 20) + git.stdout.readline():
            first, *rest = _HEADING.split(b"\n" + block)
            parts.append(first.removesuffix(b"\n"))
            for following, text in zip(rest[::2], rest[1::2], strict=True):
                if commit:
                    yield (last := commit.decode()), b"".join(parts)
                commit, parts = following, [text.removesuffix(b"\n")]
        if commit and not git.wait():
            yield commit.decode(), b"".join(parts)
        return last, not git.wait()


def shown(repo: Repo, commit: str) -> str:
    """A commit's patch, as `git show` has it. Empty if a partial clone cannot get it."""
    command = "diff-tree -r -p -M --root --diff-merges=first-parent --no-ext-diff --no-textconv"
    return repo.run(*command.split(), commit).data.decode(errors="replace")


def _send(pipe: IO[bytes], data: bytes) -> None:
    with suppress(OSError), pipe:
        pipe.write(data)


def files_in(patch: bytes) -> Iterator[tuple[Changed, bytes]]:
    """Each text file of a commit's patch, with its part of it."""
    for part in patch.split(b"\ndiff --git ")[1:]:
        head, _, lines = part.partition(b"\n@@")
        found = re.search(rb"\nindex (\w+)\.\.(\w+).*\n--- (.*)\n\+\+\+ (.*)", head)
        if found and not re.search(rb" 1[26]0000\n", head):
            old, new = (oid.decode() if oid.strip(b"0") else None for oid in found.group(1, 2))
            name = found[4 if new else 3].removesuffix(b"\t")
            name = codecs.escape_decode(name[1:-1])[0] if name.startswith(b'"') else name
            yield Changed(os.fsdecode(name[2:]), old, new), lines
