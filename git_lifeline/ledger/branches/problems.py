"""What is wrong with the tickets that a push would send."""

import shlex
from collections.abc import Iterator
from typing import NamedTuple

from git_lifeline.git import branch_keys, history, worktree
from git_lifeline.git.repo import Repo
from git_lifeline.ledger.branches import tickets
from git_lifeline.ledger.intake import MAX_IMPORT
from git_lifeline.ledger.open import Ledger
from git_lifeline.model.branch import DETACHED, GUEST, UNSENT, pending_of
from git_lifeline.model.details import details_of
from git_lifeline.model.entry import Entry
from git_lifeline.model.text import clip, count, one_line
from git_lifeline.store import names
from git_lifeline.store.item import Item
from git_lifeline.view import grammar

_UNPUSHED = "--full-history", "--diff-merges=combined", "--not", "--remotes", "--not"


class TicketProblem(NamedTuple):
    message: str
    fix: str


def _title(item: Item) -> str:
    return f"[{item.value.id[:8]}] {clip(one_line(item.entries[0].summary), 80)}"


def uncommitted(ledger: Ledger, branch: str | None, tip: str) -> Iterator[TicketProblem]:
    """The branch's tickets that `tip` lacks, or has though they were withdrawn."""
    repo = ledger.repo
    keys = branch_keys.of(repo, branch) if branch else []
    needed, withdrawn = tickets.wanted(ledger, keys)
    if tip == ledger.objects.find("HEAD"):
        needed |= _from_detached_head(ledger, tip)
    missing = [path for path, item in needed.items() if not _holds(ledger, tip, path, item)]
    stale = [path for path in withdrawn if ledger.objects.find(f"{tip}:{path}")]
    if not (missing or stale):
        return
    fix = f"{tickets.Changes(missing, stale).command()} && git commit"
    if not branch or branch == worktree.branch(repo):
        with ledger.writing():
            tickets.write(ledger, keys)
    else:
        fix = f"git switch {shlex.quote(branch)} && {ledger.command('rebuild')} && {fix}"
    lines = [_title(needed[path]) for path in missing] + [f"{path} is withdrawn" for path in stale]
    message = f"{count(len(lines), 'ticket')} of this branch must be committed first:"
    yield TicketProblem("\n  ".join([message, *lines[:10]]), fix)


def _from_detached_head(ledger: Ledger, tip: str) -> dict[str, Item]:
    """No branch has their keys, so they belong to the work tree that they are in."""
    committed = {name for tree in tickets.trees_at(ledger, [tip]) for name in ledger.objects.listing(tree)}
    found = (item for _, item in tickets.on_disk(ledger, ledger.repo.root, but=committed) if item.entries)
    return {
        tickets.path_of(ledger, item): item
        for item in found
        if _home_of(ledger, item) and _name_of(item) == DETACHED
    }


def _home_of(ledger: Ledger, item: Item) -> str | None:
    """The key of the branch that this clone holds it back for."""
    place = ledger.catalog.waits_in(item.value.id)
    if place == UNSENT:
        return details_of(item.entries[0].body).branch
    return None if place == GUEST else place


def _name_of(item: Item) -> str:
    """The name that its branch had."""
    pending = pending_of(item.entries[0])
    return pending.branch if pending else "another branch"


def _holds(ledger: Ledger, commit: str, path: str, item: Item) -> bool:
    found = tickets.at(ledger, commit, path)
    return bool(found and found.data == item.data)


def new_at(ledger: Ledger, tip: str) -> dict[str, Item]:
    """The tickets that `tip` has and no trunk does."""
    landed = tickets.trees_at(ledger, ledger.trunks.tips)
    trees = tickets.trees_at(ledger, [tip])
    found = tickets.in_tree(ledger, trees[0], landed) if trees else {}
    return {path: item for path, item in found.items() if item.entries}


