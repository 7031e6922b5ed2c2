"""Which copy of `.lifeline/config` holds a workflow's settings."""

from git_lifeline.git.repo import Config
from git_lifeline.ledger.open import Ledger

WORKFLOW = "lifeline.workflow"


def workflow_config(ledger: Ledger) -> Config:
    """The work tree's or, on a branch from before the team chose a workflow, the default branch's."""
    here = ledger.repo.team_config
    return here if here.get(WORKFLOW) else ledger.default_branch_config
