"""`Lifeline`, which the command line, the MCP server and the SDK all call."""

from __future__ import annotations

import copy
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Self

from git_lifeline.errors import InvalidInput
from git_lifeline.git import history, refs, worktree
from git_lifeline.git.repo import TEAM_CONFIG, Repo
from git_lifeline.importing.records import following
from git_lifeline.ledger.open import Ledger, known_lines, split_id
from git_lifeline.ledger.refresh import current_ledger, in_memory
from git_lifeline.model import patterns
from git_lifeline.model.actor import Actor, writer
from git_lifeline.model.entry import HUMAN, Entry
from git_lifeline.model.record import APPROVED, REJECTED
from git_lifeline.model.sources import parse as parse_sources
from git_lifeline.model.when import parse_since
from git_lifeline.report import Reporter
from git_lifeline.store import names

if TYPE_CHECKING:
    from git_lifeline.agents.clients.client import Verb
    from git_lifeline.brief.layout import Brief
    from git_lifeline.checks.findings import Finding
    from git_lifeline.code.capture import Captured
    from git_lifeline.code.guard import Verdict
    from git_lifeline.code.links.suggest import Suggestion
    from git_lifeline.code.why.range import RangeReport
    from git_lifeline.code.why.result import Why
    from git_lifeline.exam.score import Exam
    from git_lifeline.export.folder import Exported
    from git_lifeline.graph.relations import Graph
    from git_lifeline.importing.results import Imported, ImportedRecords
    from git_lifeline.install.component import Step
    from git_lifeline.learn.task import Task
    from git_lifeline.ledger.read import EntryState
    from git_lifeline.ledger.rebuild import Rebuilt
    from git_lifeline.ledger.verify import Verified
    from git_lifeline.ledger.write import Writer
    from git_lifeline.lines.overview import LineSummary, Sighting
    from git_lifeline.model.checkpoint import Checkpoint
    from git_lifeline.model.draft import Outcome
    from git_lifeline.model.patterns import Given, Trial
    from git_lifeline.model.policy import Policy
    from git_lifeline.model.row import Thread
    from git_lifeline.model.sources import GivenSources
    from git_lifeline.recall.hits import Hit
    from git_lifeline.redaction.find import Holder, Quarantined
    from git_lifeline.redaction.purge import Purged
    from git_lifeline.redaction.redact import Redacted, Redactor
    from git_lifeline.review.proposals import AuditRow, Proposal
    from git_lifeline.sync.plan import Syncer
    from git_lifeline.sync.remote import Moved
    from git_lifeline.sync.status import LineStatus

Paths = Sequence[str | os.PathLike[str]]


