"""Each record's date, from the commit that added it."""

import posixpath
import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from datetime import datetime

from git_lifeline.errors import InvalidInput
from git_lifeline.git import history, renames
from git_lifeline.git.objects import BadObject
from git_lifeline.git.process import GitError
from git_lifeline.importing.records.files import decoded
from git_lifeline.ledger.open import Ledger
from git_lifeline.model import when

_MAX_MOVES = 20
_SIMILARITY = 70
"""Records that come from one template look alike, so git's usual half is too little."""


def first_commits(ledger: Ledger, tip: str, files: Collection[str]) -> dict[str, tuple[datetime, list[str]]]:
    """When each file was first committed, and the paths that it has had. Clones agree on author dates."""
    found: dict[str, tuple[datetime, list[str]]] = {}
    trails, tips = {file: [file] for file in files} if ledger.objects.find(tip) else {}, {tip}
    for _ in range(_MAX_MOVES):
        if not trails:
            break
        folders = {posixpath.dirname(trail[-1]) or trail[-1] for trail in trails.values()}
        commits = history.log(ledger.repo, tips, "--diff-filter=A", paths=history.few(sorted(folders)))
        added = {path: one for one in sorted(commits, key=lambda one: -one.date) for path in one.changes}
        births = {file: added[trail[-1]] for file, trail in trails.items() if trail[-1] in added}
        for file, commit in births.items():
            found[file] = (
                min(when.of_commit(commit.date), found.get(file, (when.of_commit(commit.date),))[0]),
                trails[file],
            )
        moves = {}
        with suppress(GitError):  # A partial clone may be unable to fetch the files to compare.
            ids = sorted({commit.id for commit in births.values()})
            moves = {move.new: move for move in renames.moves_in(ledger.repo, ids, _SIMILARITY)}
        trails = {
            file: [*trail, moves[trail[-1]].old]
            for file, trail in trails.items()
            if trail[-1] in moves and moves[trail[-1]].old not in trail
        }
        tips = {moves[trail[-2]].commit for trail in trails.values()}
    return found


def first_mentions(
    ledger: Ledger, tip: str, paths: Sequence[str], titles: Collection[str]
) -> dict[str, datetime]:
    """When each title first stood in the file that has had these paths."""

    def letters(text: str) -> str:
        return re.sub(r"[\W_]+", "", text)

    found: dict[str, datetime] = {}
    missing = {title: letters(title) for title in titles}
    for commit in sorted(history.log(ledger.repo, [tip], paths=paths), key=lambda commit: commit.date):
        for blob in (blob for blob in commit.changes.values() if missing and blob.strip("0")):
            with suppress(InvalidInput, BadObject):
                text = letters(decoded(ledger.objects.read(blob)))
                found |= {
                    title: when.of_commit(commit.date) for title, wanted in missing.items() if wanted in text
                }
                missing = {title: wanted for title, wanted in missing.items() if title not in found}
    return found
