"""The stop hook, which sends an agent back once if it added a forbidden line, or recorded nothing."""

import json
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from git_lifeline import caches, files
from git_lifeline.agents.clients import hook_runner
from git_lifeline.agents.hook_input import HookInput
from git_lifeline.agents.tool.memory import prune
from git_lifeline.errors import InvalidInput
from git_lifeline.git import diffs, snapshot, worktree
from git_lifeline.git.history import Commit
from git_lifeline.git.repo import Repo
from git_lifeline.ledger.open import Ledger, UnknownLine
from git_lifeline.ledger.refresh import current_ledger
from git_lifeline.model.branch import TOOL
from git_lifeline.model.digest import sha256
from git_lifeline.model.entry import HUMAN
from git_lifeline.model.record import PROPOSAL
from git_lifeline.model.text import clip, first_few, one_line
from git_lifeline.report import Reporter
from git_lifeline.store import names, patterns

if TYPE_CHECKING:
    from git_lifeline.checks.findings import Finding

_REQUIREMENTS = ("any", "checkpoint")
_NAMED_PATHS = 5
_OFF = "the stop hook is off for this session: cannot write its state: {.strerror}"


class _Session(NamedTuple):
    folder: Path
    """It has `start`, `claims` (the changes put down to it) and, once it was sent back, `blocked`."""
    agent: str
    started: float
    tree: snapshot.Snapshot
    forbidden: list[str]
    """The keys of the forbidden lines that were there, uncommitted, when it started."""


def mark_session(repo: Repo, line: str, agent: str, reporter: Reporter, stdin: str) -> None:
    """Note the work tree as a session finds it. A compacted session goes on as it was."""
    given = HookInput(stdin)
    folder = _folder(repo, agent, given.session)
    if repo.work_tree is None or (given.source == "compact" and _load(folder)):
        return
    started, tree = time.time(), snapshot.take(repo, names.is_bookkeeping)
    before = _forbidden(repo, line, reporter, tree.commit) if tree.dirty else []
    state = [agent, started, tree, list(map(_key, before))]
    try:
        (folder / "blocked").unlink(missing_ok=True)
        files.replace(folder / "start", json.dumps(state).encode())
        caches.seal(folder / "start")
        files.replace(folder / "claims", b"[]")
    except OSError as error:
        reporter.notice(_OFF.format(error))
    prune(folder.parent)


def check_session(
    repo: Repo, line: str, agent: str, reporter: Reporter, stdin: str, require: str
) -> str | None:
    """The reason why this session should not stop yet. It is given once."""
    if require not in _REQUIREMENTS:
        raise InvalidInput(f"cannot require '{require}'", hint=f"use {' or '.join(_REQUIREMENTS)}")
    given = HookInput(stdin)
    session = _find(repo, agent, given.session)
    if session is None:
        # With no start to compare with, anything may be somebody else's. Later turns can be judged.
        mark_session(repo, line, agent, reporter, stdin)
        return None
    agent, blocked = session.agent if agent == HUMAN else agent, session.folder / "blocked"
    try:
        now = worktree.status(repo)
        commits = snapshot.commits_since(repo, session.tree, now)
        paths = _claim(repo, session, _changes(repo, reporter, session.tree, now, commits, require))
        if given.continued or given.interrupted:
            return None
        reasons = _against_decisions(repo, line, reporter, session, paths, commits, now.commit)
        if paths and not blocked.exists():
            with current_ledger(repo, line, reporter) as ledger:
                has_written = _has_written(ledger, session.started, agent, require)
            if not has_written:
                blocked.touch(exist_ok=False)  # Of two hooks fired at once, one wins.
                reasons.append(_reason(paths, line, agent, require))
        return "\n".join(reasons) or None
    except FileExistsError:
        return None
    except OSError as error:  # A block that cannot be remembered would come back at every turn.
        reporter.notice(_OFF.format(error))
        return None


def _against_decisions(
    repo: Repo,
    line: str,
    reporter: Reporter,
    session: _Session,
    paths: list[str],
    commits: list[Commit],
    head: str,
) -> list[str]:
    """The forbidden lines that it has added, however it wrote them. Each decision counts once for a file."""
    if not (paths or commits):
        return []
    base = next(iter(commits[-1].parents), "") if commits else head
    ours, before = {*paths, *chain(*(commit.changes for commit in commits))}, Counter(session.forbidden)
    found = []
    for finding in _forbidden(repo, line, reporter, base):
        before[_key(finding)] -= 1
        found += [finding] if finding.file in ours and before[_key(finding)] < 0 else []
    told = {finding: session.folder / f"told-{_digest((finding.id, finding.file))}" for finding in found}
    if not (found := [finding for finding in found if not told[finding].exists()]):
        return []
    from git_lifeline.checks.findings import finding_lines

    for path in {told[finding] for finding in found}:
        path.touch(exist_ok=False)
    title = (
        "Lines that were added during this session go against a decision (`git lifeline check` lists all):"
    )
    return [title, *finding_lines(found[:_NAMED_PATHS])]


