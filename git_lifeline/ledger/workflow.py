"""The workflow that a team has chosen, and which branch is its default one."""

from git_lifeline.errors import InvalidInput
from git_lifeline.git import remote as remotes
from git_lifeline.git import worktree
from git_lifeline.git.repo import TEAM_CONFIG
from git_lifeline.ledger import intake
from git_lifeline.ledger.open import Ledger
from git_lifeline.model.branch import DETACHED

DIRECT, PULL_REQUESTS = WORKFLOWS = "direct", "pull-requests"


def workflow_of(ledger: Ledger) -> str | None:
    chosen = (ledger.setting("lifeline.workflow") or "").lower()
    if chosen and chosen not in WORKFLOWS:
        raise InvalidInput(
            f"the setting lifeline.workflow is '{chosen}', which is neither {DIRECT} nor {PULL_REQUESTS}",
            hint=f"correct it in {TEAM_CONFIG}, or with `git config`",
        )
    return chosen or None


def default_branch(ledger: Ledger) -> str | None:
    return remotes.default_branch(ledger.repo, ledger.binding.remote)


def default_tips(ledger: Ledger) -> list[str]:
    """The remote's default branch, and in a fork upstream's too. Only with no remote is it the local one."""
    repo = ledger.repo
    if not remotes.remotes(repo):
        return local_default_tip(ledger)
    homes = dict.fromkeys(filter(None, (ledger.binding.remote, remotes.upstream(repo))))
    return [tip for home in homes for tip in intake.default_branch_tips(repo, ledger.objects, home)[-1:]]


def local_default_tip(ledger: Ledger) -> list[str]:
    name = default_branch(ledger)
    return [tip] if name and (tip := ledger.objects.find(f"refs/heads/{name}")) else []


def side_branch(ledger: Ledger) -> str | None:
    """Under a workflow, the branch that is checked out, or DETACHED, unless that is the default branch."""
    if not (ledger.repo.work_tree and ledger.binding.public and workflow_of(ledger)):
        return None
    branch, default = worktree.branch(ledger.repo) or DETACHED, default_branch(ledger)
    return branch if default and branch != default else None
