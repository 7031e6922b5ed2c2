"""The guard's command. It exits 2 for a block and for nothing else."""

import os
import sys
from typing import TYPE_CHECKING

import click

from git_lifeline import switch
from git_lifeline.cli.options import line_option, open_lifeline
from git_lifeline.cli.output import json_option, say_json
from git_lifeline.cli.terminal import tell
from git_lifeline.model import text

if TYPE_CHECKING:
    from git_lifeline.code.guard import Verdict

_BLOCK = 2
_MAX_LISTED = 10


@click.command()
@click.option(
    "--git", "pre_push", is_flag=True, help="Act as the pre-push hook, with its arguments and input."
)
@click.option("--range", "revisions", metavar="A..B", help="Judge every commit in a range, as in CI.")
@click.option("--since", metavar="WHEN", help="Block unless something was recorded since then.")
@click.option(
    "--session", is_flag=True, help="Block an agent's stop once, if it changed the tree and not the line."
)
@click.option(
    "--require", type=click.Choice(["any", "checkpoint"]), default="any", help="For --since, --session."
)
@click.argument("remote", required=False)
@click.argument("url", required=False)
@line_option
@json_option
def guard(
    pre_push: bool,
    revisions: str | None,
    since: str | None,
    session: bool,
    require: str,
    remote: str | None,
    url: str | None,
    as_json: bool,
) -> int:
    """Block code that goes out without its reason.

    Exits 2 for a block, and never for an error. `lifeline.guard` (block, warn or off) governs --git.
    """
    if sum(map(bool, (pre_push, revisions, since, session))) != 1:
        raise click.UsageError("give one of --git, --range, --since and --session")
    if revisions:
        return _report(open_lifeline().guard_range(revisions), as_json)
    if pre_push:
        return _pre_push(remote, url, as_json)
    if session and switch.is_off():
        return 0
    lifeline = open_lifeline()
    reason, hint = None, None
    if not since:
        reason = lifeline.guard_session(_stdin(), require=require)
    elif not lifeline.wrote_since(since, require=require):
        reason = f"the ledger lacks {'a checkpoint' if require == 'checkpoint' else 'an entry'} since {since}"
        hint = "record it with `git lifeline log` or `git lifeline checkpoint`"
    if as_json:
        say_json({"blocked": bool(reason), "reason": reason})
    if reason:
        tell("blocked", reason, hint)
    return _BLOCK if reason else 0


def _stdin() -> str:
    return "" if sys.stdin is None or sys.stdin.isatty() else os.fsdecode(sys.stdin.buffer.read())


def _pre_push(remote: str | None, url: str | None, as_json: bool) -> int:
    from git_lifeline.git import config_hooks, history, lfs
    from git_lifeline.git.repo import Repo

    updates, env = _stdin(), os.environ.get
    # pre-commit keeps the hook's remote and input to itself, and a person at a prompt has neither.
    if not (remote or updates.strip()):
        remote, source = env("PRE_COMMIT_REMOTE_NAME"), env("PRE_COMMIT_LOCAL_BRANCH") or "HEAD"
        if tip := history.commit_named(Repo.discover(), env("PRE_COMMIT_TO_REF") or source):
            updates = f"{source} {tip} {env('PRE_COMMIT_REMOTE_BRANCH') or 'refs/heads/HEAD'} 0"
    if config_hooks.is_second_run():
        return 0
    # First, because the hook lets a push go when anything after this fails.
    if remote and url and not (lfs.is_done() or lfs.upload(Repo.discover(), remote, url, updates)):
        tell("blocked", "Git LFS did not upload its files", "mend what it reports, and push again")
        return _BLOCK
    try:
        return _report(open_lifeline().guard_push(remote, updates), as_json)
    except Exception as error:
        if "refs/lifeline" not in updates:
            raise
        tell("blocked", f"this push has the ledger's refs, which could not be checked: {error}")
        return _BLOCK


def _report(verdict: "Verdict", as_json: bool) -> int:
    if as_json:
        say_json(verdict.as_json())
    level = "blocked" if verdict.blocked else "warning"
    if verdict.refusals:
        hint = (
            "push branches by name, with no private view in their commits; lines go with `git lifeline push`"
        )
        tell(level, _listing("this push would harm the ledger:", verdict.refusals), hint)
    for problem in verdict.tickets:
        tell(level, *problem)
    if verdict.forbidden:
        from git_lifeline.checks.findings import finding_lines

        title = (
            f"{text.count(len(verdict.forbidden), 'added line goes', 'added lines go')} against a decision:"
        )
        tell(level, "\n".join([title, *finding_lines(verdict.forbidden[:_MAX_LISTED])]))
    for group in verdict.unexplained:
        lines = [f"{one.id[:8]} {text.clip(text.one_line(one.subject), 90)}" for one in group.commits]
        tell(
            level,
            _listing(f"no reason is recorded for {text.count(len(lines), 'commit')}:", lines),
            group.fix,
        )
    if any(group.is_branch for group in verdict.unexplained):
        tell("hint", "one reason is enough for a whole branch, and a commit message that says why is one")
    elif verdict.unexplained:
        tell("hint", "a commit needs no entry if its message says why, or has a `Lifeline: <reason>` trailer")
    return _BLOCK if verdict.blocked else 0


def _listing(title: str, lines: list[str]) -> str:
    more = [f"and {len(lines) - _MAX_LISTED} more"] if len(lines) > _MAX_LISTED else []
    return "\n  ".join([title, *lines[:_MAX_LISTED], *more])
