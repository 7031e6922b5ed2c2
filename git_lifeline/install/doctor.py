"""`doctor`: checking that each installed component will really run."""

import re
from collections.abc import Callable

from git_lifeline import switch
from git_lifeline.errors import LifelineError
from git_lifeline.git import refs, worktree
from git_lifeline.git import remote as remotes
from git_lifeline.git.repo import TEAM_CONFIG, Repo
from git_lifeline.git.setup import version as git_version
from git_lifeline.install import ci, local, setup, workflow
from git_lifeline.install.component import Step, attempt
from git_lifeline.ledger import policy
from git_lifeline.ledger.branches import checkout, tickets
from git_lifeline.ledger.open import warn_of_lost_lines
from git_lifeline.ledger.refresh import current_ledger, each_ledger
from git_lifeline.ledger.settings import DEFAULT_BRANCH, Settings
from git_lifeline.model import text
from git_lifeline.model.branch import pending_of
from git_lifeline.recall import models
from git_lifeline.report import Reporter
from git_lifeline.store import binding as bindings
from git_lifeline.store import names, waiting
from git_lifeline.sync.status import check_folders


def doctor(repo: Repo, reporter: Reporter) -> list[Step]:
    steps = [_finding("git", _git_version, repo)]
    steps += (attempt(part.name, part.check) for part in [*setup.git_components(repo), *ci.present(repo)])
    if worktree.has_jj(repo):
        detail = "`jj git push` runs no hook, so it is not guarded, and entries travel in the view or outbox"
        steps.append(Step("jj", True, False, detail, "run `git lifeline sync` to send and fetch at once"))
    steps += setup.check_remotes(repo)
    checks: dict[str, Callable[[Repo], str]] = {
        "default branch": _default_branch,
        "settings": lambda repo: _settings(repo, reporter),
        "policy": lambda repo: f"agents' writes: {policy.load(repo).default} by default",
        "identity": _identity,
        "recall": models.describe,
        "lines": lambda repo: _lines(repo, reporter),
    }
    if local.is_local(repo):
        del checks["default branch"]
    elif repo.work_tree:
        checks |= {"workflow": workflow.describe, "tickets": lambda repo: _tickets(repo, reporter)}
    return steps + [_finding(name, describe, repo) for name, describe in checks.items()]


def _finding(name: str, describe: Callable[[Repo], str], repo: Repo) -> Step:
    return attempt(name, lambda: Step(name, True, False, describe(repo)))


def _git_version(repo: Repo) -> str:
    version = git_version(repo)
    if tuple(map(int, re.findall(r"\d+", version)[:2])) < (2, 36):
        raise LifelineError(f"{version} is too old", hint="install git 2.36 or later")
    return version


def _default_branch(repo: Repo) -> str:
    remote = bindings.binding_of(repo, names.LEDGER).remote
    if not remote or not refs.tips(repo, f"refs/remotes/{remote}/"):
        return "no remote branch yet"
    if branch := remotes.tracked_default_branch(repo, remote):
        for config, place in (repo.team_config, TEAM_CONFIG), (repo.config, "this clone's config"):
            if (named := config.get(DEFAULT_BRANCH)) not in (None, branch):
                hint = f"set lifeline.defaultBranch to {branch} there, or add {named} to lifeline.trunks"
                raise LifelineError(f"it is {remote}/{branch}, but {place} names {named}", hint=hint)
        return f"entries land when {remote}/{branch} has their tickets"
    if named := remotes.default_branch(repo, remote):
        raise LifelineError(
            f"this clone has no {remote}/{named}, so it cannot tell which branches are merged",
            hint=f"run `git remote set-branches --add {remote} {named}` and `git fetch`;"
            f" if that is not the default branch, run `git remote set-head {remote} --auto`",
        )
    hint = f"run `git remote set-head {remote} --auto`, or set lifeline.defaultBranch to its name"
    raise LifelineError(f"{remote}'s is not known, so no entry can land", hint=hint)


def _settings(repo: Repo, reporter: Reporter) -> str:
    settings = Settings.of(repo)
    settings.check()
    if switch.is_off():
        raise LifelineError("LIFELINE_DISABLE is set, so the hooks do nothing", hint="unset it")
    pushing = "`git push` sends the ledger" if settings.auto_push else "autoPush off"
    with current_ledger(repo, names.LEDGER, reporter) as ledger:
        pushing = "nothing is sent" if ledger.binding.local else pushing
    return f"guard {settings.guard}, view {settings.view}, {pushing}"


def _tickets(repo: Repo, reporter: Reporter) -> str:
    count = 0
    for ledger in each_ledger(repo, reporter):
        needed, _ = tickets.wanted(ledger, checkout.keys_of(ledger))
        count += len(needed)
        for item in waiting.shared(ledger.catalog):
            row, pending = ledger.catalog.find(item.value.id), pending_of(item.entries[0])
            is_idle = row and (row.superseded or row.kind == "correction")  # As when it was dropped.
            if pending and not is_idle and tickets.path_of(ledger, item) not in needed:
                id_, branch = item.value.id[:8], text.one_line(pending.branch)
                land = ledger.command(f"land {id_}")
                hint = f"its writer's clone writes one on that branch; once it is merged, `{land}` will do"
                reporter.notice(f"{id_} is pending on {branch}, and may have no ticket", hint=hint)
        missing = [path for path in needed if not (repo.root / path).exists()]
        if repo.config.flag("core.sparseCheckout"):
            missing = [path for path in missing if not worktree.is_tracked(repo, path)]
        if missing:
            hint = f"run `{ledger.command('rebuild')}`, and commit what it writes"
            listed = text.first_few(missing, 3)
            raise LifelineError(f"this branch's entries cannot land without {listed}", hint=hint)
    return f"{count:,} for this branch"


def _identity(repo: Repo) -> str:
    if found := worktree.identity(repo):
        return "{} <{}>".format(*found)
    raise LifelineError("git does not know who you are", hint="set user.name and user.email in git's config")


def _lines(repo: Repo, reporter: Reporter) -> str:
    check_folders(repo)
    warn_of_lost_lines(repo, reporter)
    ledgers = each_ledger(repo, reporter)
    return ", ".join(f"{ledger.name}: {text.entries(ledger.catalog.count())}" for ledger in ledgers)
