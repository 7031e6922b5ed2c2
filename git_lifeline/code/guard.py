"""The guard: refusing to push commits that have no recorded reason."""

import shlex
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import asdict, dataclass, field
from datetime import datetime
from functools import cached_property
from typing import TYPE_CHECKING, Any

from git_lifeline import switch
from git_lifeline.code.exempt import needing_reason
from git_lifeline.code.merge import ImportRecords, Span, check_range
from git_lifeline.code.unapproved import unapproved
from git_lifeline.errors import LifelineError
from git_lifeline.files import peek
from git_lifeline.git import history, worktree
from git_lifeline.git.history import Commit, is_ancestor
from git_lifeline.git.repo import Repo
from git_lifeline.ledger import outbox
from git_lifeline.ledger.branches import problems
from git_lifeline.ledger.branches.problems import TicketProblem
from git_lifeline.ledger.commits.explain import explains
from git_lifeline.ledger.commits.relevance import TICKET, Match
from git_lifeline.ledger.open import Ledger, local_lines
from git_lifeline.ledger.refresh import current_ledger
from git_lifeline.ledger.settings import DIRECT, Settings
from git_lifeline.model.actor import agent_in_environment, writer
from git_lifeline.model.branch import TOOL
from git_lifeline.model.entry import HUMAN
from git_lifeline.model.record import PROPOSAL
from git_lifeline.report import Reporter
from git_lifeline.store.binding import binding_of
from git_lifeline.store.names import LEDGER
from git_lifeline.store.state import redacted_ids_file
from git_lifeline.sync import pre_push
from git_lifeline.sync.pre_push import Update

if TYPE_CHECKING:
    from git_lifeline.checks.findings import Finding

_BRANCHES = ("refs/heads/", "refs/for/")  # Gerrit takes a change for review under the second.
_MAX_COMMITS = 2000


@dataclass(frozen=True, slots=True)
class Unexplained:
    commits: Sequence[Commit]
    """Newest first."""
    fix: str
    """The one command that explains them all."""
    is_branch: bool = False
    """Whether one reason anywhere on their branch would do."""


@dataclass(slots=True)
class Verdict:
    blocked: bool = False
    refusals: list[str] = field(default_factory=list)
    """Harm that the push would do to the ledger. These block whatever `lifeline.guard` says."""
    unexplained: list[Unexplained] = field(default_factory=list)
    tickets: list[TicketProblem] = field(default_factory=list)
    forbidden: list["Finding"] = field(default_factory=list)

    def as_json(self) -> dict[str, Any]:
        commits = [
            {"id": c.id, "subject": c.subject, "fix": g.fix} for g in self.unexplained for c in g.commits
        ]
        tickets = [problem._asdict() for problem in self.tickets]
        return {
            "blocked": self.blocked,
            "refusals": self.refusals,
            "unexplained": commits,
            "tickets": tickets,
            "forbidden": list(map(asdict, self.forbidden)),
        }


def guard_push(
    repo: Repo,
    reporter: Reporter,
    target: str | None,
    updates: Sequence[Update],
    import_records: ImportRecords,
) -> Verdict:
    """The pre-push hook. With no `target`, it only judges. Its own failure is a notice."""
    verdict, dry_run = Verdict(), False
    remote = target and pre_push.named_remote(repo, target)
    if target:
        from git_lifeline.git.caller import push_options

        dry_run, mirror = push_options()
        try:
            for refusal in pre_push.refusals(repo, target, updates, mirror=mirror):
                verdict.refusals.append(refusal)
        except LifelineError as error:
            if any(update.local_ref.startswith("refs/lifeline") for update in updates):
                verdict.refusals.append(f"it has the ledger's refs, which could not be checked: {error}")
            else:
                reporter.notice(f"the guard could not check this push: {error}")
        if verdict.refusals:
            return Verdict(True, list(dict.fromkeys(verdict.refusals)))
        if switch.is_off():
            return verdict
    try:
        unmoved = pre_push.unmoved_branch(repo, remote) if remote and not updates else []
        code = [one for one in updates if one.local and not one.local_ref.startswith("refs/lifeline")]
        with _Lines(repo, reporter) as lines:
            _judge_push(lines, code, unmoved, import_records, verdict)
    except LifelineError as error:
        reporter.notice(f"the guard could not judge this push: {error}", hint=error.hint)
    if remote and not (verdict.blocked or dry_run):
        try:
            heard = peek(redacted_ids_file(repo))
            pre_push.publish(repo, reporter, remote, updates)
            if heard != peek(redacted_ids_file(repo)):  # Sending the ledger has brought a redaction.
                with _Lines(repo, reporter) as lines:
                    for update in (one for one in updates if one.local):
                        _check_tickets(lines, update, "off", verdict)
        except LifelineError as error:
            reporter.notice(f"the ledger was not sent: {error}", hint=error.hint)
    return verdict