def _forbidden(repo: Repo, line: str, reporter: Reporter, base: str) -> list["Finding"]:
    """In the work tree, against `base`."""
    with suppress(UnknownLine), current_ledger(repo, line, reporter) as ledger:
        if patterns.exist(ledger.catalog) or ledger.settings.also:
            with ledger.gaps.optional("patterns"):
                from git_lifeline.checks import changes, rules

                changed = diffs.in_work_tree(repo, base or None, worktree.status(repo).untracked)
                found = changes.findings(ledger, rules.in_force(ledger), changed)
                return [finding for finding in found if finding.blocks]
    return []


def _key(finding: "Finding") -> str:
    return _digest((finding.file, finding.text))


def _digest(text: object) -> str:
    return sha256(ascii(str(text)).encode())[:20]


def _folder(repo: Repo, agent: str, id_: str) -> Path:
    """An id names a session whichever hook reports it: Cursor runs Claude Code's hooks beside its own."""
    name = _digest(f"id {id_}" if id_ else f"agent {agent}")
    return repo.cache_dir / "sessions" / f"{_digest(repo.git_dir)}-{name}"


def _folders(repo: Repo) -> Iterator[Path]:
    """Those of this work tree's sessions."""
    return repo.cache_dir.glob(f"sessions/{_digest(repo.git_dir)}-*")


def _load(folder: Path) -> _Session | None:
    with suppress(OSError, ValueError, TypeError):
        if caches.is_sealed(folder / "start"):
            agent, started, tree, *before = json.loads((folder / "start").read_bytes())
            return _Session(folder, agent, started, snapshot.Snapshot(*tree), [*chain(*before)])
    return None


def _find(repo: Repo, agent: str, id_: str) -> _Session | None:
    if id_:  # `context --mark-session` is told no id.
        return _load(_folder(repo, agent, id_)) or _load(_folder(repo, agent, ""))
    found = filter(None, map(_load, _folders(repo)))
    ours = [session for session in found if agent == HUMAN or session.agent in (agent, HUMAN)]
    return max(ours, key=lambda session: session.started, default=None)


def _changes(
    repo: Repo,
    reporter: Reporter,
    start: snapshot.Snapshot,
    now: worktree.Status,
    commits: list[Commit],
    require: str,
) -> snapshot.Changes:
    """What was edited since `start`, or is in a new commit that does not explain itself."""
    changes = snapshot.edits_since(repo, start, now, names.is_bookkeeping)
    for commit in _unexplained(repo, reporter, commits) if require == "any" else commits:
        for path, blob in commit.changes.items():
            if not names.is_bookkeeping(path):
                changes.add((path, blob if blob.strip("0") else ""))
    return changes


def _unexplained(repo: Repo, reporter: Reporter, commits: list[Commit]) -> list[Commit]:
    """Those that the guard would want an entry for."""
    if not commits:
        return []
    from git_lifeline.code.exempt import needing_entry

    return needing_entry(repo, commits)


def _claim(repo: Repo, session: _Session, found: snapshot.Changes) -> list[str]:
    """The paths that this session changed. A change belongs to the first session to end a turn after it."""
    ours = session.folder / "claims"
    for folder in _folders(repo) if found else ():
        with suppress(OSError, ValueError, TypeError):
            if (theirs := folder / "claims") != ours and theirs.stat().st_mtime >= session.started:
                found -= set(map(tuple, json.loads(theirs.read_bytes())))
    files.replace(ours, json.dumps(sorted(found)).encode())
    return sorted({path for path, _ in found})


def _has_written(ledger: Ledger, started: float, agent: str, require: str) -> bool:
    """Whether the line has this agent's entry or proposal. A teammate's, pulled in meanwhile, is not one."""
    identity, catalog = worktree.identity(ledger.repo), ledger.catalog
    since = datetime.fromtimestamp(started, UTC)
    aliases = {agent.lower(), agent.lower().removesuffix("-code"), hook_runner(agent.lower())}
    entries = (catalog.entry(row.id) for row in catalog.history(since=since) if row.author != TOOL)
    proposed = (record.entries[0] for record in catalog.records(PROPOSAL, since=since))
    return any(
        (agent == HUMAN or entry.agent.lower() in aliases)
        and require in ("any", entry.kind)
        and (not (entry.code and identity) or entry.code.user in ("", identity[1]))
        for entry in chain(entries, proposed)
    )


def _reason(paths: list[str], line: str, agent: str, require: str) -> str:
    listed = first_few(paths, _NAMED_PATHS, lambda path: clip(one_line(path), 80))
    options = "" if agent == HUMAN else f" --agent {agent}"
    options += "" if line == names.LEDGER else f" --line {line}"
    log = f'For a decision or a fix: `git lifeline log{options} --kind KIND --summary "..." --body "why"`.\n'
    return (
        f"Files changed during this session ({listed}), and the ledger has no"
        f" {'entry' if require == 'any' else require} from it.\n"
        f'Say where the work stands with `git lifeline checkpoint{options} --done "..." --next "..."`'
        " or the lifeline_checkpoint tool.\n"
        f"{log if require == 'any' else ''}"
        "If the changes are not yours, or need no record, just stop: this is asked once."
    )
