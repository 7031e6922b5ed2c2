"""Paths with wildcards, as in git's glob pathspecs. The edit hook loads this, so it imports little."""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from itertools import takewhile

EXCLUDE = ":!"
_DOCUMENTS = (".md", ".mdx", ".markdown", ".rst", ".adoc", ".asciidoc", ".org", ".rdoc", ".textile")
_PLAIN_DOCUMENTS = ("readme", "changelog", "changes", "news", "license", "notice", "authors", "copying")


def is_glob(path: str) -> bool:
    return "*" in path or "?" in path or "[" in path


def matches(glob: str, path: str) -> bool:
    """`*` stays within a name, and `**` crosses folders. A plain last name covers all that it holds.

    As in .gitignore, a wildcard with no `/` applies in every folder.
    """
    if glob == "." or f"{path}/".startswith(f"{glob}/"):  # A name such as `[id].tsx` is also itself.
        return True
    if not is_glob(glob):
        return False
    parts, names = glob.split("/"), path.split("/")
    if len(parts) == 1:
        return glob == names[-1] or fnmatchcase(names[-1], glob)
    if not is_glob(parts[-1]):
        parts.append("**")
    reached = {0}
    for part in parts:
        if part == "**":
            reached = set(range(min(reached), len(names) + 1))
        else:
            tried = (at for at in reached if at < len(names))
            reached = {at + 1 for at in tried if part == names[at] or fnmatchcase(names[at], part)}
        if not reached:
            return False
    return len(names) in reached


def folders(scope: Sequence[str]) -> list[str]:
    """Plain paths that hold all that `--in` covers."""
    wanted = (glob.split("/") for glob in scope if not glob.startswith(EXCLUDE))
    return ["/".join(takewhile(lambda name: not is_glob(name), names)) or "." for names in wanted] or ["."]


def in_scope(scope: Sequence[str], path: str) -> bool:
    """Whether `--in` covers a file. If it only leaves some out, it covers the rest but documents."""
    wanted = [glob for glob in scope if not glob.startswith(EXCLUDE)]
    if any(matches(glob.removeprefix(EXCLUDE), path) for glob in scope if glob not in wanted):
        return False
    if wanted:
        return any(matches(glob, path) for glob in wanted)
    name = path.rpartition("/")[2].lower()
    return not (name.endswith(_DOCUMENTS) or name.removesuffix(".txt") in _PLAIN_DOCUMENTS)