class _Lines(ExitStack):
    """The clone's lines, each opened when it is first needed, and only once."""

    def __init__(self, repo: Repo, reporter: Reporter, *opened: Ledger) -> None:
        super().__init__()
        self.repo, self._reporter = repo, reporter
        self._opened = {ledger.name: ledger for ledger in opened}

    @cached_property
    def names(self) -> list[str]:
        return [LEDGER, *sorted(local_lines(self.repo) - {LEDGER})]

    def open(self, name: str = LEDGER) -> Ledger:
        if name not in self._opened:
            self._opened[name] = self.enter_context(current_ledger(self.repo, name, self._reporter))
        return self._opened[name]


def _judge_push(
    lines: _Lines,
    code: Sequence[Update],
    unmoved: Sequence[Update],
    import_records: ImportRecords,
    verdict: Verdict,
) -> None:
    mode = Settings.of(lines.repo).guard
    for update in code or unmoved:
        _check_tickets(lines, update, mode, verdict)
    if mode == "off" or verdict.tickets:
        return
    branches = [update for update in code if update.remote_ref.startswith(_BRANCHES)]
    for update in branches:
        verdict.unexplained += _judge_update(lines, update)
        verdict.blocked |= mode == "block" and bool(verdict.unexplained)
    for update in branches:  # Last, since it changes which of the ledger's pending entries are in force.
        verdict.forbidden += _forbidden(lines.open(), update, import_records)
        verdict.tickets += unapproved(lines.open(), update, import_records)
        verdict.blocked |= mode == "block" and bool(verdict.forbidden or verdict.tickets)


def _check_tickets(lines: _Lines, update: Update, mode: str, verdict: Verdict) -> None:
    """A ticket that should not go blocks whatever the `mode`, since it cannot be taken back."""
    branch, tip = pre_push.branch_of(lines.repo, update), update.local or ""
    is_judged = mode != "off" and update.remote_ref.startswith(_BRANCHES)
    for ledger in (lines.open(line) for line in lines.names if binding_of(lines.repo, line).public):
        wrong = [*problems.strays(ledger, branch, tip), *problems.redacted_in_view(ledger, tip)]
        if writer(None) != HUMAN and ledger.trunks.has(update.remote_ref.removeprefix("refs/heads/")):
            wrong += problems.unreviewed(ledger, tip)
        missing = list(problems.uncommitted(ledger, branch, tip)) if is_judged else []
        verdict.tickets += wrong + missing
        verdict.blocked |= bool(wrong or (missing and mode == "block"))


def _judge_update(lines: _Lines, update: Update) -> list[Unexplained]:
    repo, tip, destination = lines.repo, update.local or "", update.remote_ref.removeprefix("refs/heads/")
    if destination == "HEAD":  # Someone runs the guard at a prompt.
        destination = worktree.branch(repo) or destination
    pushed = _commits(repo, tip, "--remotes", "--glob=refs/lifeline-default", *filter(None, [update.remote]))
    if not pushed:
        return []
    trunks = lines.open().trunks
    branch = _commits(repo, tip, *trunks.tips) if trunks.tips and not trunks.has(destination) else []
    # A decision waits for the branch that is checked out, and would land with the wrong one.
    source = pre_push.branch_of(repo, update)
    switch_to = source if repo.work_tree and source != worktree.branch(repo) else None
    return _judge(lines, lines.open().settings, pushed, branch, is_sent=False, switch_to=switch_to)


def _forbidden(ledger: Ledger, update: Update, import_records: ImportRecords) -> list["Finding"]:
    """In all that merging the pushed branch would add. Of a first push, only the last commit is checked."""
    tip, trunks = update.local or "", ledger.trunks
    own = update.remote if trunks.has(update.remote_ref.removeprefix("refs/heads/")) else None
    starts = [one for one in dict.fromkeys((own, *trunks.tips)) if one and ledger.objects.find(one)]
    if len(starts) > 1:  # The nearest.
        starts.sort(key=lambda start: len(history.ids(ledger.repo, [tip, f"^{start}"], f"-{_MAX_COMMITS}")))
    span = Span(ledger, next(iter(starts), None) or ledger.objects.find(f"{tip}^"), tip)
    return [one for one in check_range(ledger, span, import_records, approved=False) if one.blocks]


