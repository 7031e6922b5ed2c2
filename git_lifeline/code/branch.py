"""A branch as the guard sees it: the commits that the default branch lacks, and what was decided first."""

from collections.abc import Iterable, Sequence, Set
from typing import NamedTuple

from git_lifeline.code import unexplained
from git_lifeline.code.lookup import UNTELLING
from git_lifeline.git import history, refs, worktree
from git_lifeline.git import remote as remotes
from git_lifeline.git.history import Commit
from git_lifeline.git.repo import Repo
from git_lifeline.ledger.branches.keys import local_keys
from git_lifeline.model.branch import DETACHED, pending_of
from git_lifeline.model.entry import Entry

_MAX_COMMITS = 2000


class Branch(NamedTuple):
    commits: Sequence[Commit]
    """Newest first, with merges."""
    known: Sequence[str]
    """The arguments that keep `git rev-list` to those commits."""


def every_default_tip(repo: Repo, default: str | None) -> list[str]:
    """On every remote, since a fork's copy falls behind. The local one may hold unpushed work."""
    if not default:
        return []
    wanted = {f"refs/remotes/{remote}/{default}" for remote in remotes.remotes(repo)}
    local = f"refs/heads/{default}"
    tips = refs.tips(repo, *wanted, local, "refs/lifeline-default/")
    remote = [tip for ref, tip in tips.items() if ref in wanted or ref.startswith("refs/lifeline-default/")]
    return list(filter(None, remote or [tips.get(local, "")]))


def of_push(repo: Repo, default: str | None, tip: str, ref: str) -> Branch | None:
    """None for a push to the default branch. Someone who runs the guard at a prompt names HEAD."""
    name = worktree.branch(repo) if ref == "refs/heads/HEAD" else ref.removeprefix("refs/heads/")
    bases = every_default_tip(repo, default) if name != default else []
    return _ending_at(repo, tip, ["--not", *bases]) if bases else None


def of_range(repo: Repo, default: str | None, tip: str, known: Sequence[str]) -> Branch | None:
    """The range or, if that is only the top of a stack, all that the default branch lacks, as for a push."""
    bases = every_default_tip(repo, default)
    is_stacked = known and bases and history.ids(repo, [], "-1", known[-1], "--not", *bases)
    branch = _ending_at(repo, tip, ["--not", *bases]) if is_stacked else None
    return branch or _ending_at(repo, tip, known)


def _ending_at(repo: Repo, tip: str, known: Sequence[str]) -> Branch | None:
    ids = history.ids(repo, [], "--topo-order", f"--max-count={_MAX_COMMITS}", tip, *known)
    return Branch(history.log(repo, ids, "--no-walk=unsorted"), known) if ids else None


def decided_first(
    repo: Repo, branch: Branch, default: str | None, entries: Iterable[Entry], recorded: Set[str]
) -> set[str]:
    """The commits that began the work on a decision which was written on `branch` while it had none.

    `recorded` are the keys whose push records have its commits.
    """
    tip, first = branch.commits[0].id, branch.commits[-1]
    ours = {commit.id for commit in branch.commits}
    names = _names(repo, f"--contains={first.id}", "refs/heads", "refs/remotes") - {default}
    pushed = _names(repo, "refs/remotes")
    keys = {key for key, name in local_keys(repo).items() if name in names}
    starts = set(history.ids(repo, [tip], "--first-parent", f"--max-count={_MAX_COMMITS}")) - ours
    found = set()
    for entry in entries:
        code, pending = entry.code, pending_of(entry)
        if pending and (pending.key in keys or (pending.branch == DETACHED and pending.key in recorded)):
            found.add(first.id)
            continue
        if not code or (entry.kind in (*UNTELLING, "note") and not pending) or code.branch in ("", default):
            continue
        # Names are reused, and only a branch that was pushed can have its key in another clone.
        is_named = code.branch in names and (not pending or code.branch in pushed)
        # CI has no name for a fork's branch.
        if code.commit in starts and (is_named or not names):
            written = unexplained.commits_by(repo, tip, code.user, code.commit)
            own = next((one for one in written if one.id in ours), first if is_named else None)
            # If its writer's next commit is on the default branch, it was for that work.
            since = int(entry.ts.timestamp())
            if own and not any(one.id not in ours and since <= one.date <= own.date for one in written):
                found.add(own.id)
    return found


def _names(repo: Repo, *selection: str) -> set[str]:
    """The names of the branches that `git for-each-ref` selects, here and on remotes."""
    listing = repo.git("for-each-ref", "--format=%(refname)", *selection).split("\n")
    prefixes = ["refs/heads/", *(f"refs/remotes/{remote}/" for remote in remotes.remotes(repo))]
    return {ref.removeprefix(one) for ref in listing for one in prefixes if ref.startswith(one)} - {"HEAD"}
