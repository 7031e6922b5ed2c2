"""Remotes: which there are, and fetching and pushing refs through git's own transports."""

import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from git_lifeline.git import refs, worktree
from git_lifeline.git.process import GitError
from git_lifeline.git.repo import Repo

_DEFAULT_BRANCH = "lifeline.defaultBranch"
_USUAL = ("main", "master")
_FETCH_OPTIONS = "--quiet --no-tags --no-write-fetch-head --recurse-submodules=no"

Find = Callable[[str], object]
"""Says whether a ref exists."""


class Pushed(NamedTuple):
    behind: list[str]
    """Refs on which the remote has commits that we lack."""
    refused: dict[str, str]
    """Refs that the server would not take, each with its reason."""
    said: str
    """What the server printed."""

    @property
    def is_busy(self) -> bool:
        """Whether the refs were refused only because another push was moving them."""
        signs = r"\block\b|failed to update ref|incorrect old value|reference already exists"
        return bool(self.refused) and all(re.search(signs, reason) for reason in self.refused.values())


def remotes(repo: Repo) -> list[str]:
    return repo.config.subsections("remote", "url")


def code_remote(repo: Repo) -> str | None:
    """The remote that carries the project's branches, if it is clear which."""
    names = remotes(repo)
    if "origin" in names:
        return "origin"
    return names[0] if len(names) == 1 else None


def upstream(repo: Repo) -> str | None:
    """In a fork's clone, the remote of the project that it was forked from."""
    home = code_remote(repo)
    is_other = home and "upstream" in remotes(repo) and address(repo, "upstream") != address(repo, home)
    return "upstream" if is_other else None


def address(repo: Repo, remote: str) -> str | None:
    """Which repository a remote means: its URL, less whatever differs between ways to reach it."""
    urls = repo.config.get_all(f"remote.{remote}.url")
    return normalise(_expanded(repo, urls[0])) if urls else None


def is_among(repo: Repo, address: str | None, urls: Iterable[str]) -> bool:
    """Whether one of `urls` names the repository at `address`. A path may be relative, or pass a link."""

    def place(url: str) -> str:
        return os.path.realpath(repo.root / normalise(url))

    return address is not None and place(address) in map(place, urls)


def push_addresses(repo: Repo, remote: str) -> set[str]:
    """Everywhere that a push to `remote` goes."""
    return set(map(normalise, repo.git("remote", "get-url", "--push", "--all", "--", remote).split("\n")))


def _expanded(repo: Repo, url: str) -> str:
    bases = repo.config.subsections("url", "insteadof")
    rules = [(alias, base) for base in bases for alias in repo.config.get_all(f"url.{base}.insteadOf")]
    matching = (rule for rule in rules if url.startswith(rule[0]))
    alias, base = max(matching, key=lambda rule: len(rule[0]), default=("", ""))
    return base + url.removeprefix(alias)


def normalise(url: str) -> str:
    """`host/path`, in which neither the transport, the user, a default port nor the host's case shows."""
    is_local = url.startswith(("file://", "/", "."))
    if "://" in url:
        url = re.sub(r"^[\w+]+://(?:[^/]*@)?", "", url)
    else:
        url = re.sub(r"^(?:[^/@]*@)?([^/:]{2,}):(?!\d+/)/?", r"\1/", url)  # user@host:path
    host, slash, path = url.partition("/")
    if not is_local and re.search("[.:]", host):
        host = re.sub(r":(?:22|80|443|9418)$", "", host.lower())
    return (host + slash + path).rstrip("/").removesuffix(".git").rstrip("/")


def pushes_elsewhere(repo: Repo, remote: str) -> bool:
    """Whether a remote's `pushurl` is another repository, such as a fork, so that no fetch shows a push."""
    urls = repo.config.get_all(f"remote.{remote}.pushurl")
    return bool(urls) and not is_among(repo, address(repo, remote), (_expanded(repo, url) for url in urls))


def default_branches(repo: Repo, remote: str) -> list[str]:
    """Where the remote's default branch may be tracked, likeliest first.

    The remote's HEAD outranks a configured `main` or `master`, since those get renamed.
    """
    prefix = f"refs/remotes/{remote}/"
    usual = [prefix + name for name in ("HEAD", *_USUAL)]
    named = repo.config.get(_DEFAULT_BRANCH) or repo.team_config.get(_DEFAULT_BRANCH)
    if not named:
        return usual
    if named in _USUAL:
        return list(dict.fromkeys([usual[0], prefix + named, *usual]))
    # The default branch can write to the ledger, so a branch that is checked out must not make itself that.
    committed = (repo.team_config_at(ref).get(_DEFAULT_BRANCH) for ref in usual)
    return [prefix + named, *usual] if repo.config.get(_DEFAULT_BRANCH) or named in committed else usual


def tracked_default_branch(repo: Repo, remote: str, find: Find | None = None) -> str | None:
    """The name of the remote's default branch, if this clone tracks it."""
    ref = next(filter(find or partial(_exists, repo), default_branches(repo, remote)), None)
    if ref and ref.endswith("/HEAD"):
        ref = refs.target_of(repo, ref) or ref
    return ref and ref.removeprefix(f"refs/remotes/{remote}/")


def _exists(repo: Repo, ref: str) -> bool:
    return repo.try_git("show-ref", "--verify", ref) is not None