def guard_range(ledger: Ledger, span: Span) -> Verdict:
    """Judge `A..B`, as CI does. `ledger` is any line that is open."""
    repo, start, tip = ledger.repo, span.start, span.tip
    pushed = _commits(repo, tip, *filter(None, [start]))
    with _Lines(repo, ledger.reporter, ledger) as lines:
        trunks, whole = lines.open().trunks.tips, pushed
        if span.settings.workflow == DIRECT and any(is_ancestor(repo, tip, trunk) for trunk in trunks):
            whole = []
        elif start and trunks and history.ids(repo, [], "-1", start, "--not", *trunks):
            whole = _commits(repo, tip, *trunks) or pushed  # The range is only the top of a stack.
        found = _judge(lines, span.settings, pushed, whole, is_sent=True)
    return Verdict(bool(found), unexplained=found)


def _commits(repo: Repo, tip: str, *known: str) -> list[Commit]:
    """Those that `tip` has and `known` lack, children first."""
    return history.log(repo, [], "--ignore-missing", "--topo-order", f"-{_MAX_COMMITS}", tip, "--not", *known)


def _judge(
    lines: _Lines,
    settings: Settings,
    pushed: list[Commit],
    branch: list[Commit],
    *,
    is_sent: bool,
    switch_to: str | None = None,
) -> list[Unexplained]:
    """The `pushed` commits that lack a reason. `branch` has all of their branch's, unless that is a trunk.

    One reason serves a whole branch. On a trunk, a message serves its own commit, an entry serves the earlier
    ones too, and a ticket or a decision that came first serves them all.
    """
    repo, commits, ledgers = lines.repo, branch or pushed, list(map(lines.open, lines.names))
    missing = {commit.id: commit for commit in needing_reason(repo, settings, pushed)}
    searches, covered = [explains(ledger, commits) for ledger in ledgers], set[str]()
    for commit in commits:
        if not missing:
            return []
        has_entry = commit.id in covered
        for ledger, search in zip(ledgers, searches, strict=True):
            explanation = next(search)
            for match in explanation.matches:
                came_first = _came_first(ledger, match, commit, is_sent=is_sent)
                if match.how == TICKET or (came_first and commit is commits[-1]):
                    return []
                has_entry |= came_first or not match.is_plan
        if has_entry:
            covered.update(commit.parents)
        if has_entry or explanation.message_reasons():
            if branch:
                return []
            missing.pop(commit.id, None)
    if not missing:
        return []
    tip = pushed[0].id
    elsewhere = (
        "" if switch_to or (repo.work_tree and worktree.head(repo) == tip) else f" --commit {tip[:12]}"
    )
    who = f" --agent {agent}" if (agent := agent_in_environment()) else ""
    fix = f'git lifeline log{who} --kind decision --summary "what" --body "why"{elsewhere}'
    fix = f"git switch {shlex.quote(switch_to)} && {fix}" if switch_to else fix
    return [Unexplained(list(missing.values()), fix, bool(branch))]


def _came_first(ledger: Ledger, match: Match, commit: Commit, *, is_sent: bool) -> bool:
    """Whether it was decided just before `commit`, and is not what an earlier push gave as its reason.

    Once this push `is_sent` too, the two cannot be told apart.
    """
    entry = match.entry
    if entry.kind != "decision" or not entry.code or entry.code.commit not in commit.parents:
        return False
    item = ledger.catalog.item(entry.id) if ledger.binding.public else None
    return item is not None and (is_sent or not outbox.is_sent(ledger, item))


def wrote_since(ledger: Ledger, since: datetime, require: str) -> bool:
    """Whether there is an entry or proposal since then; with `require` as `checkpoint`, one of that kind."""
    kind = None if require == "any" else require
    proposals = ledger.catalog.records(PROPOSAL, since=since)
    proposed = any(kind in (None, record.entries[0].kind) for record in proposals)
    return proposed or any(row.author != TOOL for row in ledger.catalog.history(kind=kind, since=since))
