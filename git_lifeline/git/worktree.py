"""Questions about the work tree and its branch. None of them touches the index."""

import os
import re
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from git_lifeline.git import process, refs
from git_lifeline.git.repo import Repo


class Status(NamedTuple):
    branch: str
    """Empty when HEAD is detached."""
    commit: str
    """Empty before the first commit."""
    modified: list[str]
    untracked: list[str]

    @property
    def changed(self) -> list[str]:
        return self.modified + self.untracked


@lru_cache(maxsize=1)
def status(repo: Repo) -> Status:
    """Read once for a `Repo`, as its config is. In a large work tree, it takes longer than all else."""
    if repo.work_tree is None:
        return Status("", "", [], [])
    options = "--porcelain=v2 -z --branch --no-ahead-behind --no-renames -uall --ignore-submodules=dirty"
    headers, modified, untracked = {}, [], []
    for item in repo.git("status", *options.split()).split("\0")[:-1]:
        if item[0] == "#":
            name, _, value = item[2:].partition(" ")
            headers[name] = "" if value in ("(initial)", "(detached)") else value
        elif item[0] == "?":
            untracked.append(item[2:])
        else:
            modified.append(item.split(" ", 10 if item[0] == "u" else 8)[-1])
    branch = headers["branch.head"] or _being_rebased(repo) or ""
    return Status(branch, headers["branch.oid"], modified, untracked)


def has_jj(repo: Repo) -> bool:
    """Jujutsu shares the repository with git, and runs no hook when it pushes."""
    return (repo.root / ".jj").is_dir()


def branch(repo: Repo) -> str | None:
    if has_jj(repo):  # Its work is on no branch, though it may leave HEAD on the one that it started from.
        return None
    ref = refs.target_of(repo, "HEAD")
    return ref.removeprefix("refs/heads/") if ref else _being_rebased(repo)


def _being_rebased(repo: Repo) -> str | None:
    """HEAD is detached while a rebase is stopped, but the work is still the branch's."""
    for file in repo.git_dir.glob("rebase-*/head-name"):
        if (ref := os.fsdecode(file.read_bytes()).strip()).startswith("refs/heads/"):
            return ref.removeprefix("refs/heads/")
    return None


def head(repo: Repo) -> str | None:
    return repo.try_git("rev-parse", "--verify", "-q", "HEAD")


def every_work_tree(repo: Repo) -> list[Path]:
    fields = repo.git("worktree", "list", "--porcelain", "-z").split("\0")
    found = [Path(field.removeprefix("worktree ")) for field in fields if field.startswith("worktree ")]
    return list(dict.fromkeys(filter(None, (repo.work_tree, *found))))


def superproject(repo: Repo) -> str | None:
    """The work tree that has this one as a submodule."""
    return repo.try_git("rev-parse", "--show-superproject-working-tree") or None


def as_git_spells(repo: Repo, path: str) -> str:
    """Where the file system takes several spellings of a path for one, as on macOS, the one in the index."""
    if repo.config.flag("core.precomposeUnicode"):
        import unicodedata

        path = unicodedata.normalize("NFC", path)
    if repo.work_tree and repo.config.flag("core.ignoreCase") and path != ".":
        found = repo.git("ls-files", "-z", "--", f":(icase,literal){path}").split("\0")[:-1]
        spellings = [name[: len(path)] for name in found]
        return path if path in spellings else next(iter(spellings), path)
    return path


def is_tracked(repo: Repo, path: str) -> bool:
    return bool(repo.git("--literal-pathspecs", "ls-files", "--", path))


def is_modified(repo: Repo, path: str) -> bool:
    return bool(repo.git("--literal-pathspecs", "status", "--porcelain", "--", path))


def ever_committed(repo: Repo, folder: Path, revisions: Sequence[str]) -> set[Path]:
    """The files that any commit reached from `revisions` has added under `folder`."""
    options = "-z --format= --name-only --diff-filter=A --no-renames --no-show-signature"
    listing = (
        repo.try_git("--literal-pathspecs", "log", *options.split(), *revisions, "--", str(folder)) or ""
    )
    return {repo.root / path.strip("\n") for path in listing.split("\0") if path.strip()}


def identity(repo: Repo) -> tuple[str, str] | None:
    """The name and address that git would give a commit's author."""
    found = re.match(r"(.*) <(.*)> \d", repo.try_git("var", "GIT_AUTHOR_IDENT") or "")
    return (found[1], found[2]) if found else None


def program(name: str) -> str:
    """The user's GIT_EDITOR or GIT_PAGER, as a shell command. Our own environment would hide theirs."""
    return process.run(["var", name], None, dict(os.environ)).checked().text


def is_ignored(repo: Repo, path: Path) -> bool:
    """Never a tracked file."""
    return repo.try_git("check-ignore", "-q", "--", str(path)) is not None


def has_new_files(repo: Repo, folder: Path) -> bool:
    options = "--literal-pathspecs", "status", "--porcelain", "--no-renames", "-uall", "--"
    return bool(re.search(r"(?m)^[A?]", repo.git(*options, str(folder))))


def committed(repo: Repo, path: str) -> bytes | None:
    """A file's contents at HEAD."""
    found = repo.run("cat-file", "blob", f"HEAD:{path}")
    return None if found.status else found.data


def tracked_files(repo: Repo, folder: str = ".") -> list[str]:
    if not (repo.work_tree or head(repo)):
        return []
    listing = ("ls-files", "-z") if repo.work_tree else ("ls-tree", "-r", "-z", "--name-only", "HEAD")
    return repo.git("--literal-pathspecs", *listing, "--", folder).split("\0")[:-1]


def with_attribute(repo: Repo, paths: Sequence[str], *attributes: str) -> set[str]:
    """Those of `paths` for which .gitattributes sets any of these."""
    if not paths:
        return set()
    stdin = os.fsencode("".join(f"{path}\0" for path in paths))
    fields = repo.git("check-attr", "-z", "--stdin", *attributes, stdin=stdin).split("\0")
    return {path for path, value in zip(fields[::3], fields[2::3], strict=False) if value in ("set", "true")}


def deleted(repo: Repo) -> list[str]:
    """Those that the work tree lacks."""
    return repo.git("ls-files", "-z", "--deleted").split("\0")[:-1]


def symlinks(repo: Repo) -> list[str]:
    return re.findall(r"\x00120000 [^\t]*\t([^\0]*)", "\0" + repo.git("ls-files", "-z", "--stage"))
