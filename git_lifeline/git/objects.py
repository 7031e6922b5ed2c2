"""Reading objects: through `git cat-file` for a few, and libgit2 for many."""

import os
import re
from collections.abc import Iterator
from subprocess import Popen
from typing import TYPE_CHECKING, NamedTuple

from git_lifeline.errors import LifelineError
from git_lifeline.git import process
from git_lifeline.git.repo import Repo

if TYPE_CHECKING:
    import pygit2

# Importing pygit2 costs as much as this many round trips to cat-file, so small jobs never pay for it.
_LIBGIT2_AFTER = 3000
_TYPES = {"commit": 1, "tree": 2, "blob": 3}
_TREE = "40000"
_MAX_OBJECT = 64 << 20
_MAX_DEPTH = 16
# A few trees that name each other many times over stand for billions of files.
_MAX_REPEATED = 50_000


class BadObject(LifelineError):
    code = "bad-object"

    def __init__(self, name: str, fault: str) -> None:
        super().__init__(f"object {name} {fault}", hint="`git fsck` shows damage to the repository")
        self.fault = fault


class File(NamedTuple):
    mode: str
    oid: str


class Change(NamedTuple):
    path: str
    old: File | None
    new: File | None


class Objects:
    """A repository's object database, until `close`."""

    def __init__(self, repo: Repo) -> None:
        self._repo = repo
        self._batch: Popen[bytes] | None = None
        self._odb: pygit2.Odb | None = None
        self._reads = 0
        width = 20 if repo.object_format == "sha1" else 32
        # At the first fault, one empty match takes all the rest.
        self._tree_item = re.compile(rb"([0-7]{5,6} [^\0/]++\0.{%d})|.+" % width, re.DOTALL)

    def close(self) -> None:
        if self._batch:
            self._batch.communicate()
            self._batch = None

    def find(self, name: str) -> str | None:
        """The id of the object that an expression such as `HEAD:path` names, if there is one."""
        header = self._ask("info", name)
        return header[0] if header else None

    def read(self, oid: str, kind: str = "blob", *, limit: int = _MAX_OBJECT) -> bytes:
        self._reads += 1
        # libgit2 reads neither SHA-256 nor what a partial clone left on the remote.
        if self._odb is None and self._reads >= _LIBGIT2_AFTER and self._repo.object_format == "sha1":
            from pygit2 import Odb

            self._odb = Odb(str(self._repo.common_dir / "objects"))
        if self._odb is not None and (data := _read_in_process(self._odb, oid, kind, limit)) is not None:
            return data
        header = self._ask("info", oid)
        if header is None:
            raise BadObject(oid, "is missing")
        if header[1] != kind:
            raise BadObject(oid, f"is a {header[1]}, not a {kind}")
        if int(header[2]) > limit:
            raise BadObject(oid, f"is over the limit of {limit >> 20} MiB")
        self._ask("contents", oid)
        assert self._batch and self._batch.stdout
        return self._batch.stdout.read(int(header[2]) + 1)[:-1]

    def _ask(self, command: str, name: str) -> list[str] | None:
        if self._batch is None:
            self._batch = process.spawn(["cat-file", "--batch-command"], self._repo.root, self._repo.env)
        assert self._batch.stdin and self._batch.stdout
        self._batch.stdin.write(os.fsencode(f"{command} {name}\n"))
        self._batch.stdin.flush()
        answer = os.fsdecode(self._batch.stdout.readline()).split()
        if not answer:  # git dies on a corrupt object, or on one that a partial clone cannot fetch.
            errors = self._batch.communicate()[1].decode(errors="replace")
            self._batch = None
            raise process.GitError("cat-file", errors)
        return answer if answer[-1].isdigit() else None

    def tree_of(self, commit: str) -> str:
        return self.read(commit, "commit").split(maxsplit=2)[1].decode()

    def changes(self, old_tree: str | None, new_tree: str | None) -> Iterator[Change]:
        """The files that differ between two trees. Equal subtrees are never opened."""
        pending = [("", old_tree, new_tree)]
        opened: set[tuple[int, str | None]] = set()
        repeated = 0
        while pending:
            folder, old, new = pending.pop()
            before, after = self._items(old), self._items(new)
            repeated += len(before) * ((0, old) in opened) + len(after) * ((1, new) in opened)
            opened |= {(0, old), (1, new)}
            if folder.count("/") > _MAX_DEPTH or repeated > _MAX_REPEATED:
                raise BadObject(new_tree or "", "is a tree that is too deep or too large")
            gone, come = _by_name(before - after), _by_name(after - before)
            for name in sorted(gone.keys() | come.keys()):
                was, now = gone.get(name), come.get(name)
                old_dir = was.oid if was and was.mode == _TREE else None
                new_dir = now.oid if now and now.mode == _TREE else None
                if old_dir or new_dir:
                    pending.append((f"{folder}{name}/", old_dir, new_dir))
                    was, now = None if old_dir else was, None if new_dir else now
                if was or now:
                    self._reads += 1  # Most likely it will be read, so a large job is known as one in time.
                    yield Change(folder + name, was, now)

    def _items(self, tree: str | None) -> set[bytes]:
        if tree is None:
            return set()
        data = self.read(tree, "tree")
        items = self._tree_item.findall(data)
        if not all(items):
            raise BadObject(tree, "is a malformed tree")
        return set(items)


def _by_name(items: set[bytes]) -> dict[str, File]:
    files = {}
    for item in sorted(items):
        label, _, oid = item.partition(b"\0")
        mode, _, name = os.fsdecode(label).partition(" ")
        files[name] = File(mode, oid.hex())
    return files


def _read_in_process(odb: "pygit2.Odb", oid: str, kind: str, limit: int) -> bytes | None:
    """The object, or None if anything is amiss, which git can then fetch or explain."""
    from pygit2 import GitError

    try:
        found, size = odb.read_header(oid)
        if found == _TYPES[kind] and size <= limit:
            return odb.read(oid)[1]
    except (KeyError, GitError, OSError):
        pass
    return None
