"""Judging whether an entry is about some code, or was only written near it.

An entry is about the paths that it names. Failing those, it is about the files that were modified when it
was written. Failing those, it may be about the commit that its writer had just made.
"""

from collections.abc import Callable, Collection, Sequence
from functools import cache

from git_lifeline.code import lookup
from git_lifeline.git.renames import covers
from git_lifeline.model import body as bodies
from git_lifeline.model.entry import Code, Entry
from git_lifeline.model.links import CAPTURE_AGENT, NAMED, UNLINKED, target_of
from git_lifeline.store.catalog import Catalog

SWEEPING = 50
"""More files at once are a reformatting or an import, which says nothing about any one of them."""

PER_COMMIT = 3
_CONSIDERED = 50


def named_paths(catalog: Catalog, entry: Entry) -> list[str]:
    """Less any that were unlinked since. For a `link` note, less any that a later one overrules."""
    named = bodies.items(entry.body, "paths")
    if target := target_of(entry):
        held = catalog.paths_of(target[0])
        return [path for path in named if held.get(path) == (NAMED, entry.id)]
    return still_linked(catalog, entry, named)


def still_linked(catalog: Catalog, entry: Entry, paths: Sequence[str]) -> list[str]:
    held = catalog.paths_of(entry.id) if paths and entry.kind == "decision" else {}
    return [path for path in paths if path not in held or held[path][0] != UNLINKED]


def is_about_other_paths(catalog: Catalog, entry: Entry, files: Collection[str]) -> bool:
    named = named_paths(catalog, entry)
    return bool(named) and not any(covers(path, file) for path in named for file in files)


def is_clean(code: Code) -> bool:
    return set(code.paths) <= {".gitattributes"}  # `init` leaves that one modified.


def is_clerical(entry: Entry) -> bool:
    """Whether an entry only pins or links another."""
    return entry.pins not in (None, entry.id) or target_of(entry) is not None


def has_own_subject(entry: Entry) -> bool:
    """Whether an entry is about something other than the code around it."""
    is_pin = bodies.pin_of(entry.kind, entry.body) is not None
    return is_pin or entry.kind in lookup.UNTELLING or bool(bodies.items(entry.body, "paths"))


def _could_explain_commit(entry: Entry) -> bool:
    code = entry.code or Code()
    # With no branch, the writer chose the commit, by naming it or by checking it out.
    is_theirs = code.user.lower() == code.author.lower() or not code.branch
    return is_theirs and is_clean(code) and not has_own_subject(entry) and entry.agent != CAPTURE_AGENT


def commit_judge(catalog: Catalog) -> Callable[[Entry], bool]:
    """Whether an entry explains the commit it was written at. Of many, only the first few do."""

    @cache
    def first_at(commit: str) -> list[str]:
        entries = map(catalog.entry, lookup.to_commit(catalog, commit, first=_CONSIDERED))
        return [entry.id for entry in entries if _could_explain_commit(entry)][:PER_COMMIT]

    return lambda entry: bool(
        entry.code and _could_explain_commit(entry) and entry.id in first_at(entry.code.commit)
    )
