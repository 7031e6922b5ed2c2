"""The entries behind a file, a folder or a commit."""

import os
import re
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache

from git_lifeline.code.links.citations import cited
from git_lifeline.code.links.on_files import text_of
from git_lifeline.code.why.ranking import EXAMINED, add, answer, depth_of, trailers_of
from git_lifeline.code.why.result import Link, Subject, Trailer, Why
from git_lifeline.errors import InvalidInput
from git_lifeline.git import history, renames, worktree
from git_lifeline.git.history import BRANCH_SECONDS, Commit
from git_lifeline.git.renames import Renames, covers, folders_of
from git_lifeline.ledger.commits import carried
from git_lifeline.ledger.commits.explain import explains
from git_lifeline.ledger.commits.relevance import (
    CAPTURED,
    DAY,
    SWEEPING,
    Match,
    Relevance,
    code_files,
    is_revert,
)
from git_lifeline.ledger.open import Ledger
from git_lifeline.model import body as bodies
from git_lifeline.model.entry import Code, Entry, masked
from git_lifeline.model.links import NAMED, target_of
from git_lifeline.model.order import to_micros
from git_lifeline.store import code_links, names
from git_lifeline.store.catalog import Catalog


def why(ledger: Ledger, target: str, path: str, *, everything: bool = False) -> Why:
    """`path` is what `target` means if it is a path."""
    repo = ledger.repo

    @cache
    def exists(name: str) -> bool:
        is_on_disk = bool(repo.work_tree) and os.path.lexists(repo.root / name)
        return is_on_disk or name == "." or ("\n" not in name and bool(ledger.objects.find(f"HEAD:{name}")))

    if not exists(path) and (place := _lines_in(path, exists)):
        from git_lifeline.code.why.lines import why_lines

        return why_lines(ledger, *place, everything=everything)
    if commit := history.commit_named(repo, target):
        if exists(path):
            hint = f"write ./{target} for the path, or {target}^0 for the revision"
            raise InvalidInput(f"'{target}' is both a path and a revision", hint=hint)
        return _why_commit(ledger, history.with_merged(repo, history.load(repo, [commit])[0]), everything)
    # Entries may name a commit that was pruned, or never came to this clone.
    is_id = re.fullmatch("[0-9a-fA-F]{7,64}", target) and not exists(path)
    if is_id and len(lost := code_links.commits(ledger.catalog, target.lower())) == 1:
        return _why_commit(ledger, [Commit(lost[0], [], "", "", 0, "", 0, "", {})], everything)
    if found := _why_path(ledger, path, exists, everything):
        return found
    hint = "check the spelling; to search by topic use `git lifeline recall`, and for an entry `show`"
    raise InvalidInput(f"'{target}' is neither a path nor a revision, now or in the past", hint=hint)


def _lines_in(target: str, exists: Callable[[str], bool]) -> tuple[str, int, int] | None:
    """`FILE:LINE` or `FILE:FROM-TO`, with or without a compiler's column; or a host's `FILE#L1-L9`."""
    for name in ".+", ".+?":
        found = re.fullmatch(rf"({name})(?::|#L)(\d{{1,9}})(?:[-,]L?(\d{{1,9}}))?(?::\d+)?:?", target)
        if found and exists(found[1]):
            return found[1], int(found[2]), int(found[3] or found[2])
    return None


def _why_commit(ledger: Ledger, commits: Sequence[Commit], everything: bool) -> Why:
    """The first of `commits` is the subject, and the rest are what it merges."""
    catalog, links, unrecorded = ledger.catalog, dict[str, Link](), dict[str, Entry]()
    trailers: list[Trailer] = []
    for commit, matches, message_reasons in explains(ledger, commits):
        trailers += trailers_of(commit, message_reasons())
        for match in matches:
            row = catalog.find(match.entry.id)
            if not row or row.is_away:
                unrecorded[match.entry.id] = match.entry
            else:
                add(links, row.id, Link(match.how, commit.id, match.incidental))
    # What may be there by chance is shown if there is nothing better, since the guard accepts it.
    is_explained = trailers or unrecorded or not all(link.incidental for link in links.values())
    always = set() if is_explained else set(links)
    paths = {path for commit in commits for file in code_files(commit) for path in (file, *folders_of(file))}
    paths |= code_links.globs_on(catalog, [file for commit in commits for file in code_files(commit)])
    for entry in map(
        catalog.entry, code_links.to_paths(catalog, [], paths)[: None if everything else EXAMINED]
    ):
        id_, named = _named_by(catalog, entry)
        if path := max(paths.intersection(named), key=len, default=None):
            link = Link("path", path, incidental=id_ == entry.id and entry.kind != "decision")
            if id_ not in links:
                links[id_] = link
            elif not link.incidental:
                always.add(id_)
    subject = Subject("commit", commits[0].id, commits[0].subject)
    found = answer(ledger, subject, links, trailers, everything, always)
    return replace(found, unrecorded=list(unrecorded.values()))


