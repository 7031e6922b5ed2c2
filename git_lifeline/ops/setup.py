"""Setting a clone up, checking that it will work, and undoing it."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from git_lifeline.errors import InvalidInput, LifelineError
from git_lifeline.git import process, worktree
from git_lifeline.git import remote as remotes
from git_lifeline.git.exclude import set_excluded
from git_lifeline.git.repo import Repo
from git_lifeline.install import pieces
from git_lifeline.install.dialects import AGENTS
from git_lifeline.install.piece import Step
from git_lifeline.ops import guard, policy, sync, view
from git_lifeline.ops.ledger import each_ledger, open_ledger
from git_lifeline.ops.link import Moved
from git_lifeline.report import Reporter
from git_lifeline.store import binding as bindings
from git_lifeline.store import names
from git_lifeline.views import text

_MARK = "lifeline.initialized"
_INIT = "run `git lifeline init`"
_FETCH_SECONDS = 120


def init(
    repo: Repo, reporter: Reporter, agents: Sequence[str], *, hooks: bool, mcp: bool, view_mode: str | None
) -> list[Step]:
    if view_mode not in (None, *view.MODES):
        raise InvalidInput(f"'{view_mode}' is not a view mode", hint=f"use one of {', '.join(view.MODES)}")
    wanted = pieces.git_pieces(repo)
    for agent in agents:
        unwanted = None if mcp else pieces.mcp_piece(repo, agent).name
        wanted += (piece for piece in pieces.agent_pieces(repo, agent) if piece.name != unwanted)
    if hooks and not agents:
        wanted.append(pieces.hooks_piece(repo, "claude-code"))
    steps = [piece.install() for piece in wanted]
    repo.config.set(_MARK, "true")
    if view_mode:
        _set_view_mode(repo, view_mode)
    steps += _connect(repo, reporter)
    with open_ledger(repo, names.LEDGER, reporter, write=True) as ledger:
        view.refresh(ledger, keep_clean=True)
        return [*steps, Step("ledger", True, False, text.entries(ledger.catalog.count()))]


def _set_view_mode(repo: Repo, mode: str) -> None:
    repo.config.set("lifeline.view", mode)
    if repo.work_tree:
        (repo.work_tree / view.TEAM_CONFIG).parent.mkdir(exist_ok=True)
        repo.git("config", "--file", view.TEAM_CONFIG, "lifeline.view", mode)


def _connect(repo: Repo, reporter: Reporter) -> Iterator[Step]:
    home = bindings.binding_of(repo, names.LEDGER)
    had = {remote for remote in remotes.remotes(repo) if bindings.our_refspecs(repo, remote)}
    if home.remote and not home.bound:
        bindings.bind(repo, names.LEDGER, home.remote)
    for remote in sync.lines_by_remote(repo, []):
        bindings.add_refspec(repo, remote)
        try:
            remotes.fetch(repo, remote, [bindings.refspec(remote)], _FETCH_SECONDS)
        except LifelineError as error:
            reporter.notice(
                f"the ledger was not fetched from {remote}: {error}", hint="run `git lifeline pull`"
            )
    for step in _refspec_steps(repo):
        yield Step(step.name, step.ok, step.name.removeprefix("remote ") not in had, step.detail, step.mend)


def _refspec_steps(repo: Repo) -> Iterator[Step]:
    faults: list[Moved] = []
    plan = sync.lines_by_remote(repo, faults)
    for remote, lines in plan.items():
        if bindings.our_refspecs(repo, remote) == [bindings.refspec(remote)]:
            yield Step(f"remote {remote}", True, False, f"`git pull` brings {', '.join(lines)}")
        else:
            yield Step(f"remote {remote}", False, False, "it has no fetch refspec for the ledger", _INIT)
        if any(repo.config.flag(f"lifeline.{line}.refused") for line in lines):
            detail = (
                "it refused our refs, so the view and the outbox carry entries; `git lifeline push` retries"
            )
            yield Step(f"remote {remote}", True, False, detail)
    for fault in faults:
        yield Step(f"remote {fault.remote}", False, False, fault.error or "", fault.hint)
    if names.LEDGER not in bindings.bound_lines(repo):
        waiting = bool(remotes.code_remote(repo))
        detail = "the ledger has none yet; your first push or `git lifeline pull` chooses it"
        yield Step("remote", not waiting, False, detail, _INIT if waiting else None)


def install_hooks(repo: Repo, client: str, *, local: bool, stop_guard: bool) -> list[Step]:
    if client == "git":
        return [piece.install() for piece in pieces.guard_pieces(repo)]
    step = pieces.hooks_piece(repo, client, local=local, guard=stop_guard).install()
    if local and step.ok:
        set_excluded(repo, pieces.PERSONAL_SETTINGS, True)
    return [step]


def install_rules(repo: Repo, clients: Sequence[str]) -> list[Step]:
    return [piece.install() for piece in [pieces.rules_piece(repo, client) for client in clients or AGENTS]]


def doctor(repo: Repo, reporter: Reporter) -> list[Step]:
    def ledgers() -> str:
        return ", ".join(
            f"{each.name}: {text.entries(each.catalog.count())}" for each in each_ledger(repo, reporter)
        )

    def settings() -> str:
        sent = (
            "`git push` sends the ledger"
            if repo.config.flag("lifeline.autoPush", default=True)
            else "autoPush is off"
        )
        return f"guard {repo.config.choice('lifeline.guard', guard.MODES)}, view {view.mode(repo)}, {sent}"

    def identity() -> str:
        if found := worktree.identity(repo):
            return "{} <{}>".format(*found)
        raise LifelineError(
            "git does not know who you are", hint="set user.name and user.email with `git config`"
        )

    checks = {
        "settings": settings,
        "policy": lambda: f"agents' writes: {policy.load(repo).default} by default",
        "identity": identity,
        "lines": ledgers,
    }
    steps = [piece.check() for piece in pieces.every_piece(repo)]
    return [
        _check("git", lambda: _git_version(repo)),
        *steps,
        *_refspec_steps(repo),
        *map(_check, checks, checks.values()),
    ]


def _check(name: str, describe: Callable[[], str]) -> Step:
    try:
        return Step(name, True, False, describe())
    except LifelineError as error:
        return Step(name, False, False, str(error), error.hint)


def _git_version(repo: Repo) -> str:
    version = repo.git("version").removeprefix("git ")
    if tuple(map(int, re.findall(r"\d+", version)[:2])) < (2, 36):
        raise LifelineError(f"{version} is too old", hint="install git 2.36 or later")
    return version


def uninstall(repo: Repo) -> list[Step]:
    """Undo `init`. The ledger stays, and so do its lines' bindings and exclusions."""
    steps = [piece.remove() for piece in pieces.every_piece(repo)]
    for remote in remotes.remotes(repo):
        for spec in bindings.our_refspecs(repo, remote):
            repo.config.unset(f"remote.{remote}.fetch", spec)
            steps.append(Step(f"remote {remote}", True, True, "removed the fetch refspec"))
    repo.config.unset(_MARK)
    set_excluded(repo, pieces.PERSONAL_SETTINGS, False)
    team = repo.root / view.TEAM_CONFIG
    if team.is_file() and (mode := repo.try_git("config", "--file", str(team), "lifeline.view")):
        repo.config.unset("lifeline.view", mode)
        if not worktree.is_tracked(repo, view.TEAM_CONFIG):  # Once committed, it is the team's.
            team.unlink()
            with suppress(OSError):
                team.parent.rmdir()
    return steps


def clone(url: str, folder: Path | None) -> Path:
    target = (folder or Path(re.split(r"[/\\:]", remotes.normalise(url))[-1])).absolute()
    process.run(["clone", "--", url, str(target)], None, process.environment()).checked()
    return target
