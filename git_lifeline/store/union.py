"""Merging a remote's refs into a line: a union of paths, which cannot conflict."""

from collections.abc import Mapping, Sequence

from git_lifeline.errors import InvalidInput
from git_lifeline.git.ancestry import is_ancestor
from git_lifeline.git.commits import NewCommit
from git_lifeline.git.objects import BadObject, Change, File
from git_lifeline.git.process import GitError
from git_lifeline.store import names, trees
from git_lifeline.store.item import Item, is_item_path
from git_lifeline.store.line import Line, Plan


def merge_tips(line: Line, theirs: Mapping[str, str], source: str) -> Sequence[Item]:
    """Merge `theirs`, keyed by our own ref names, and return the items that were new."""

    def plan() -> Plan:
        moves: dict[str, NewCommit | str] = {}
        items: list[Item] = []
        skipped = line.skipped
        for ref, tip in line.reporter.track(theirs.items(), "Merging threads", len(theirs)):
            if (
                not tip
                or tip == line.tips.get(ref)
                or ref in skipped
                or not names.is_known_ref(line.name, ref)
            ):
                continue
            try:
                if not (fault := trees.format_fault(line.objects, tip)):
                    move, gained = _merge(line, ref, tip, source)
                    moves |= {ref: move} if move else {}
                    items += gained
            except (BadObject, GitError) as error:
                fault = trees.Unreadable(f"cannot be read: {error}")
            if fault:
                line.reporter.notice(f"{ref} on {source} {fault}; it is kept, and skipped")
        return moves, items

    return line.advance(plan, f"merge {source}")


def _merge(line: Line, ref: str, theirs: str, source: str) -> tuple[NewCommit | str | None, list[Item]]:
    ours = line.tips.get(ref)
    changes = trees.changes(line.objects, ours, theirs)
    if ours:
        changes = [change for change in changes if change.path not in trees.OWN_FILES]
    our_mark, their_mark = (tip and trees.restart_mark(line.objects, tip) for tip in (ours, theirs))
    # Once we have restarted, their commits are kept only if they are free of the same entries.
    is_clean = not our_mark or our_mark == their_mark
    only_ours = [change.path for change in changes if change.new is None]
    taken: dict[str, File] = {}
    items = []
    for change in line.reporter.track(changes, "Checking entries", len(changes)):
        if change.new is None:
            continue
        try:
            if not is_item_path(change.path):
                if _carry(change, change.new, only_ours):
                    taken[change.path] = change.new
            elif line.catalog.lacks(
                item := trees.load(line.objects, line.name, ref, change.path, change.new)
            ):
                taken[change.path] = change.new
                items.append(item)
            elif line.catalog.is_redacted(item.value):
                is_clean = False
        except InvalidInput as error:
            line.reporter.notice(f"{ref}:{change.path} from {source} is left out: {error}")

    if not is_clean:
        return NewCommit(ours, taken, f"merge: {source}") if taken else None, items
    if len(taken) == len(changes) and (ours is None or is_ancestor(line.repo, ours, theirs)):
        return theirs, items
    if not taken and ours and is_ancestor(line.repo, theirs, ours):
        return None, []
    return NewCommit(ours, taken, f"merge: {source}", merged=theirs), items


def _carry(change: Change, file: File, only_ours: Sequence[str]) -> bool:
    """Whether to take a path that we don't know. Every clone settles a clash the same way."""
    if not trees.can_carry(change.path, file):
        raise InvalidInput("git cannot safely store it")
    if any(path.startswith(f"{change.path}/") for path in only_ours):
        return False
    return change.old is None or file < change.old