def _why_path(ledger: Ledger, path: str, exists: Callable[[str], bool], everything: bool) -> Why | None:
    """None if neither git nor the ledger has heard of the path."""
    repo, catalog, relevance = ledger.repo, ledger.catalog, Relevance(ledger.catalog)
    head, in_index = ledger.objects.find("HEAD"), renames.staged(repo)
    since = code_links.first_entry_time(catalog) or int(time.time())
    past = Renames(renames.committed(repo, head, since) + in_index, exists)
    path = path if exists(path) else past.now(path)
    commits, former = renames.history_of(repo, path, in_index) if head else ([], [])
    if not (exists(path) or commits or code_links.to_paths(catalog, [path], [])):
        return None
    folders = set(folders_of(path))
    ends = {old: {name for _, name in past.route(old)} for old in past.leaving}
    inside = [path, *(old for old in ends if any(covers(path, name) for name in ends[old]))]
    around = [*folders, *(old for old in ends if ends[old] & folders)]
    fitting = code_links.globs_on(catalog, [path])
    around += fitting
    # An entry has only a hash of a file that was untracked, so a folder is looked up by its files.
    files = [*inside, *(worktree.tracked_files(repo, path) if (repo.root / path).is_dir() else ())]
    unmasked = {masked(file): file for file in files}
    candidates = code_links.to_paths(catalog, [*inside, *unmasked], around)

    def ours(entry: Entry, listed: Sequence[str]) -> list[str]:
        today = (past.now(name, to_micros(entry.ts)) for name in relevance.still_linked(entry, listed))
        return [name for name in today if covers(path, name)]

    links = dict.fromkeys(cited(catalog.db.connection, path, text_of(ledger, path)), Link("cited", path))
    for entry in map(catalog.entry, candidates[: None if everything else EXAMINED]):
        code, written = entry.code or Code(), to_micros(entry.ts)
        id_, named = _named_by(catalog, entry)
        today = {name: past.now(name, written) for name in named}
        if linked := [
            name for name, now in today.items() if covers(path, now) or now in folders or now in fitting
        ]:
            add(links, id_, Link("path", max(linked, key=lambda name: depth_of(today[name]))))
            continue
        changed = [unmasked.get(name, name) for name in code.paths]
        modified, committed = ours(entry, changed), ours(entry, code.files)
        if modified:
            add(
                links,
                entry.id,
                Link("changed", modified[0], relevance.to_modified(entry, modified).incidental),
            )
        elif committed:
            match = relevance.to_own_commit(entry, committed)
            is_sweeping = len(code.files) > SWEEPING and match.how != CAPTURED
            add(links, entry.id, Link(match.how, code.commit, match.incidental or is_sweeping))
    for commit, match in _carried(ledger, commits):
        if catalog.find(match.entry.id) and (match.entry.id not in links or links[match.entry.id].incidental):
            add(links, match.entry.id, Link(match.how, commit, match.incidental))

    trailers: list[Trailer] = []
    if telling := [
        commit for commit in commits if "lifeline:" in commit.message.lower() or is_revert(commit)
    ]:
        from git_lifeline.ledger.commits import message

        template = message.template_lines(repo, "HEAD") if any(map(is_revert, telling)) else set()
        for one in telling:
            reasons = message.reasons(one, template) if is_revert(one) else message.trailers(one.message)
            trailers += trailers_of(one, reasons)
    found = answer(ledger, Subject("path", path, former_names=former), links, trailers, everything)
    return found if everything else replace(found, omitted=found.omitted + len(candidates[EXAMINED:]))


def _carried(ledger: Ledger, commits: Sequence[Commit]) -> Iterator[tuple[str, Match]]:
    """The entries that came in the files of these commits, each after its commit."""
    catalog, relevance = ledger.catalog, Relevance(ledger.catalog)
    recent = [commit.id for commit in commits[:100]] if catalog.has_branch_entries() else []
    for commit in history.load(ledger.repo, recent, "--full-diff", paths=[names.OUTBOX]):
        for match in carried.by_ticket(ledger, commit):
            if not relevance.is_off_topic(match.entry, commit.changes):
                yield commit.id, match._replace(incidental=len(commit.changes) > SWEEPING)
    times = code_links.imported_times(catalog)
    if then := [one for one in commits if times and times[0] - DAY <= one.time <= times[1] + BRANCH_SECONDS]:
        for id_, matches in carried.by_view(ledger, then).items():
            yield from ((id_, match) for match in matches if not match.entry.code)


def _named_by(catalog: Catalog, entry: Entry) -> tuple[str, list[str]]:
    """An entry and the paths that it still names. The note that `link` wrote speaks for its decision."""
    named = bodies.items(entry.body, "paths")
    if target := target_of(entry):
        held = catalog.paths_of(target[0])
        return target[0], [path for path in named if held.get(path) == (NAMED, entry.id)]
    return entry.id, Relevance(catalog).still_linked(entry, named)
