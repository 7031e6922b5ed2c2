"""`link --suggest`: paths for the decisions that have none. A wrong link is noise at every edit."""

import posixpath
import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace

from git_lifeline.code.links.mentions import Tracked, governed_in
from git_lifeline.code.links.own_code import is_foreign, marked_foreign
from git_lifeline.code.links.write import note
from git_lifeline.git import remote as remotes
from git_lifeline.git import worktree
from git_lifeline.git.renames import folders_of
from git_lifeline.git.repo import Repo
from git_lifeline.ledger.open import Ledger
from git_lifeline.ledger.write import Writer, submit_many
from git_lifeline.model import adr
from git_lifeline.model import body as bodies
from git_lifeline.model.links import UNLINKED
from git_lifeline.model.text import clip, marked, one_line
from git_lifeline.store import names

_MOST_NAMED = 5
"""A decision that names more is listing the project."""
_MOST_FILES = 60
"""In a larger folder, most edits have nothing to do with any one decision."""
_NOT_CODE = re.compile(
    r"(?i)(?:.*/)?(?:docs?|documentation)(?:/.*)?|.*\.(?:mdx?|rst|adoc|png|jpe?g|gif|svg|pdf|drawio|puml)"
)
# Every change to a dependency or a build passes through these.
_SHARED = re.compile(
    r"(?:.*/)?(?:(?:package|composer)\.json|pom\.xml|(?:build|settings)\.gradle(?:\.kts)?|go\.mod|Cargo\.toml"
    r"|pyproject\.toml|setup\.(?:py|cfg)|requirements\.txt|Gemfile|Makefile|CMakeLists\.txt|\.git[a-z]+)"
)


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
    entries = [catalog.entry(row.id) for row in catalog.in_force("decision")]
    records = {entry.id: file for entry in entries if adr.is_linked(entry) and (file := adr.file_of(entry))}
    addresses = [remotes.address(repo, remote) or "" for remote in remotes.remotes(repo)]
    tracked = Tracked(worktree.tracked_files(repo), addresses)
    # Records cite one another, and keep their pictures beside them.
    homes = (posixpath.dirname(file) if "readme." in file.lower() else file for file in records.values())
    shelves = {posixpath.dirname(home) or home for home in homes}

    def can_be_governed(path: str) -> bool:
        is_other = _NOT_CODE.fullmatch(path) or _SHARED.fullmatch(path) or is_foreign(path)
        is_shelved = not shelves.isdisjoint([path, *folders_of(path)])
        return (
            not (is_other or is_shelved or names.is_bookkeeping(path)) and tracked.size(path) <= _MOST_FILES
        )

    found = []
    for entry in ledger.reporter.track(entries, "Reading decisions", len(entries)):
        held = catalog.paths_of(entry.id)
        if any(how != UNLINKED for how, _ in held.values()):
            continue
        text, folder = bodies.prose(entry.body), posixpath.dirname(records.get(entry.id, ""))
        named = governed_in(entry.summary, text, folder, tracked, can_be_governed)
        paths = {path: f"it says: {clip(named[path], 200)}" for path in sorted(named) if path not in held}
        if paths and len(named) <= _MOST_NAMED:
            found.append(Suggestion(entry.id, entry.summary, paths))
    return _without_vendored(repo, found)


def _without_vendored(repo: Repo, found: Collection[Suggestion]) -> list[Suggestion]:
    paths = {path for one in found for path in one.paths}
    # A folder has no attributes of its own, so ask about a file in it too.
    asked = [*paths, *(f"{path}/file" for path in paths)]
    theirs = marked_foreign(repo, asked)
    own = (
        replace(one, paths={p: why for p, why in one.paths.items() if theirs.isdisjoint([p, f"{p}/file"])})
        for one in found
    )
    return [one for one in own if one.paths]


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
