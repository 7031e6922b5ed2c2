"""The tools. Their docstrings and schemas are read by a model in every session, so they stay short."""

from contextlib import suppress
from typing import Annotated

from mcp.server.auth.middleware.auth_context import get_access_token
from mcp.server.mcpserver import Context
from pydantic import BeforeValidator, Field

from git_lifeline.api import Lifeline
from git_lifeline.brief.resume import checkpoint_lines
from git_lifeline.code.why.result import NoSuchLines, why_lines
from git_lifeline.credentials import redact
from git_lifeline.errors import InvalidInput
from git_lifeline.ledger import display
from git_lifeline.model.checkpoint import Checkpoint
from git_lifeline.model.draft import Outcome
from git_lifeline.model.entry import KINDS
from git_lifeline.model.text import clip, count, one_line
from git_lifeline.recall.hits import result_lines
from git_lifeline.report import Reporter
from git_lifeline.server.access import UNNAMED, Access, LineNotServed
from git_lifeline.server.tokens import require_write

Budget = Annotated[int, Field(description="Most characters")]
Thread = Annotated[str, Field(description="A name, or an open entry's id")]
Body = Annotated[str, Field(description="The why. Needed.")]
# lifeline-context's callers send it. A caller who could choose its agent could choose its policy.
Agent = Annotated[str, Field(description="Ignored")]
Kind = Annotated[str, Field(description=" ".join(k for k in KINDS if k not in ("correction", "checkpoint")))]
Items = Annotated[
    list[str] | None, BeforeValidator(lambda given: [given] if isinstance(given, str) else given)
]

_ONE_OR_MORE = BeforeValidator(lambda given: [given] if isinstance(given, (str, dict)) else given)
Patterns = Annotated[list[dict[str, str | list[str]] | str] | None, _ONE_OR_MORE]
Sources = Annotated[
    list[dict[str, str] | str] | None,
    _ONE_OR_MORE,
    Field(description='Proof, which is checked: [{"source": file or commit, "quote": exact words}]'),
]
_PATTERNS = '[{"pattern": RE2 for one line, "in": [globs]}]'

_IN_MCP = (
    "\nWith no shell, use lifeline_check (`pattern`, `paths`) for `check --try`, lifeline_append for"
    " `propose`, and lifeline_amend for `amend`.\n"
)
_MOST_FINDINGS = 30
_MOST_CHECKPOINTS = 20
_RESUME_WIDTH = 16_000


class _Warnings(Reporter):
    """A write's warnings go in its reply, since nobody reads a server's log."""

    text = ""

    def notice(self, message: str, *, hint: str | None = None) -> None:
        self.text += "\nWarning: " + one_line(redact(f"{message} ({hint})" if hint else message))

    def advise(self, message: str) -> None:
        self.text += f"\nNote: {one_line(message)}"


