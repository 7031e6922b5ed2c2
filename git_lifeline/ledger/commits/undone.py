"""The entries whose code was reverted or deleted. In doubt there is no mark, and nothing is fetched."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any
from zlib import crc32

from git_lifeline.git import history, renames
from git_lifeline.git.history import BRANCH_SECONDS, Commit
from git_lifeline.git.process import GitError
from git_lifeline.git.repo import Repo
from git_lifeline.ledger.commits import carried
from git_lifeline.ledger.commits.explain import explains
from git_lifeline.ledger.commits.relevance import Match, code_files, is_about_ledger, is_revert, reverted_by
from git_lifeline.ledger.open import Ledger
from git_lifeline.model.branch import pending_of
from git_lifeline.store import code_links

_LIKE_A_REVERT = "--no-merges", "--regexp-ignore-case", "--extended-regexp", "--grep=^(This )?revert"
_MAX_REVERTS = 200
_FEW = "--ignore-missing", "-50"


def find_undone(ledger: Ledger, head: str, before: Mapping[str, Any]) -> dict[str, Any]:
    """The fields of `marks.Undone`, and what they depend on. `before` is the last answer."""
    repo, found = history.offline(ledger.repo), dict[str, Any](reverted={}, gone={}, files=[], lines=[])
    with suppress(GitError):  # A partial clone may lack the evidence.
        new = _commits_on_top(ledger, head, before) if before else None
        if new is None or any(map(is_revert, new)) or _touches_reverted_lines(repo, head, new, before):
            reverts = find_reverts(ledger, [head])
            found["reverted"] = find_reverted(ledger, reverts, head)
            with suppress(GitError):
                removed = history.changed_lines(repo, [one.id for one in reverts], ()) if reverts else ()
                found["lines"] = list({crc32(line) for each in removed for line in each.removed})
                found["files"] = sorted({path for revert in reverts for path in code_files(revert)})
        else:
            found |= {name: before[name] for name in ("reverted", "files", "lines")}
        found["missing"] = links = _links_to_missing(ledger, head)
        if new is None or any(commit.deleted for commit in new) or links != before.get("missing"):
            found["gone"] = _find_deleted(ledger, head, links) if links else {}
        else:
            found["gone"] = before["gone"]
    decisions = code_links.decisions_in_force(ledger.catalog, found["reverted"] | found["gone"])
    return found | {"decisions": sorted(decisions, key=lambda id_: id_ not in found["reverted"])}


def _commits_on_top(ledger: Ledger, head: str, before: Mapping[str, Any]) -> list[Commit] | None:
    """None unless all that has come since is a few commits on top, and entries about those."""
    old, count, entries = before["head"], before["entries"], ledger.catalog.position()[1]
    new = history.log(history.offline(ledger.repo), [head, f"^{old}"], *_FEW) if old != head else []
    recent = {old, *(commit.id for commit in new)}
    if head not in recent or entries - count > 50 or not all(recent.issuperset(one.parents) for one in new):
        return None
    codes = (entry.code for entry in ledger.catalog.arrivals(count, entries))
    return new if all(not code or code.commit in recent for code in codes) else None


def _touches_reverted_lines(repo: Repo, head: str, new: Sequence[Commit], before: Mapping[str, Any]) -> bool:
    if files := {path for commit in new for path in commit.changes}.intersection(before["files"]):
        [lines] = history.changed_lines(repo, [f"{head} {before['head']}"], files)
        return not set(map(crc32, lines.added | lines.removed)).isdisjoint(before["lines"])
    return False


def find_reverts(ledger: Ledger, revisions: Sequence[str]) -> list[Commit]:
    if (first := code_links.first_entry_time(ledger.catalog)) is None:
        return []
    options = (
        *_LIKE_A_REVERT,
        "--topo-order",
        f"-{_MAX_REVERTS}",
        f"--max-age={max(first - BRANCH_SECONDS, 0)}",
    )
    return list(filter(is_revert, history.log(history.offline(ledger.repo), revisions, *options)))


def find_reverted(ledger: Ledger, reverts: Sequence[Commit], tip: str) -> dict[str, str]:
    """Each entry whose code one of `reverts` took back, with that revert.

    A revert takes back the commits that it names or inverts, and the entries whose tickets it removes.
    """
    repo = history.offline(ledger.repo)
    named = history.load(repo, {id_ for revert in reverts for id_ in reverted_by(revert)})
    targets: dict[str, list[Commit]] = {}
    undone = set[str]()
    for revert in reverts:  # Newest first, so one that was itself reverted is known by its turn.
        if revert.id not in undone:
            names = tuple(reverted_by(revert))
            ours = [one for one in named if one.id.startswith(names)] or _inverted_by(repo, revert)
            merged = (history.with_merged(repo, commit) for commit in ours)
            # A message alone is no evidence.
            confirmed = [each for each in merged if any(revert.changes.keys() & one.changes for one in each)]
            targets[revert.id] = [commit for each in confirmed for commit in each]
            undone.update(commit.id for commit in targets[revert.id])
    commits = [commit for each in targets.values() for commit in each]
    matches = _matches(ledger, commits)
    marked: dict[str, str] = {}
    for revert in (revert for revert in reverts if revert.id in targets):
        entries = [m.entry for commit in targets[revert.id] for m in matches[commit.id] if not m.incidental]
        removed = carried.in_outbox(ledger, f"{revert.id}^", revert.deleted)
        entries += (entry for entry in removed if pending_of(entry) and not is_about_ledger(entry))
        if entries and not _is_restored(repo, revert, tip):
            marked = dict.fromkeys((entry.id for entry in entries), revert.id) | marked
    return marked


def _inverted_by(repo: Repo, revert: Commit) -> list[Commit]:
    """The recent commit whose exact opposite it is. A host that squashes a revert may drop the name."""
    files = history.few(code_files(revert))
    options = "--first-parent", "--full-diff", "-10", f"--max-age={max(revert.time - BRANCH_SECONDS, 0)}"
    suspects = history.log(repo, revert.parents, *options, paths=files) if files and revert.parents else []
    if not suspects:
        return []
    with suppress(GitError):
        pairs = [" ".join([one.id, *one.parents[:1]]) for one in (revert, *suspects)]
        own, *theirs = history.changed_lines(repo, pairs, files)
        for suspect, lines in zip(suspects, theirs, strict=True):
            if any(lines) and (lines.removed, lines.added) == own:
                return [suspect]
    return []


def _matches(ledger: Ledger, commits: Sequence[Commit]) -> dict[str, list[Match]]:
    return {one.commit.id: one.matches for one in explains(ledger, commits, guess=False, fetch=False)}


def _is_restored(repo: Repo, revert: Commit, tip: str) -> bool:
    """Whether half of the lines that it removed have come back."""
    with suppress(GitError):
        if files := code_files(revert):
            own, later = history.changed_lines(repo, [revert.id, f"{tip} {revert.id}"], files)
            return bool(own.removed) and len(own.removed & later.added) >= len(own.removed) / 2
    return False


def _links_to_missing(ledger: Ledger, head: str) -> dict[str, dict[str, int]]:
    """Those of each decision that has no linked path left. Commits tell, since a work tree may be sparse."""
    linked = code_links.every_linked_path(ledger.catalog)
    missing = set(linked) - history.listing(history.offline(ledger.repo), head, linked) if linked else set()
    links = code_links.links_of_decisions_on(ledger.catalog, missing)
    return {id_: paths for id_, paths in links.items() if missing.issuperset(paths)}


def _find_deleted(ledger: Ledger, head: str, links: dict[str, dict[str, int]]) -> dict[str, str]:
    """Each decision whose linked files were all deleted after it was written, with the last deletion."""
    repo = history.offline(ledger.repo)
    first = min(micros for paths in links.values() for micros in paths.values()) // 10**6
    present = history.listing(repo, head)
    past = renames.Renames(renames.committed(repo, head, first, every=True), present.__contains__)
    names = {id_: {past.now(path, micros) for path, micros in paths.items()} for id_, paths in links.items()}
    if not (absent := set().union(*names.values()) - present):
        return {}
    # A deletion can be older than a decision, on a branch that was merged after it.
    options = (
        "--no-merges",
        "--full-history",
        "--diff-filter=D",
        f"--max-age={max(first - BRANCH_SECONDS, 0)}",
    )
    commits = history.log(repo, [head], *options, paths=history.few(absent))
    deletions = {  # The latest of each path wins.
        path: commit
        for commit in reversed(commits)
        for file in commit.changes
        for path in absent.intersection([file, *renames.folders_of(file)])
    }
    whole = history.load(repo, {commit.id for commit in deletions.values()})
    matches = _matches(ledger, whole)
    gone = {}
    for id_, paths in names.items():
        if paths <= deletions.keys():
            last = max((deletions[path] for path in sorted(paths)), key=lambda commit: commit.time)
            # A decision that explains the deletion still holds.
            if all(match.entry.id != id_ for match in matches[last.id]) and _came_after(ledger, last, id_):
                gone[id_] = last.id
    return gone


def _came_after(ledger: Ledger, deletion: Commit, decision: str) -> bool:
    row = ledger.catalog.row(decision)
    if row.elsewhere:
        return False
    if deletion.date > row.micros // 10**6:
        return True
    code = ledger.catalog.entry(decision).code
    return bool(code and code.commit and history.is_ancestor(ledger.repo, deletion.id, code.commit) is False)
