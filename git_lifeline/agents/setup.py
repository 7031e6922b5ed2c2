"""`init`, `doctor` and `uninstall`, whole: what install/ does for git, and then the agents' files."""

import os
import shlex
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from git_lifeline.agents.clients import CLIENTS, client_named
from git_lifeline.agents.parts import Parts
from git_lifeline.agents.peer import peer_steps
from git_lifeline.agents.rules import Rules
from git_lifeline.errors import InvalidInput
from git_lifeline.git import worktree
from git_lifeline.git.repo import TEAM_CONFIG, Repo
from git_lifeline.install import ci, local, setup, workflow
from git_lifeline.install import doctor as git_doctor
from git_lifeline.install.component import Component, Step, attempt
from git_lifeline.install.edited_file import INSTALLED, EditedFile
from git_lifeline.ledger import policy
from git_lifeline.ledger.open import Ledger
from git_lifeline.ledger.refresh import current_ledger
from git_lifeline.ledger.settings import PULL_REQUESTS, VIEW_MODES, WORKFLOWS
from git_lifeline.model.text import count, first_few
from git_lifeline.report import Reporter
from git_lifeline.store import names


class Choices(NamedTuple):
    agents: Sequence[str]
    hooks: bool
    mcp: bool
    view: str | None
    workflow: str | None
    local: bool
    ci: str | None


def init(repo: Repo, line: str | None, reporter: Reporter, choices: Choices) -> list[Step]:
    _check_choices(repo, line, choices)
    is_local = choices.local or local.is_local(repo)  # It stays so, so that repeating it publishes nothing.
    clients = [Parts(repo, client_named(agent)) for agent in choices.agents]
    wanted = []
    for one in clients:
        wanted += one.personal() if is_local else one.shared(mcp=choices.mcp)
    if choices.hooks and not clients:
        wanted = [Parts(repo, CLIENTS["claude-code"]).hooks(personal=is_local)]
    for part in wanted:
        if is_local and worktree.is_tracked(repo, part.file):
            message = f"this project tracks {part.file}, and a local ledger touches no tracked file"
            raise InvalidInput(message, hint="leave out --agent and --hooks")
    jobs = ci.components(repo, choices.ci) if choices.ci else []

    steps = setup.init(repo, reporter, choices.view, choices.workflow, is_local)
    repo.config.reload()
    if not clients or is_local:
        steps += _install([*wanted, *jobs])
    else:
        # A sparse checkout may lack the team's policy, which a new file would replace.
        is_hidden = not (repo.root / policy.FILE).exists() and worktree.is_tracked(repo, policy.FILE)
        trust = [one.trust() for one in clients if not is_hidden and workflow.named(repo.fresh())]
        steps += _install([*wanted, *trust, *jobs]) + _drop_repeated_rules(repo)
    return steps + peer_steps(repo.fresh(), reporter)


def _check_choices(repo: Repo, line: str | None, choices: Choices) -> None:
    if line not in (None, names.LEDGER) and (choices.agents or choices.hooks):
        hint = "leave out --line, and set LIFELINE_LINE in the agent's environment"
        raise InvalidInput("agent files are committed, so they cannot name a line", hint=hint)
    for value, known in (choices.view, VIEW_MODES), (choices.workflow, WORKFLOWS):
        if value not in (None, *known):
            raise InvalidInput(f"'{value}' is none of {', '.join(known)}", hint="use one of those")
    if not repo.work_tree and (choices.workflow or choices.ci or choices.local):
        raise InvalidInput("a bare repository takes no --workflow, --ci or --local", hint="run it in a clone")
    if choices.workflow or choices.ci:
        local.check_team_flag(repo, "--workflow" if choices.workflow else "--ci", is_wanted=choices.local)


def install_hooks(repo: Repo, agent: str, *, personal: bool, stop: bool) -> list[Step]:
    if agent == "git":
        return _install(setup.guard_components(repo))
    return _install([Parts(repo, client_named(agent)).hooks(personal=personal, stop=stop)])


def install_rules(repo: Repo, agents: Sequence[str]) -> list[Step]:
    steps = _install([Parts(repo, client_named(agent)).rules() for agent in agents or CLIENTS])
    return steps + _drop_repeated_rules(repo)


def _install(parts: Iterable[Component]) -> list[Step]:
    return [attempt(part.name, part.install) for part in parts]


def _drop_repeated_rules(repo: Repo) -> list[Step]:
    """A file that imports the rules needs no copy of them."""
    importers = (one.rules() for one in _clients(repo) if one.imports_rules() and one.rules().is_present())
    return [step for step in _install(importers) if step.changed]