def strays(ledger: Ledger, branch: str | None, tip: str) -> Iterator[TicketProblem]:
    """What must stay here, in any commit that the remotes lack.

    That is a redacted ticket, or another branch's: an untracked file follows a switch.
    """
    repo, catalog = ledger.repo, ledger.catalog
    if not (any(map(names.waits_in, ledger.tips)) or catalog.has_tombstones()):
        return
    own, homes = branch_keys.of(repo, branch) if branch else [], branch_keys.local(repo)
    for commit, path, item in _unpushed(ledger, tip):
        remove = (
            f"take {path} out of {commit[:8]}, with `git rm --cached` and `git commit --amend` or a rebase"
        )
        key = _home_of(ledger, item)
        if catalog.is_redacted(item.value):
            yield TicketProblem(f"this push has the ticket of {item.value.id[:8]}, which is redacted", remove)
        elif key and key not in own and _name_of(item) != DETACHED:
            home = homes.get(key)
            if not (
                branch_keys.ever_had(repo, home, path) if home else _came_from_deleted_branch(repo, path)
            ):
                adopt = shlex.join(["git", "config", "--add", branch_keys.setting(branch or "NAME"), key])
                yield TicketProblem(
                    f"this push has the ticket of {_title(item)},"
                    f" which was written on {one_line(home or _name_of(item))}",
                    f"{remove}; or, if it belongs to this work, run `{adopt}`",
                )


def redacted_in_view(ledger: Ledger, tip: str) -> Iterator[TicketProblem]:
    """The first commit that the remotes lack, and that adds a redacted entry to the view."""
    if not ledger.catalog.has_tombstones():
        return
    path, redacted = names.view_name(ledger.name), {id_.encode() for id_ in ledger.catalog.redacted_ids()}

    def held(commit: str) -> set[bytes]:
        return redacted & grammar.ids_in(ledger.objects.text(f"{commit}:{path}", MAX_IMPORT).encode())

    for commit in reversed(history.log(ledger.repo, [tip], "--topo-order", *_UNPUSHED, paths=[path])):
        if (ids := held(commit.id)) and (ids := ids.difference(*map(held, commit.parents))):
            yield TicketProblem(
                f"the commit {commit.id[:8]} adds {min(ids).decode():.8}, which is redacted, to {path}",
                f"run `git reset --soft {commit.id[:8]}^`, which keeps your work, and"
                f" `git lifeline redact --purge`; then add {path}, and commit again",
            )
            return


def _unpushed(ledger: Ledger, tip: str) -> Iterator[tuple[str, str, Item]]:
    """Each ticket that is added on the way to `tip`, after its commit and its path."""
    for commit in history.log(ledger.repo, [tip], *_UNPUSHED, paths=[tickets.folder_of(ledger)]):
        for path in commit.changes:
            if (item := tickets.at(ledger, commit.id, path)) and item.entries:
                yield commit.id, path, item


def _came_from_deleted_branch(repo: Repo, path: str) -> bool:
    """Whether a commit added it that was not made on a branch of today, nor rebased from one that was."""
    made_here = branch_keys.commits_made_on(repo, None)
    # The commit for a stash's untracked files has no parent.
    adding = history.log(repo, [], "--all", "--reflog", "--min-parents=1", "--diff-filter=A", paths=[path])
    stamps = {(commit.date, commit.subject) for commit in adding if commit.id in made_here}
    return any((commit.date, commit.subject) not in stamps for commit in adding)


def unreviewed(ledger: Ledger, tip: str) -> Iterator[TicketProblem]:
    """For an agent's push to a trunk: the proposals that it would bring in, or approve."""
    catalog = ledger.catalog
    approves = ledger.settings.approve_on_merge
    for item in new_at(ledger, tip).values():
        is_open = not isinstance(item.value, Entry) and not catalog.records("approved", about=item.value.id)
        if is_open and (approves or pending_of(item.entries[0])):
            yield TicketProblem(
                f"an agent cannot push the proposal {_title(item)} straight to the default branch",
                "push it on a branch for a person to merge, or ask one to approve it",
            )