def default_branch(repo: Repo, remote: str | None, find: Find | None = None) -> str | None:
    """The default branch's name, on `remote` or failing that here."""
    if tracked := remote and tracked_default_branch(repo, remote, find):
        return tracked
    if remote and (named := repo.config.get(_DEFAULT_BRANCH) or repo.team_config.get(_DEFAULT_BRANCH)):
        return named
    return local_default_branch(repo, find or partial(_exists, repo), is_guessed=not remote)


def local_default_branch(repo: Repo, find: Find, *, is_guessed: bool = True) -> str | None:
    """Where it `is_guessed`, an only branch counts, whatever its name."""
    own = None if repo.work_tree else worktree.branch(repo)
    names = repo.config.get(_DEFAULT_BRANCH), own, *_USUAL, repo.config.get("init.defaultBranch")
    if found := next((name for name in names if name and find(f"refs/heads/{name}")), None):
        return found
    branches = refs.tips(repo, "refs/heads/") if is_guessed else {}
    return min(branches).removeprefix("refs/heads/") if len(branches) == 1 else None


def likely_default_branch(repo: Repo, remote: str | None) -> str | None:
    """For writing it down: where it is not known, the remote is asked before the current branch is taken."""
    if known := default_branch(repo, remote):
        return known
    if remote:
        with suppress(GitError):
            listing = repo.run("ls-remote", "--symref", "--", remote, "HEAD", timeout=10).text
            if found := re.match(r"ref: refs/heads/(.*)\tHEAD", listing):
                return found[1]
        prefix = f"refs/remotes/{remote}/"
        if len(tracked := refs.tips(repo, prefix)) == 1:
            return min(tracked).removeprefix(prefix)
    return worktree.branch(repo)


def fetch(repo: Repo, remote: str, refspecs: Sequence[str], timeout: float | None) -> None:
    """Fetch and prune `refspecs` alone: no tags, no branches, and not FETCH_HEAD."""
    options = f"{_FETCH_OPTIONS} --prune --no-prune-tags --refmap="
    whole = ["--no-filter"] if is_partial(repo, remote) else []
    command = ("fetch", *options.split(), *whole, "--", remote, *refspecs)
    targets = [spec.partition(":")[2] for spec in refspecs]
    prefixes = [target.removesuffix("*") for target in targets]
    before = refs.tips(repo, *prefixes)
    result = repo.run(*command, timeout=timeout)
    if not result.status:
        return
    from git_lifeline.git import locks

    # Each version of git words a lost race differently, so go by what became of the refs.
    if locks.find(repo, targets) or refs.tips(repo, *prefixes) != before:
        locks.free_stale(repo, targets)
        result = repo.run(*command, timeout=timeout)
    result.checked()


def is_partial(repo: Repo, remote: str) -> bool:
    return repo.config.flag(f"remote.{remote}.promisor")


def backfill(repo: Repo, remote: str, tips: Iterable[str], known: Iterable[str], timeout: float) -> None:
    """Get what a partial clone's fetch left out of `tips` in one request, rather than one a blob."""
    revisions = "".join([*(f"{tip}\n" for tip in tips), *(f"^{tip}\n" for tip in known)]).encode()
    for _ in ("trees", "then their blobs"):
        listing = repo.git("rev-list", "--objects", "--missing=print", "--quiet", "--stdin", stdin=revisions)
        if not listing:
            return
        wanted = listing.replace("?", "").encode() + b"\n"
        command = f"-c fetch.negotiationAlgorithm=noop fetch {_FETCH_OPTIONS} --filter=blob:none --stdin"
        repo.run(*command.split(), "--", remote, stdin=wanted, timeout=timeout).checked()


def push(
    repo: Repo,
    remote: str,
    refspecs: Sequence[str],
    tracking: str,
    timeout: float | None,
    leases: Mapping[str, str],
) -> Pushed:
    """Push without the hooks and settings that are meant for the user's branches.

    Only the refs in `leases` are forced, and only from the tips given there. git records what the remote took
    through the fetch refspec `tracking`.
    """
    options = "--porcelain --no-verify --no-follow-tags --recurse-submodules=no"
    options += "".join(f" --force-with-lease={ref}:{tip}" for ref, tip in leases.items())
    settings = ["-c", f"remote.{remote}.mirror=false", "-c", f"remote.{remote}.fetch={tracking}"]
    settings += ("-c", "push.pushOption=")  # A host would act on `merge_request.create` for our refs too.
    result = repo.run(*settings, "push", *options.split(), "--", remote, *refspecs, timeout=timeout)
    said = "\n".join(filter(None, map(str.strip, re.findall(r"(?m)^remote: (.*)", result.errors))))
    pushed = Pushed([], {}, said)
    for flag, ref, summary in re.findall(r"(?m)^(.)\t[^\t:]*:(\S+)\t(.*)", result.text):
        if summary.startswith("[rejected]"):
            pushed.behind.append(ref)
        elif flag == "!":
            pushed.refused[ref] = summary.partition("(")[2].removesuffix(")") or summary
    if result.status and not (pushed.behind or pushed.refused):
        raise GitError("push", result.errors)
    return pushed


def advertised(repo: Repo, remote: str, pattern: str, timeout: float) -> dict[str, str]:
    listing = repo.run("ls-remote", "--", remote, pattern, timeout=timeout).checked().text
    return {ref: tip for tip, ref in re.findall(r"(?m)^(\w+)\t(.*)$", listing)}
