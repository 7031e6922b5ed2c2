"""The decisions whose every path was deleted. Commits tell, since a work tree may be sparse."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

from git_lifeline.code.lookup import BRANCH_SECONDS
from git_lifeline.git import ancestry, changes, history, renames
from git_lifeline.git.history import Commit
from git_lifeline.git.repo import Repo
from git_lifeline.ledger.open import Ledger
from git_lifeline.model.branch import pending_of
from git_lifeline.model.entry import Code, Entry


def judge(
    ledger: Ledger, repo: Repo, head: str, links: Mapping[str, Sequence[str]]
) -> tuple[dict[str, str], dict[str, list[str]]]:
    """Each decision that is gone, with the last deletion; and further paths that a verdict depends on."""
    catalog = ledger.catalog
    missing = changes.missing(repo, head, {path for paths in links.values() for path in paths})
    links = {id_: paths for id_, paths in links.items() if missing.issuperset(paths)}
    if not links:
        return {}, {}
    # A deletion can be older than a decision, on a branch that was merged after it.
    since = min(catalog.row(id_).micros for id_ in links) // 10**6 - BRANCH_SECONDS
    past = _Past(repo, head, since, {path for paths in links.values() for path in paths})
    gone, watched, deleted = {}, {}, {}
    for id_, paths in links.items():
        names = past.names(paths)
        if later := names.difference(paths):
            watched[id_] = sorted(later)
        if names <= past.missing and all(map(past.commits.get, names)):
            deleted[catalog.entry(id_)] = past.touching(names)

    bases = [entry.code.commit for entry in deleted if entry.code and entry.code.commit]
    here = set(history.ids(repo, bases, "--no-walk")) - set(history.ids(repo, [*bases, f"^{head}"]))
    for entry, commits in deleted.items():
        if not _outlived(repo, entry, commits):
            continue
        code = entry.code or Code()
        if pending_of(entry):
            is_merged = not catalog.row(entry.id).elsewhere
        else:  # After a rebase or a squash, work on its paths is the sign that its branch was merged.
            has_arrived = any(one.date >= code.date and not _only_deletes(one) for one in commits)
            is_merged = not code.commit or code.commit in here or has_arrived
        if is_merged:
            gone[entry.id] = commits[0].id
        else:
            watched[entry.id] = ["."]
    return gone, watched


def _outlived(repo: Repo, entry: Entry, commits: Sequence[Commit]) -> bool:
    """Whether the deletion came after the decision, and is not what was decided."""
    code, written, last = entry.code or Code(), int(entry.ts.timestamp()), commits[0]
    if not last.changes.keys().isdisjoint(code.paths):
        since = (one for one in commits if one.date >= written and one.id != code.commit)
        if all(map(_only_deletes, since)):
            return False
    return last.date > written or (
        bool(code.commit) and ancestry.is_ancestor(repo, last.id, code.commit) is False
    )


def _only_deletes(commit: Commit) -> bool:
    return not any(blob.strip("0") for blob in commit.changes.values())


class _Past:
    """What became of some paths that HEAD lacks, and of the names that their files took."""

    def __init__(self, repo: Repo, head: str, since: int, missing: set[str]) -> None:
        self.missing = set(missing)
        self.commits: defaultdict[str, list[Commit]] = defaultdict(list)
        """Newest first, each with only its changes at that path."""
        self._moved: defaultdict[str, set[str]] = defaultdict(set)
        options = "--no-merges", "--full-history", "--date-order", f"--max-age={max(since, 0)}"
        while missing:
            commits = history.log(repo, [head], *options, paths=changes.few(missing))
            deleting = set()
            for commit in commits:
                own: defaultdict[str, dict[str, str]] = defaultdict(dict)
                for file, blob in commit.changes.items():
                    for path in missing.intersection([file, *renames.folders_of(file)]):
                        own[path][file] = blob
                        if not blob.strip("0"):
                            deleting.add(commit.id)
                for path, blobs in own.items():
                    self.commits[path].append(commit._replace(changes=blobs))
            for move in renames.moves_in(repo, deleting):
                for path in missing.intersection([move.old, *renames.folders_of(move.old)]):
                    self._moved[path].add(move.new)
            arrived = {new for path in missing for new in self._moved[path]} - self.missing
            missing = changes.missing(repo, head, arrived)
            self.missing |= missing

    def names(self, paths: Sequence[str]) -> set[str]:
        names = list(paths)
        for name in names:
            names += self._moved[name].difference(names)
        return set(names)

    def touching(self, names: Collection[str]) -> list[Commit]:
        """The latest deletion comes first."""
        latest = sorted(names, key=lambda name: (self.commits[name][0].date, not self._moved[name], name))
        return [commit for name in reversed(latest) for commit in self.commits[name]]
