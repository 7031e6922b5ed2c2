"""What commits change, in a form that can be compared wherever in a file or a tree it happens."""

import posixpath
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import NamedTuple

from git_lifeline.git.repo import Repo

_OPTIONS = "-c core.quotePath=false diff-tree --stdin --always -r --root --no-renames --raw"
_FILE = re.compile(rb"(?m)^:(\d+) (\d+) (\w+) (\w+) \w\t(.*)$")
MAX_PATHSPECS = 200


class Change(NamedTuple):
    """Each count is positive for what comes, and negative for what goes."""

    lines: Counter[bytes]
    """Without indentation, or those of mere punctuation."""
    files: Counter[bytes]
    """Each a path, a mode and a blob. They stand in where no line tells, as for a rename or an image."""

    def inverse(self) -> "Change":
        return Change(*(Counter({key: -n for key, n in counts.items()}) for counts in self))

    def additions(self) -> "Change":
        """What comes; or what goes, if nothing does."""
        return Change(*(+counts or counts for counts in self))

    def share_in(self, other: "Change") -> float:
        """How much of this change the other makes too, from 0 to 1."""
        ours, theirs = (self.lines, other.lines) if self.lines else (self.files, other.files)
        shared = sum(min(abs(n), abs(theirs[key])) for key, n in ours.items() if n * theirs[key] > 0)
        return shared / (sum(map(abs, ours.values())) or 1)


def total(changes: Iterable[Change]) -> Change:
    lines, files = Counter[bytes](), Counter[bytes]()
    for change in changes:
        lines.update(change.lines)
        files.update(change.files)
    return Change(*(Counter({key: n for key, n in counts.items() if n}) for counts in (lines, files)))


def few(paths: Collection[str]) -> list[str]:
    """As pathspecs. With too many, or any that no command line can hold, everything is listed instead."""
    text = "".join(paths)
    return list(paths) if len(paths) <= MAX_PATHSPECS and len(text) < 20_000 and "\0" not in text else []


def missing(repo: Repo, commit: str, paths: Iterable[str]) -> set[str]:
    """The files and folders that a commit lacks, less any whose names git would refuse."""
    asked = {one for one in paths if posixpath.normpath(f"/{one}") == f"/{one}" and one[:1] not in "/"}
    if not asked:
        return set()
    options = "-r", "-t", "-z", "--name-only", "--full-tree"
    listing = repo.run("--literal-pathspecs", "ls-tree", *options, commit, "--", *few(asked)).checked().data
    return asked.difference(listing.decode(errors="replace").split("\0"))


def read(
    repo: Repo,
    pairs: Sequence[Sequence[str]],
    ignored: Callable[[str], bool],
    paths: Sequence[str] = (),
    *,
    lines: bool = True,
) -> list[Change]:
    """Each pair is a commit and what to compare it with, if anything. Only `lines` need blobs."""
    stdin = "".join(f"{' '.join(pair)}\n" for pair in pairs).encode()
    pathspecs = [f":(literal){path}" for path in few(paths)]
    patch = ["-p", "-U0", "--no-ext-diff"] if lines else []
    output = repo.run(*_OPTIONS.split(), *patch, "--", *pathspecs, stdin=stdin).checked().data
    return [total(_parts(text, ignored)) for text in re.split(rb"(?m)^[0-9a-f]{40,64}\n", output)[1:]]


def _parts(text: bytes, ignored: Callable[[str], bool]) -> Iterable[Change]:
    listing, *patches = re.split(rb"(?m)^diff --git ", text)
    skipped = []
    for old_mode, new_mode, old, new, path in _FILE.findall(listing):
        if ignored(path.decode(errors="replace")):
            skipped.append(b"a/%s b/" % path)
            continue
        sides = ((old_mode, old, -1), (new_mode, new, 1))
        yield Change(Counter(), Counter({path + mode + blob: n for mode, blob, n in sides if int(mode)}))
    for patch in patches:
        if not patch.startswith(tuple(skipped)):
            counts = Counter[bytes]()
            for sign, line in re.findall(rb"(?m)^([-+])(?=.*[\w\x80-\xff])(.*)", patch.partition(b"\n@@")[2]):
                counts[line.strip()] += 1 if sign == b"+" else -1
            yield Change(counts, Counter())