def _clients(repo: Repo) -> list[Parts]:
    return [Parts(repo, client) for client in CLIENTS.values() if repo.work_tree]


def installed(repo: Repo) -> list[EditedFile]:
    found: list[EditedFile] = []
    # Clients may share a rules file. It counts for the one that was set up with it.
    clients = sorted(_clients(repo), key=lambda one: not one.hooks().is_present())
    for one in sorted(clients, key=lambda one: not one.rules().was_added_here()):
        taken = {part.file for part in found if isinstance(part.edit, Rules)}
        found += (part for part in one.shared() if part.file not in taken and part.is_present())
        # A user may as well have written these, so they are ours only if this clone added them.
        others = [one.trust(), *(one.personal() if one.client.personal_hooks_file else ())]
        found += (part for part in others if part.was_added_here() and part.is_present())
    return found


def doctor(repo: Repo, reporter: Reporter) -> list[Step]:
    """A client may be set up in part, but the hooks and rules that this clone added have to be there."""
    steps = git_doctor.doctor(repo, reporter)
    steps += (attempt(part.name, part.check) for part in installed(repo))
    for one in _clients(repo):
        for part in one.shared():
            if part.is_present():
                continue
            if part.name.endswith(("hooks", "rules")) and part.was_added_here():
                steps.append(attempt(part.name, part.check))
            elif one.hooks().is_present():
                steps.append(replace(attempt(part.name, part.check), ok=True))
    return steps + peer_steps(repo, reporter)


def uninstall(repo: Repo, reporter: Reporter, *, everything: bool) -> list[Step]:
    importers = [one for one in _clients(repo) if one.imports_rules()]
    steps = setup.uninstall(repo, reporter, installed(repo), everything=everything)
    for one in importers:  # A client that a teammate set up stays, and needs its copy of the rules back.
        if one.hooks().is_present() and not one.imports_rules():
            steps += _install([one.rules()])
            repo.config.unset(INSTALLED)
    return steps


def _starting_points(ledger: Ledger) -> list[tuple[str, str]]:
    from git_lifeline.install.holdings import record_folders
    from git_lifeline.learn.guides import guide_files

    tracked = worktree.tracked_files(ledger.repo)
    steps = [
        (
            f"git lifeline migrate --from {shlex.quote(_typed(ledger.repo, folder))}",
            f"Import the {count(number, 'decision record')} in {folder}",
        )
        for folder, number in list(record_folders(ledger, tracked).items())[:5]
    ]
    guides = first_few(guide_files(tracked), 3)
    held = f"the history and {guides}" if guides else "the history"
    return [
        *steps,
        ("git lifeline learn", f"To draft rules from {held}, ask your agent to run this and do what it says"),
    ]


def _typed(repo: Repo, path: str) -> str:
    """As it is typed in the current folder."""
    return os.path.relpath(repo.root / path) if Path.cwd().is_relative_to(repo.root) else path


def next_steps(repo: Repo, reporter: Reporter) -> list[tuple[str, str]]:
    """Each is a command and its purpose."""
    with current_ledger(repo, names.LEDGER, reporter) as ledger:
        is_founded, chosen = ledger.catalog.count("bootstrap"), ledger.settings.workflow
        first = _starting_points(ledger) if repo.work_tree else []
    log = 'git lifeline log --kind {} --summary "what" --body "why"'.format
    steps = [(log("bootstrap"), "Say what the project is"), *first, (log("decision"), "Record a decision")]
    if is_founded:
        steps[0] = ("git lifeline context", "See what is decided, and where work stopped")
    agents, is_local = installed(repo), local.is_local(repo)
    if repo.work_tree and not agents:
        agent = "claude-code" if is_local else "NAME"
        steps.append((f"git lifeline init --agent {agent}", "Connect a coding agent"))
    if repo.work_tree and not is_local:
        jobs = ci.present(repo)
        files = [".gitattributes", TEAM_CONFIG, names.view_name(names.LEDGER)]
        files += (part.file for part in (*agents, *jobs))
        new = [file for file in dict.fromkeys(files) if worktree.is_modified(repo, file)]
        if chosen == PULL_REQUESTS and not jobs and TEAM_CONFIG in new:
            steps.append(("git lifeline init --ci github", "Have CI refresh LIFELINE.md (or use gitlab)"))
        if new:
            steps.append((f"git add {' '.join(new)} && git commit", "Share the set-up with the team"))
        shared = dict.fromkeys(part.file for part in agents if not part.personal)
        if ignored := [file for file in shared if worktree.is_ignored(repo, repo.root / file)]:
            purpose = "Share what git ignores, or have each teammate run `init --agent`"
            steps.append((f"git add --force {' '.join(ignored)}", purpose))
    return steps