class Tools:
    def __init__(self, access: Access) -> None:
        self._access = access

    def context(
        self,
        query: str = "",
        thread: Thread = "",
        budget: Annotated[int | None, Field(description="Most characters (8000)")] = None,
        line: str = "",
        paths: Items = None,
    ) -> str:
        """Read first: what the project is, what is decided and why, what is open, where work stopped.
        `query` adds related entries. `paths` gives only the decisions on those files."""
        lifeline, thread = self._access.locate(line, thread)
        allowed = self._access.allowed or None
        brief = lifeline.context(
            budget, thread=thread or None, query=query, allowed_lines=allowed, paths=paths or ()
        )
        return brief.text or ("No decision is linked to those paths." if paths and not brief.omitted else "")

    def resume(self, thread: Thread = "", line: str = "") -> str:
        """Where work stopped in each open thread, or in one."""
        lifeline, thread = self._access.locate(line, thread)
        found = lifeline.resume(thread or None)
        shown = found[:_MOST_CHECKPOINTS]
        blocks = [_checkpoint_text(state, _RESUME_WIDTH // max(2, len(shown))) for state in shown]
        if older := found[_MOST_CHECKPOINTS:]:
            names = ", ".join(display.thread_name(state.entry.thread) for state in older[:8])
            left_out = count(len(older), "older checkpoint")
            blocks.append(f"{left_out} left out. Ask by thread, such as {names}.")
        return "\n\n".join(blocks) or "There is no checkpoint to resume from."

    def recall(self, query: str, k: int = 5, line: str = "") -> str:
        """Search the ledger in plain words. Use it before deciding something anew."""
        hits = self._access.open(line).recall(query, k, weak=True)
        return "\n".join(result_lines(hits)) or "The ledger has nothing on that."

    def brief(self, task_or_thread: str, budget: Budget = 4000, line: str = "") -> str:
        """A short context to hand to a sub-agent, for a thread or for a task in plain words."""
        with suppress(InvalidInput, LookupError, LineNotServed):  # Then it is a task.
            return self.context(thread=task_or_thread, budget=budget, line=line)
        return self.context(query=task_or_thread, budget=budget, line=line)

    def show(self, id: str, line: str = "") -> str:
        """One entry in full, by any id that these tools print."""
        lifeline, prefix = self._access.locate(line, id)
        state = lifeline.show(prefix)
        return "\n".join([f"{state.entry.kind} {state.entry.id}", *display.state_lines(state)])

    def why(self, target: str, line: str = "") -> str:
        """The reasoning behind a file, FILE:LINE, a folder or a commit. Paths start at the top."""
        lifeline = self._access.open(line)
        # A revision can reach a private line's commits, whose subjects are its summaries, and `:/text`
        # searches them. So every target that names no code is refused in the same words.
        try:
            if not target.startswith(":/"):
                found = lifeline.why(target)
                if found.subject.type != "commit" or not lifeline.is_ledger_commit(found.subject.name):
                    return "\n".join(why_lines(found))
        except NoSuchLines:
            raise
        except InvalidInput:
            pass
        hint = "give a path as ./PATH or a commit by its id; lifeline_recall searches by topic"
        raise InvalidInput(f"'{target}' does not name one path or one commit of the project", hint=hint)

    def check(
        self,
        staged: bool = False,
        range: Annotated[str, Field(description="A...B")] = "",
        pattern: Annotated[str, Field(description="Replay this over recent commits instead")] = "",
        paths: Annotated[Items, Field(description="Globs for `pattern`")] = None,
        line: str = "",
    ) -> str:
        """Find added lines that go against a decision. Use it before you commit."""
        from git_lifeline.checks.findings import finding_lines, trial_lines

        told = _Warnings()
        lifeline = self._access.open(line).acting_as(UNNAMED, reporter=told)
        if pattern:
            return "\n".join(trial_lines(lifeline.try_pattern(pattern, paths or ()))) + told.text
        found = lifeline.check(staged=staged, range=range or None, allowed_lines=self._access.allowed or None)
        found.sort(key=lambda one: not one.blocks)
        more = [f"{len(found) - _MOST_FINDINGS:,} more."] if found[_MOST_FINDINGS:] else []
        lines = [*finding_lines(found[:_MOST_FINDINGS]), *more]
        return ("\n".join(lines) or "No added line goes against a decision.") + told.text

    def append(
        self,
        ctx: Context,
        kind: Kind,
        summary: str,
        body: Body = "",
        agent: Agent = UNNAMED,
        provider: str = "none",
        model: str = "unknown",
        thread: Thread = "",
        line: str = "",
        replaces: Annotated[str, Field(description="Id of the entry that this supersedes")] = "",
        paths: Annotated[Items, Field(description="Files that it is about")] = None,
        forbid: Annotated[Patterns, Field(description=f"Lines that go against it: {_PATTERNS}")] = None,
        remind: Annotated[Patterns, Field(description="Lines whose writer needs it, likewise")] = None,
        sources: Sources = None,
    ) -> str:
        """Record a decision, fix, open question or other finding, with its reason.
        The project's policy may hold it for a person to approve."""
        if kind.strip().lower() == "correction":
            raise InvalidInput("a correction must name its target", hint="use lifeline_recontextualize")
        if kind.strip().lower() == "checkpoint":
            raise InvalidInput("a checkpoint has sections, not a body", hint="use lifeline_checkpoint")
        lifeline, thread = self._access.locate(line, thread)
        writer, told = self._writer(lifeline, ctx, agent, provider, model)
        outcome = writer.log(
            kind,
            summary,
            body,
            thread=thread or None,
            replaces=replaces,
            paths=paths or (),
            forbid=forbid or (),
            remind=remind or (),
            sources=sources or (),
        )
        return _reply(outcome) + told.text

    def amend(
        self,
        ctx: Context,
        id: str,
        summary: str | None = None,
        body: str | None = None,
        gist: Annotated[str | None, Field(description="The reason in one line")] = None,
        paths: Items = None,
        forbid: Patterns = None,
        remind: Patterns = None,
        sources: Sources = None,
        line: str = "",
    ) -> str:
        """Improve an entry, a proposal or an imported record, with no change of mind. Arguments are as in
        lifeline_append, and each list replaces the old one. It may wait for a person's approval."""
        lifeline, prefix = self._access.locate(line, id)
        writer, told = self._writer(lifeline, ctx, UNNAMED, "none", "unknown")
        outcome = writer.amend(
            prefix,
            summary=summary or None,
            body=body or None,
            gist=gist or None,
            paths=paths,
            forbid=forbid,
            remind=remind,
            sources=sources,
        )
        return _reply(outcome) + told.text

    def learn(self, path: str = "") -> str:
        """Draft the project's rules from its fixes, guides and comments, for a person to review."""
        return self._access.open("").learn(path or ".").text + _IN_MCP

    def recontextualize(
        self,
        ctx: Context,
        parent_id: str,
        summary: str = "",
        body: Body = "",
        agent: Agent = UNNAMED,
        provider: str = "none",
        model: str = "unknown",
        line: str = "",
    ) -> str:
        """Supersede an entry that is wrong or finished. It stays in the history.
        The project's policy may hold this for a person to approve."""
        lifeline, prefix = self._access.locate(line, parent_id)
        writer, told = self._writer(lifeline, ctx, agent, provider, model)
        return _reply(writer.retract(prefix, body, summary=summary)) + told.text

    def checkpoint(
        self,
        ctx: Context,
        thread: Thread = "",
        next: Items = None,
        done: Items = None,
        blocked: Items = None,
        tried: Items = None,
        goal: Items = None,
        summary: str = "",
        agent: Agent = UNNAMED,
        provider: str = "none",
        model: str = "unknown",
        line: str = "",
    ) -> str:
        """Before stopping, record where work stands, by default in the branch's thread.
        `goal` and `tried` (dead ends) carry over unless restated."""
        lifeline, thread = self._access.locate(line, thread)
        parts = {"goal": goal, "done": done, "next": next, "blocked": blocked, "tried": tried}
        given = {name: items or () for name, items in parts.items()}
        writer, told = self._writer(lifeline, ctx, agent, provider, model)
        outcome = writer.checkpoint(thread or None, summary=summary, allow_secret=False, **given)
        return _reply(outcome) + told.text

    def _writer(
        self, lifeline: Lifeline, ctx: Context, claimed: str, provider: str, model: str
    ) -> tuple[Lifeline, _Warnings]:
        require_write(ctx)
        client, token, told = ctx.session.client_params, get_access_token(), _Warnings()
        agent = self._access.agent_for(client.client_info.name if client else "")
        if claimed not in ("", UNNAMED, agent):
            told.text = f"\nNot used: `agent`. This server knows you as {one_line(agent)}."
        person = token and ((token.claims or {}).get("email") or token.subject)
        author, provider = str(person or lifeline.author() or agent), provider or "none"
        return lifeline.acting_as(agent, author=author, provider=provider, model=model, reporter=told), told


def _checkpoint_text(checkpoint: Checkpoint, width: int) -> str:
    whole = "\n".join(checkpoint_lines(checkpoint))
    if len(whole) <= width:
        return whole
    pointer = f"  Clipped; lifeline_show {checkpoint.entry.id[:8]} has all of it."
    return "\n".join([*checkpoint_lines(checkpoint, width), pointer])


def _reply(outcome: Outcome) -> str:
    sequel = {
        "proposed": "\nIt is not in force until a person approves it with `git lifeline approve`.",
        "duplicate": "\nThe ledger had it already.",
    }
    what = f"{outcome.status} {outcome.kind} {outcome.id[:12]}: {clip(one_line(outcome.summary), 100)}"
    return what + sequel.get(outcome.status, "")
