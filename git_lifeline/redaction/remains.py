"""Where a redacted text still is, beyond our reach."""

import shlex
from collections.abc import Iterator, Sequence
from contextlib import suppress

from git_lifeline.git.process import GitError
from git_lifeline.ledger.open import Ledger
from git_lifeline.model import adr
from git_lifeline.model.text import count, one_line
from git_lifeline.redaction.plan import Removal
from git_lifeline.store import names, restart, trees

_LISTED = 10
_SEARCH_SECONDS = 120


def of_line(ledger: Ledger) -> Iterator[str]:
    yield from _on_remote(ledger)
    if ledger.binding.public and (ids := ledger.catalog.redacted_ids()):
        yield from _in_branches(ledger, ids)


def _on_remote(ledger: Ledger) -> Iterator[str]:
    remote, objects = ledger.binding.remote, ledger.objects
    behind = {
        ref: tip
        for ref, mark in restart.marks(ledger).items()
        if (tip := ledger.tracking.get(ref)) and trees.restart_mark(objects, tip) != mark
    }
    refused = [ref for ref, tip in behind.items() if trees.is_unforced(objects, tip)]
    if refused:
        place = f"{', '.join(refused)} on {remote}"
        yield f"In the history of {place}, which refused a forced push: {restart.ADVICE}."
    if unsent := [ref for ref in behind if ref not in refused]:
        yield (
            f"In {', '.join(unsent)} on {remote}, which does not have the redaction yet."
            " Run `git lifeline push`, and then purge."
        )


def _in_branches(ledger: Ledger, ids: Sequence[str]) -> Iterator[str]:
    """The user's commits whose view or outbox holds an entry."""
    repo = ledger.repo
    paths = [names.view_name(ledger.name), f"{names.OUTBOX}/{names.escape(ledger.name)}"]
    pattern = rf'id(\*\*: |": ")({"|".join(id_[:12] for id_ in ids[:5000])})'
    options = "--branches --tags --remotes --glob=refs/stash* --full-history --no-show-signature --format=%h"
    search = ["--literal-pathspecs", "log", *options.split(), "--text", "--no-textconv", f"-G{pattern}"]
    try:
        found = repo.run(*search, "--", *paths, timeout=_SEARCH_SECONDS).checked().text.split()
    except GitError as error:
        yield f"Perhaps in commits that hold {paths[0]}, as the search failed: {one_line(error.detail)}"
        return
    grep = "--literal-pathspecs", "grep", "-qE", pattern
    adding = [one for one in found if not repo.run(*grep, one, "--", *paths).status][::-1]
    if not adding:
        return
    holders = []
    with suppress(GitError):
        containing = (f"--contains={commit}" for commit in adding)
        holders = repo.git(
            "for-each-ref", "--format=%(refname)", *containing, "refs/heads", "refs/tags"
        ).split()
    more = f" and {len(adding) - _LISTED:,} more" if adding[_LISTED:] else ""
    rewrite = ["git", "filter-repo", "--force", "--invert-paths", *(f"--path={path}" for path in paths)]
    yield (
        f"In your branches: {count(len(adding), 'commit')} added it to {paths[0]} or the outbox"
        f" ({' '.join(adding[:_LISTED])}{more}). To rewrite them, with everyone's agreement, commit your work"
        f" and run\n{shlex.join([*rewrite, '--refs', *(holders or ['BRANCH'])])}"
    )


def in_records(removed: Sequence[Removal]) -> Iterator[str]:
    for file in filter(None, (adr.file_of(one.entry) for one in removed)):
        yield f"In {one_line(file)}, which it was imported from, and in that file's history."
