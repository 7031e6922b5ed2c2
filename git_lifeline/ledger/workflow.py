"""The workflow that a team has chosen, and which branch is its default one."""

from git_lifeline.errors import InvalidInput
from git_lifeline.git import remote as remotes
from git_lifeline.git.repo import TEAM_CONFIG
from git_lifeline.ledger.open import Ledger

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
