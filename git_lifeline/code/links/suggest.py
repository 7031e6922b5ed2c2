"""`link --suggest`: paths for the decisions that have none."""

import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from git_lifeline.code.links.mentions import Tracked
from git_lifeline.code.links.write import note
from git_lifeline.git import history, worktree
from git_lifeline.git import remote as remotes
from git_lifeline.git.history import Commit
from git_lifeline.git.repo import Repo
from git_lifeline.ledger.open import Ledger
from git_lifeline.ledger.write import Writer, submit_many
from git_lifeline.model import adr
from git_lifeline.model import body as bodies
from git_lifeline.model.entry import Entry
from git_lifeline.model.links import FEW_FILES, UNLINKED
from git_lifeline.model.text import clip, marked, one_line
from git_lifeline.store import names

_MOST_NAMED = 10
"""A text that names more is listing the project."""
# What any commit may touch in passing: indexes of records, change logs, lock files and git's own settings.
_INCIDENTAL = re.compile(r"(?i).*(\.(md|rst|adoc|lock|sum)|-lock\.\w+|\.git\w+|\.adr-dir|mkdocs\.yml)")


@dataclass(frozen=True, slots=True)
class Suggestion:
    id: str
    summary: str
    paths: Mapping[str, str]
    """Each with the evidence for it."""
    status: str | None = None
    """Once it is applied, `recorded` or `proposed`."""


def suggest(ledger: Ledger) -> list[Suggestion]:
    repo, catalog = ledger.repo, ledger.catalog
    if not (repo.work_tree or worktree.head(repo)):
        return []
    entries = [catalog.entry(row.id) for row in catalog.in_force("decision")]
    records = {entry.id: file for entry in entries if adr.is_linked(entry) and (file := adr.file_of(entry))}
    tracked, births = _tracked(repo), _births(repo, list(records.values()))
    shelves = {posixpath.dirname(file) for file in records.values()} - {""}
    files = set(records.values())

    def is_code(path: str) -> bool:
        """Records cite one another, and keep their pictures beside them."""
        is_shelved = path in files or any(path.startswith(f"{shelf}/") for shelf in shelves)
        return not (is_shelved or names.is_bookkeeping(path))

    found = []
    for entry in entries:
        held = catalog.paths_of(entry.id)
        if any(how != UNLINKED for how, _ in held.values()):
            continue
        record = records.get(entry.id)
        named = {path: why for path, why in _named(entry, record, tracked) if is_code(path)}
        is_own_file = record in births and not adr.part_of(entry)  # A log's first commit says little.
        evidence = dict(_born_with(births[record or ""], tracked)) if is_own_file else {}
        evidence |= named if len(named) <= _MOST_NAMED else {}
        if paths := {path: evidence[path] for path in sorted(evidence) if is_code(path) and path not in held}:
            found.append(Suggestion(entry.id, entry.summary, paths))
    return found


def _tracked(repo: Repo) -> Tracked:
    listing = ("ls-files", "-z") if repo.work_tree else ("ls-tree", "-r", "-z", "--name-only", "HEAD")
    addresses = [remotes.address(repo, remote) or "" for remote in remotes.remotes(repo)]
    return Tracked(repo.git(*listing).split("\0")[:-1], addresses)


def _named(entry: Entry, record: str | None, tracked: Tracked) -> Iterator[tuple[str, str]]:
    text = f"{entry.summary}\n{bodies.prose(entry.body)}"
    for path, written in tracked.named_in(text, record and posixpath.dirname(record)):
        yield path, "the text names it" + ("" if written.strip("/") == path else f", as {clip(written, 100)}")


def _births(repo: Repo, records: Sequence[str]) -> dict[str, Commit]:
    """The commit that first added each record, unless it only moved it there."""
    folders = list({posixpath.dirname(record) or record for record in records})
    if not (records and worktree.head(repo)):
        return {}
    added = history.log(repo, ["HEAD"], "--diff-filter=A", paths=folders)
    first = {record: commit.id for commit in added for record in commit.changes}
    whole = {one.id: one for one in history.log(repo, set(first.values()), "--no-walk")} if first else {}
    births = {record: whole[id_] for record, id_ in first.items()}
    return {
        record: commit
        for record, commit in births.items()
        if commit.parents and sum(path.endswith(posixpath.basename(record)) for path in commit.changes) == 1
    }


def _born_with(commit: Commit, tracked: Tracked) -> Iterator[tuple[str, str]]:
    changed = [path for path in commit.changes if not names.is_bookkeeping(path)]
    if len(changed) <= FEW_FILES + 1:
        evidence = f"changed by commit {commit.id[:8]}, which added the record"
        yield from (
            (path, evidence) for path in changed if path in tracked.files and not _INCIDENTAL.fullmatch(path)
        )


def apply_all(writer: Writer) -> list[Suggestion]:
    ledger = writer.ledger
    with ledger.writing():
        found = suggest(ledger)
        notes = [note(writer, "link", one.id, list(one.paths), _why(one)) for one in found]
        outcomes = submit_many(ledger, [([entry], writer.agent) for entry in notes])
    return [replace(one, status=outcome.status) for one, outcome in zip(found, outcomes, strict=True)]


def _why(suggestion: Suggestion) -> str:
    return "\n".join(["Suggested:", *(f"- {path}: {why}" for path, why in suggestion.paths.items())])


def suggestion_lines(suggestion: Suggestion) -> Iterator[str]:
    yield f"[{suggestion.id[:8]}] {marked([], clip(suggestion.summary, 200))}"
    yield from (f"    {one_line(f'{path}: {why}')}" for path, why in suggestion.paths.items())