class Lifeline:
    """One line of one repository. Start with `Lifeline.open`.

    It holds nothing open between calls, so it needs no closing and threads may share it. Each method imports
    its feature when it is called, so that a command loads only what it runs.
    """

    def __init__(self, repo: Repo, line: str | None, actor: Actor, reporter: Reporter) -> None:
        self._location = repo
        self._chosen_line = line or None
        self._actor = actor
        self._reporter = reporter
        self.line = names.check_line(line or os.environ.get("LIFELINE_LINE") or names.LEDGER)

    @classmethod
    def open(
        cls,
        path: str | os.PathLike[str] | None = None,
        line: str | None = None,
        *,
        author: str | None = None,
        agent: str | None = None,
        provider: str = "none",
        model: str | None = None,
        reporter: Reporter | None = None,
    ) -> Self:
        """Open the repository around `path` (default: the current folder).

        `line` defaults to $LIFELINE_LINE, else `ledger`; `author` to $LIFELINE_AUTHOR, else git's identity.
        `agent` defaults to $LIFELINE_AGENT, else the client that runs this process, else `human`. Any but
        `human` is subject to the write policy, and passing `human` stands for the default.
        """
        actor = Actor(author, writer(agent), provider, model)
        return cls(Repo.discover(path), line, actor, reporter or Reporter())

    @property
    def work_tree(self) -> Path | None:
        return self._location.work_tree

    def on(self, line: str) -> Self:
        """The same repository and writer, on another line."""
        return type(self)(self._location, line, self._actor, self._reporter)

    def acting_as(
        self,
        agent: str,
        *,
        author: str | None = None,
        provider: str = "none",
        model: str | None = None,
        reporter: Reporter | None = None,
    ) -> Self:
        """The same repository and line, with another writer."""
        other = copy.copy(self)
        other._actor = Actor(author or self._actor.author, writer(agent), provider, model)
        other._reporter = reporter or self._reporter
        return other

    def _repo(self) -> Repo:
        repo = self._location.fresh()
        repo.author = self._actor.named_author
        return repo

    @contextmanager
    def _ledger(self, *, write: bool = False) -> Iterator[Ledger]:
        repo = self._repo()
        if not write and (fault := repo.team_config.fault):
            self._reporter.notice(
                f"{TEAM_CONFIG} is left out: {fault}", hint="correct it, and save it as UTF-8"
            )
        with current_ledger(repo, self.line, self._reporter, write=write) as ledger:
            following.follow(ledger)
            if not write and ledger.is_unfetched and ledger.settings.has_workflow:
                message = "this clone has not fetched the ledger, and may lack decisions"
                self._reporter.notice(message, hint="run `git lifeline init`")
            yield ledger
            if ledger.written:
                from git_lifeline.sync.announce import announce

                announce(ledger)

    def _locate(self, id_: str) -> tuple[Self, str]:
        """Follow `line:id` to its line."""
        line, prefix = split_id(id_, self.line)
        return self if line == self.line else self.on(line), prefix

    def _project_paths(self, paths: Paths) -> list[str]:
        return list(map(self._project_path, [paths] if isinstance(paths, (str, os.PathLike)) else paths))

    def _project_path(self, path: str | os.PathLike[str]) -> str:
        """A path that is absolute, or relative to the top of the work tree, as the ledger spells it."""
        if path == "":
            raise InvalidInput("a path is empty", hint="`.` is the whole project")
        root = self._location.root
        # Symbolic links above the work tree must not count, but one inside it is a path of its own.
        full = Path(os.path.normpath(root / path))
        for candidate in (full, Path(os.path.realpath(full))):
            if candidate.is_relative_to(root):
                return worktree.as_git_spells(self._location, candidate.relative_to(root).as_posix())
        raise InvalidInput(f"{path} is outside the repository", hint=f"give a path under {root}")

    # Reading

    def context(
        self,
        budget: int | None = None,
        *,
        budget_tokens: int | None = None,
        tokenizer: str | None = None,
        thread: str | None = None,
        query: str | None = None,
        reader: str | None = None,
        also: Sequence[str] = (),
        allowed_lines: Sequence[str] | None = None,
        paths: Paths = (),
    ) -> Brief:
        """The brief, within `budget` characters (default: 8,000) or else `budget_tokens`.

        `thread` narrows it for a sub-agent, `query` adds what recall finds, and `reader` adds what has
        arrived since that reader's last brief. `also` names other lines whose pinned decisions to add,
        beside those in `lifeline.also`, which `allowed_lines` can restrict.

        With `paths`, it has only the decisions in force on those, and the default budget is 1,500.
        """
        from git_lifeline.brief.build import context

        linked = self._project_paths(paths or ())
        with self._ledger() as ledger:
            return context(
                ledger, budget, budget_tokens, tokenizer, linked, thread, query, reader, also, allowed_lines
            )

    def resume(self, thread: str | None = None) -> list[Checkpoint]:
        """Where work stopped in every open thread, or in one, newest first."""
        from git_lifeline.brief.resume import resume

        with self._ledger() as ledger:
            return resume(ledger, thread)

    def recall(
        self,
        query: str,
        k: int = 5,
        *,
        kind: str | None = None,
        thread: str | None = None,
        all_lines: bool = False,
        weak: bool = False,
    ) -> list[Hit]:
        """The entries that best answer `query`; none, when the evidence is too thin.

        With `weak`, up to three of the nearest come back in that case, each with `Hit.weak` set.
        """
        from git_lifeline.recall.hits import recall, recall_everywhere

        if all_lines:
            return recall_everywhere(self._repo(), self._reporter, query, k, kind, thread, weak)
        with self._ledger() as ledger:
            return recall(ledger, query, k, kind, thread, weak)

    def show(self, id: str) -> EntryState:
        """One entry, by a unique prefix of its id or as `line:id`."""
        from git_lifeline.ledger.read import show

        home, prefix = self._locate(id)
        with home._ledger() as ledger:
            return show(ledger, prefix)

    def history(
        self,
        *,
        kind: str | None = None,
        thread: str | None = None,
        since: str | datetime | None = None,
        limit: int | None = None,
        bookkeeping: bool = True,
    ) -> list[EntryState]:
        """Entries, newest first. `since` may be an age such as `3d`.

        `bookkeeping` is links, pins, landings, and the earlier versions of what was amended.
        """
        from git_lifeline.ledger.read import history

        with self._ledger() as ledger:
            return history(
                ledger,
                kind,
                thread,
                None if since is None else parse_since(since),
                limit,
                bookkeeping=bookkeeping,
            )

    def threads(self, *, closed: bool = False) -> list[Thread]:
        """The open threads, or with `closed` all of them, most recently active first."""
        from git_lifeline.ledger.read import all_threads

        with self._ledger() as ledger:
            return [thread for thread in all_threads(ledger.catalog) if closed or not thread.closed]

    def lines(self) -> list[str]:
        """The name of every line that can be read here."""
        return known_lines(self._repo())

    def status(self) -> LineStatus:
        from git_lifeline.sync.status import status

        with self._ledger() as ledger:
            return status(ledger)

    # Writing

    @contextmanager
    def _writer(self, allow_secret: bool, commit: str | None = None) -> Iterator[Writer]:
        from git_lifeline.ledger.write import Writer

        with self._ledger(write=True) as ledger:
            yield Writer(ledger, self._actor, allow_secret=allow_secret, commit=commit)

    def log(
        self,
        kind: str,
        summary: str,
        body: str = "",
        *,
        thread: str | None = None,
        parents: Sequence[str] = (),
        replaces: str | None = None,
        paths: Paths = (),
        forbid: Given = (),
        remind: Given = (),
        sources: GivenSources = (),
        commit: str | None = None,
        dedup_key: str | None = None,
        propose: bool = False,
        everywhere: bool = False,
        allow_secret: bool = False,
    ) -> Outcome:
        """Record an entry, or with `propose` queue it for review.

        `paths` start at the top of the work tree. `commit` is the revision that it explains, if not HEAD.
        `forbid` and `remind` have patterns, each as `{"pattern": ..., "in": [GLOB, ...]}` or as a text.
        Each of `sources` is `{"source": FILE_OR_COMMIT, "quote": ...}`, and is refused unless it is true.
        A decision waits for its branch to be merged, unless it is for `everywhere`.
        """
        from git_lifeline.ledger.drafts import record
        from git_lifeline.model.draft import Draft

        linked = self._project_paths(paths)
        ruled_out, reminders = (patterns.parse(given, self._project_path) for given in (forbid, remind))
        rule = ruled_out, reminders, parse_sources(sources)
        draft = Draft(kind, summary, body, thread, parents, replaces, linked, dedup_key, everywhere, *rule)
        with self._writer(allow_secret, commit) as writer:
            outcome = record(writer, draft, propose=propose)
            return self._with_trials(writer.ledger, outcome) if forbid or remind else outcome

    @staticmethod
    def _with_trials(ledger: Ledger, outcome: Outcome) -> Outcome:
        from git_lifeline.checks.trial import with_trials

        return with_trials(ledger, outcome)

    def retract(
        self,
        id: str,
        body: str,
        *,
        summary: str | None = None,
        everywhere: bool = False,
        allow_secret: bool = False,
    ) -> Outcome:
        """Supersede an entry without replacing it. Retracting a correction restores what it superseded."""
        from git_lifeline.ledger.drafts import retract

        home, prefix = self._locate(id)
        with home._writer(allow_secret) as writer:
            outcome = retract(writer, prefix, body, summary, everywhere=everywhere)
            following.follow_again(writer.ledger, writer.ledger.catalog.resolve(prefix))
            return outcome

    def amend(
        self,
        id: str,
        *,
        summary: str | None = None,
        body: str | None = None,
        gist: str | None = None,
        paths: Paths | None = None,
        forbid: Given | None = None,
        remind: Given | None = None,
        within: Sequence[str] | None = None,
        sources: GivenSources | None = None,
        everywhere: bool = False,
        allow_secret: bool = False,
    ) -> Outcome:
        """Change what is given of an entry or a proposal. It keeps its pins, its links and its place.

        `paths`, `forbid`, `remind` and `sources` each take the place of the whole list. `within` is `--in`.
        """
        from git_lifeline.ledger.amend import Changes, amend

        home, prefix = self._locate(id)
        linked = None if paths is None else self._project_paths(paths)
        cited = None if sources is None else parse_sources(sources)
        changes = Changes(summary, body, gist, linked, forbid, remind, within, self._project_path, cited)
        with home._writer(allow_secret) as writer:
            outcome = amend(writer, prefix, changes, everywhere=everywhere)
            return self._with_trials(writer.ledger, outcome) if changes.has_patterns else outcome

    def land(
        self,
        *ids: str,
        branch: str | None = None,
        drop: bool = False,
        body: str = "",
        allow_secret: bool = False,
    ) -> list[Outcome]:
        """Put pending entries in force everywhere, by `ids` or by `branch`. With `drop`, dismiss them."""
        from git_lifeline.ledger.land import land

        home = self._locate(ids[0])[0] if ids else self
        with home._writer(allow_secret) as writer:
            return land(writer, ids, branch, body, drop=drop)

    def pin(self, id: str, body: str = "", *, allow_secret: bool = False) -> Outcome:
        """Put a decision first in every brief."""
        from git_lifeline.ledger.drafts import pin

        home, prefix = self._locate(id)
        with home._writer(allow_secret) as writer:
            return pin(writer, prefix, body)

    def unpin(self, id: str, body: str = "", *, allow_secret: bool = False) -> Outcome:
        from git_lifeline.ledger.drafts import unpin

        home, prefix = self._locate(id)
        with home._writer(allow_secret) as writer:
            return unpin(writer, prefix, body)

    def checkpoint(
        self,
        thread: str | None = None,
        *,
        goal: Sequence[str] = (),
        done: Sequence[str] = (),
        next: Sequence[str] = (),
        blocked: Sequence[str] = (),
        tried: Sequence[str] = (),
        summary: str | None = None,
        parents: Sequence[str] = (),
        allow_secret: bool = False,
    ) -> Outcome:
        """Record where a thread stands. `goal` and `tried` carry over unless restated."""
        from git_lifeline.ledger.drafts import checkpoint
        from git_lifeline.model.checkpoint import Progress

        with self._writer(allow_secret) as writer:
            return checkpoint(writer, thread, Progress(goal, done, next, blocked, tried), summary, parents)

    def close(self, thread: str, body: str = "", *, allow_secret: bool = False) -> Outcome:
        """End a thread, named or belonging to an open entry."""
        from git_lifeline.ledger.drafts import close

        home, name = self._locate(thread)
        with home._writer(allow_secret) as writer:
            return close(writer, name, body)

    def append(self, entry: Entry, *, allow_secret: bool = False) -> Outcome:
        """Record an entry with its id unchanged. The policy applies to our agent, else to the entry's."""
        return self.append_many([entry], allow_secret=allow_secret)[0]

    def append_many(self, entries: Iterable[Entry], *, allow_secret: bool = False) -> list[Outcome]:
        """`append` each entry, in one commit a thread. If any is refused, none is written."""
        from git_lifeline.ledger.branches.sharing import key_for_import
        from git_lifeline.ledger.write import submit_many

        ours = self._actor.agent
        writes = [([entry], entry.agent if ours == HUMAN else ours) for entry in entries]
        with self._ledger(write=True) as ledger, ledger.writing():
            key = key_for_import(ledger, [entry for (entry,), _ in writes])
            return submit_many(ledger, writes, allow_secret=allow_secret, waits_in=key)

    def count(self) -> int:
        """How many entries the line holds."""
        with self._ledger() as ledger:
            return ledger.catalog.count()

    def matching(self, prefix: str) -> list[str]:
        """Up to eight of the ids that start with `prefix`."""
        with self._ledger() as ledger:
            return ledger.catalog.matching(prefix.lower()) if prefix else []

    def children(self, id: str) -> list[Entry]:
        """The entries that have this full id as a parent, oldest first."""
        with self._ledger() as ledger:
            return [ledger.catalog.entry(row.id) for row in ledger.catalog.children(id)]

    # Review

    def review(self, *ids: str, kind: str | None = None, by: str | None = None) -> list[Proposal]:
        """The pending proposals, oldest first: all, or those with these `ids`, of a `kind` or `by` an agent.

        A person's next `approve("all")` takes only these.
        """
        from git_lifeline.review.proposals import review

        home = self._locate(ids[0])[0] if ids else self
        with home._ledger() as ledger:
            return review(ledger, self._actor, ids, kind=kind, by=by)

    def approve(self, *ids: str, why: str = "") -> list[Outcome]:
        """Record the proposals' entries exactly as proposed.

        `all` stands for those that the last `review` in this clone showed.
        """
        return self._decide(ids, APPROVED, why)

    def reject(self, *ids: str, why: str = "") -> list[Outcome]:
        return self._decide(ids, REJECTED, why)

    def require_human(self) -> None:
        """Raise as `approve` would for an agent."""
        from git_lifeline.review.proposals import require_human

        require_human(self._actor)

    def _decide(self, ids: Sequence[str], verdict: str, why: str) -> list[Outcome]:
        from git_lifeline.review.proposals import decide

        home = self._locate(ids[0])[0] if ids else self
        with home._ledger(write=True) as ledger:
            return decide(ledger, self._actor, ids, verdict, why)

    def audit(self, *, since: str | datetime | None = None) -> list[AuditRow]:
        """Every proposal, and every direct write by an agent, oldest first."""
        from git_lifeline.review.proposals import audit

        with self._ledger() as ledger:
            return audit(ledger.catalog, None if since is None else parse_since(since))

    def policy(self) -> Policy:
        from git_lifeline.ledger.policy import load

        return load(self._repo())

    def create_policy(self, *trusted: str) -> Path:
        """Write the default policy, with the `trusted` agents free to record their routine work."""
        from git_lifeline.ledger.policy import create

        return create(self._repo(), trusted)

    # Entries and code

    def why(self, target: str, *, start: str | os.PathLike[str] = ".", everything: bool = False) -> Why:
        """The decisions in force and the history behind a file, a folder, `FILE:LINE` or a revision.

        A path is relative to `start`, which is the top of the work tree unless given. With `everything`,
        nothing is left out, not even entries that were only written nearby.
        """
        from git_lifeline.code.why.answer import why

        if not target or "\0" in target:
            raise InvalidInput(
                f"{target!r} is neither a path nor a revision", hint="`.` is the whole project"
            )
        path = self._project_path(Path(start, target))
        with self._ledger() as ledger:
            return why(ledger, target, path, everything=everything)

    def why_range(self, revisions: str) -> RangeReport:
        """For the reviewer of `A...B`: what it decides, what governs its files, and what has no reason."""
        from git_lifeline.code.why.range import why_range

        with self._ledger() as ledger:
            return why_range(ledger, revisions, following.preview)

    def check(
        self, *, staged: bool = False, range: str | None = None, allowed_lines: Sequence[str] | None = None
    ) -> list[Finding]:
        """The added lines that match a pattern: in the work tree, the index, or the commits of `A...B`.

        `allowed_lines` can restrict those of `lifeline.also`.
        """
        from git_lifeline.checks.changes import check

        with self._ledger() as ledger:
            if range is None:
                return check(ledger, staged=staged, allowed_lines=allowed_lines)
            from git_lifeline.code.merge import Span, check_range

            return check_range(
                ledger, Span.named(ledger, range), following.preview, allowed_lines=allowed_lines
            )

    def try_pattern(self, pattern: str, within: Sequence[str] = ()) -> Trial:
        """How a pattern would have done on the last 1,000 commits, in the files that `within` covers."""
        from git_lifeline.checks.trial import try_pattern

        [given] = patterns.parse([{"pattern": pattern, "in": within}], self._project_path)
        with self._ledger() as ledger:
            return try_pattern(ledger, given)

    def link(self, id: str, paths: Paths, body: str = "", *, allow_secret: bool = False) -> Outcome:
        """Tie a decision, and whatever replaces it, to files or folders."""
        from git_lifeline.code.links.write import link

        home, prefix = self._locate(id)
        with home._writer(allow_secret) as writer:
            return link(writer, prefix, self._project_paths(paths), body)

    def unlink(self, id: str, paths: Paths, body: str = "", *, allow_secret: bool = False) -> Outcome:
        """Undo a link, however it was made."""
        from git_lifeline.code.links.write import unlink

        home, prefix = self._locate(id)
        with home._writer(allow_secret) as writer:
            return unlink(writer, prefix, self._project_paths(paths), body)

    def suggest_links(self, *, apply: bool = False) -> list[Suggestion]:
        """Paths for the decisions that have none, each with its evidence. With `apply`, link them."""
        from git_lifeline.code.links.suggest import apply_all, suggest

        if apply:
            with self._writer(allow_secret=False) as writer:
                return apply_all(writer)
        with self._ledger() as ledger:
            return suggest(ledger)

    def capture(self, last: int | None = None, *, dry_run: bool = False) -> Captured:
        """Propose an entry for each commit whose message says why, in the name of the commit's author.

        It reads the `last` so many commits, or else back to the last one captured, and at least 20.
        An author that was given to `open` takes the place of the commits' own. With `dry_run`, the result
        is the same and nothing is proposed.
        """
        from git_lifeline.code.capture import capture

        with self._ledger(write=not dry_run) as ledger:
            return capture(ledger, last, self._actor.author, dry_run=dry_run)

    def learn(self, path: str | os.PathLike[str] = ".", budget: int = 20_000) -> Task:
        """A task for an agent: to draft rules from the evidence under `path`. It writes nothing."""
        from git_lifeline.learn.task import task

        with self._ledger() as ledger:
            return task(ledger, self._project_path(path), budget)

    def exam(self, budget: int = 8000) -> Exam:
        """Score the line out of 100, and list its gaps. `budget` is the size of the brief that is judged."""
        from git_lifeline.exam.score import exam

        with self._ledger() as ledger:
            return exam(ledger, budget)

    # Relations, and other lines

    def relate(
        self, source: str, target: str, rel: str = "depends_on", body: str = "", *, allow_secret: bool = False
    ) -> Outcome:
        """Record that `source` depends_on, implements, tests_covers or supersedes `target`."""
        from git_lifeline.graph.relations import relate

        (home, source), (other, target) = self._locate(source), self._locate(target)
        if home.line != other.line:
            hint = f"copy one end first: `git lifeline promote --from {other.line} --to {home.line} --id ID`"
            raise InvalidInput("a relation joins two entries of one line", hint=hint)
        with home._writer(allow_secret) as writer:
            return relate(writer, source, target, rel, body)

    def graph(
        self,
        *,
        depends_on: str | None = None,
        dependents: str | None = None,
        of: str | None = None,
        depth: int = 1,
        rels: Sequence[str] = (),
    ) -> Graph:
        """The relations within `depth` steps of one entry (0: any number), or with no entry all of them.

        `depends_on` follows that relation forwards and `dependents` backwards, unless `rels` names others.
        `of` follows every relation both ways.
        """
        from git_lifeline.graph.relations import graph

        asked = {"out": depends_on, "in": dependents, "both": of}
        starts = [(direction, *self._locate(id_)) for direction, id_ in asked.items() if id_ is not None]
        if len(starts) > 1:
            raise InvalidInput(
                "a graph has one starting point", hint="give --depends-on, --dependents or --of"
            )
        direction, home, prefix = starts[0] if starts else ("both", self, None)
        rels = [rels] if isinstance(rels, str) else rels or ([] if direction == "both" else ["depends_on"])
        with home._ledger() as ledger:
            return graph(ledger.catalog, prefix, direction, depth, rels)

    def line_summaries(self, *, mesh: bool = False) -> list[LineSummary]:
        """Every line's size, view and remote; with `mesh`, also its ties to the other lines."""
        from git_lifeline.lines.overview import summaries

        return summaries(self._repo(), self._reporter, mesh=mesh)

    def where(self, id: str) -> list[Sighting]:
        """Every line's entries with this id, then the promoted copies of them."""
        from git_lifeline.lines.overview import where

        return where(self._repo(), self._reporter, id)

    def promote(
        self, to: str, *, ids: Sequence[str] = (), kind: str | None = None, allow_secret: bool = False
    ) -> list[Outcome]:
        """Copy entries of this line, by `ids` or every standing one of `kind`, to the line `to`."""
        from git_lifeline.lines.promote import promote

        def open_line(line: str) -> AbstractContextManager[Ledger]:
            return self.on(line)._ledger(write=True)

        with self._ledger() as source:
            return promote(source, to, open_line, ids, kind, self._actor.agent, allow_secret=allow_secret)

    # Redaction. Only a person can use these, and all but `restore` cover every line.

    def _redactor(self) -> Redactor:
        from git_lifeline.redaction.redact import Redactor

        redactor = Redactor(repo := self._repo(), self._reporter, self._actor, self.line)
        # A record whose file is mended already keeps its place, if the mended version is in first.
        with current_ledger(repo, names.LEDGER, self._reporter, redacting=True) as ledger:
            following.follow(ledger)
        return redactor

    def redact(
        self,
        id: str | Sequence[str],
        why: str,
        *,
        summary: str | None = None,
        body: str | None = None,
        spare_echoes: bool = False,
        dry_run: bool = False,
        push: bool = True,
    ) -> Redacted:
        """Take the words of an entry or a proposal, or of several, and their echoes out of every clone.

        With `summary` and `body` it records a clean version in its place. `spare_echoes` keeps the entries
        that repeat only its summary, goal or tried items. A failed push is in `moved`.
        """
        return self._redactor().redact(
            id, why, summary, body, spare_echoes=spare_echoes, dry_run=dry_run, push=push
        )

    def find_text(self, text: str) -> list[Holder]:
        """Every entry, proposal and name that holds `text`, in any letter case."""
        return self._redactor().find_text(text)

    def quarantine(self) -> list[Quarantined]:
        """What is redacted, and kept in this clone until `purge`."""
        return self._redactor().quarantine()

    def restore(self, id: str, *, allow_secret: bool = False) -> Outcome:
        """Record a quarantined text anew, with the state, pins and links that it had."""
        return self._redactor().restore(id, allow_secret=allow_secret)

    def purge(self) -> Purged:
        """Destroy what is redacted: in the quarantine, git's objects, caches, views and the synced folder."""
        return self._redactor().purge()

    # Syncing. Opened on a line by name, these move that line alone, and share it if it was local.
    # Otherwise they move every line that has a remote. With a `timeout` they never prompt. If any line
    # fails they raise SyncFailed, whose `moved` has the whole account.

    def push(
        self, remote: str | None = None, *, move: bool = False, timeout: float | None = None
    ) -> list[Moved]:
        """Send entries. With `move`, `remote` becomes the line's remote in place of the one it had."""
        return self._syncer().push(remote, timeout, move=move)

    def pull(self, remote: str | None = None, *, timeout: float | None = None) -> list[Moved]:
        """Fetch entries, and refresh the views."""
        return self._syncer().pull(remote, timeout)

    def sync(
        self,
        remote: str | None = None,
        *,
        folder: str | os.PathLike[str] | None = None,
        timeout: float | None = None,
    ) -> list[Moved]:
        """Pull and push: with `remote`, through `folder`, or with neither wherever each line syncs."""
        return self._syncer().sync(remote, folder, timeout)

    def sync_folder(self, folder: str | os.PathLike[str] | None = None) -> list[Moved]:
        """Sync through `folder` and remember it, or through the folders that are remembered.

        Unless a line was named, this covers `ledger` and the other lines that travel with the code. If any
        line fails it raises SyncFailed, after syncing the rest.
        """
        return self._syncer().sync_folder(folder)

    def _syncer(self) -> Syncer:
        from git_lifeline.sync.plan import Syncer

        return Syncer(self._repo(), self._reporter, self._chosen_line, is_agent=bool(self._agent))

    def guard_push(self, remote: str | None, stdin: str) -> Verdict:
        """Act as the pre-push hook, given its first argument and input. With no `remote`, only judge."""
        from git_lifeline.code.guard import guard_push
        from git_lifeline.sync.pre_push import parse_updates

        return guard_push(self._repo(), self._reporter, remote, parse_updates(stdin), following.preview)

    def guard_range(self, revisions: str) -> Verdict:
        """Judge every commit in `A..B`."""
        from git_lifeline.code.guard import guard_range
        from git_lifeline.code.merge import Span

        with current_ledger(self._repo(), names.LEDGER, self._reporter) as ledger:
            return guard_range(ledger, Span.named(ledger, revisions))

    def wrote_since(self, since: str | datetime, *, require: str = "any") -> bool:
        """Whether there is an entry or a proposal since then; with `require="checkpoint"`, a checkpoint."""
        from git_lifeline.code.guard import wrote_since

        with self._ledger() as ledger:
            return wrote_since(ledger, parse_since(since), require)

    # Agent sessions

    @property
    def _agent(self) -> str | None:
        return None if self._actor.agent == HUMAN else self._actor.agent

    def start_session(self, stdin: str = "") -> Brief:
        """What the start hook does: mark the session, take in what is new, and brief our agent.

        `stdin` is what its client gave the hook. The brief fits that client's cap.
        """
        from git_lifeline.agents.session import start_session

        return start_session(self._repo(), self.line, self._actor.agent, self._reporter, stdin)

    def brief_session(self, event: Verb, stdin: str = "") -> Brief | None:
        """What the `start`, `prompt` or `subagent` hook gives our agent: the brief, unless it has one."""
        from git_lifeline.agents.session import brief_session

        return brief_session(self._repo(), self.line, self._actor.agent, self._reporter, event, stdin)

    def mark_session(self, stdin: str = "") -> None:
        """Note the work tree as it is now, for `guard_session` to compare with."""
        from git_lifeline.agents.stop_hook import mark_session

        mark_session(self._repo(), self.line, self._actor.agent, self._reporter, stdin)

    def guard_session(self, stdin: str = "", *, require: str = "any") -> str | None:
        """Why the session should not stop: it changed code and recorded nothing. Said once, else None.

        `stdin` is what the client gave its stop hook. `require` is `any` or `checkpoint`.
        """
        from git_lifeline.agents.stop_hook import check_session

        return check_session(self._repo(), self.line, self._actor.agent, self._reporter, stdin, require)

    # Importing and upkeep

    def import_view(
        self, path: str | os.PathLike[str], *, strict: bool = False, allow_secret: bool = False
    ) -> Imported:
        """Import a LIFELINE.md or a JSON export. Invalid entries are left out; `strict` allows none."""
        from git_lifeline.agents.peer import still_running
        from git_lifeline.importing.views import import_view

        opened = self._ledger(write=True)
        return import_view(opened, Path(path), self._actor.agent, still_running, strict, allow_secret)

    def import_records(
        self,
        path: str | os.PathLike[str],
        *,
        strict: bool = False,
        allow_secret: bool = False,
        statuses: Mapping[str, str] | None = None,
        dry_run: bool = False,
    ) -> ImportedRecords:
        """Import a folder or a file of decision records, replacing the entries of those that have changed.

        Files that cannot be read are left out; with `strict`, one of them stops it all. `statuses` says what
        the team's own words mean: `accepted`, `proposed`, `superseded` or `rejected`.
        A `dry_run` stores nothing.
        """
        from git_lifeline.importing.records.importer import Reading
        from git_lifeline.importing.records.migrate import migrate

        opened = in_memory(self._repo(), self.line, self._reporter) if dry_run else self._ledger(write=True)
        reading = Reading(self._actor.agent, statuses or {}, strict, allow_secret, dry_run)
        return migrate(opened, Path(path), reading)

    def export_json(self) -> Iterator[str]:
        """Every entry as one line of JSON, oldest first. `import_view` reads a file of these."""
        from git_lifeline.export.json_lines import json_lines

        with self._ledger() as ledger:
            yield from json_lines(ledger)

    def export_site(self, out: str | os.PathLike[str]) -> Exported:
        """Write a static site into the folder `out`, and remove the pages that no longer belong there."""
        from git_lifeline.export.site import export_site

        with self._ledger() as ledger:
            return export_site(ledger, Path(out))

    def verify(self, *, mesh: bool = True) -> Verified:
        """Check ids, parents, home threads, refs and the view. Without `mesh`, the line must stand alone."""
        from git_lifeline.ledger.verify import verify

        with self._ledger() as ledger:
            return verify(ledger, mesh=mesh)

    def rebuild(self, out: str | os.PathLike[str] | None = None, *, force: bool = False) -> Rebuilt:
        """Restore lost refs, write the view (to `out`, if given) and prune the outbox.

        A block that was edited by hand is dropped only with `force`.
        """
        from git_lifeline.ledger.rebuild import rebuild

        return rebuild(
            self._repo(), self.line, self._reporter, Path(out) if out else None, following.follow, force=force
        )

    def reindex(self) -> int:
        """Build the search index from scratch, and return how many entries it holds."""
        from git_lifeline.recall.hits import reindex

        with self._ledger() as ledger:
            return reindex(ledger)

    @staticmethod
    def merge_views(base: Path, ours: Path, theirs: Path) -> None:
        """Write the union of three views over `ours`. It needs no repository, and moves no ref."""
        from git_lifeline.view.merge import merge_views

        merge_views(base, ours, theirs)

    # Setting up. Each can be repeated. A step that cannot be done is reported, and stops no other.

    @classmethod
    def clone(
        cls, url: str, path: str | os.PathLike[str] | None = None, *, reporter: Reporter | None = None
    ) -> Self:
        """Run `git clone` and open the result. Call `init` on it next."""
        from git_lifeline.install.setup import clone

        with (reporter or Reporter()).working("Cloning"):
            return cls.open(clone(url, Path(path) if path else None), reporter=reporter)

    def init(
        self,
        agents: Sequence[str] = (),
        *,
        hooks: bool = False,
        mcp: bool = True,
        view: str | None = None,
        workflow: str | None = None,
        local: bool = False,
        ci: str | None = None,
    ) -> list[Step]:
        """Set up the refspec, merge driver and pre-push hook, fetch the ledger, and connect `agents`.

        `workflow` is `direct` or `pull-requests`, and `ci` is `github` or `gitlab`. With `local`, the ledger
        is private to this clone, and no tracked file is touched.
        """
        from git_lifeline.agents.setup import Choices, init

        choices = Choices(agents, hooks, mcp, view, workflow, local, ci)
        return init(self._repo(), self._chosen_line, self._reporter, choices)

    def next_steps(self) -> list[tuple[str, str]]:
        """What to do after `init`, each as a command and its purpose."""
        from git_lifeline.agents.setup import next_steps

        return next_steps(self._repo(), self._reporter)

    def install_hooks(self, client: str, *, local: bool = False, guard: bool = True) -> list[Step]:
        """One agent client's hooks, or for `git` the pre-push hook."""
        from git_lifeline.agents.setup import install_hooks

        return install_hooks(self._repo(), client, personal=local, stop=guard)

    def install_rules(self, clients: Sequence[str] = ()) -> list[Step]:
        """Our block in these clients' instruction files; with none, in all."""
        from git_lifeline.agents.setup import install_rules

        return install_rules(self._repo(), clients)

    def doctor(self) -> list[Step]:
        """Check that each thing that `init` installed will really run."""
        from git_lifeline.agents.setup import doctor

        return doctor(self._repo(), self._reporter)

    def uninstall(self, *, everything: bool = False) -> list[Step]:
        """Undo `init`; with `everything`, also in the files that others committed. The ledger stays."""
        from git_lifeline.agents.setup import uninstall

        return uninstall(self._repo(), self._reporter, everything=everything)

    # For servers

    def is_public(self) -> bool:
        """Whether whoever has the code may have this line: neither local nor bound to another remote."""
        with self._ledger() as ledger:
            # Whoever can clone a bare repository can fetch the lines that were pushed to it.
            return ledger.binding.public or not (self.work_tree or ledger.binding.bound)

    def author(self) -> str | None:
        """Who new entries would be by. None, where git knows nobody and no author was given."""
        from git_lifeline.ledger.write import author_of

        try:
            return author_of(self._actor, worktree.identity(self._repo()))
        except InvalidInput:
            return None

    def is_ledger_commit(self, commit: str) -> bool:
        """Whether a commit, by its full id, stores entries of some line instead of code."""
        repo = self._repo()
        # Asking which refs lead to a commit of the code would walk all of its history.
        has_format = "format" in history.listing(repo, commit, ["format"])
        return has_format and refs.any_contains(repo, commit, names.LOCAL, names.TRACKING, names.WAITING)
