"""Following a branch through the reflogs, for what happened to it since it was last recorded."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from git_lifeline.git.reflog import Step
from git_lifeline.model.branch import DETACHED, BranchState


class Trail(NamedTuple):
    name: str
    tip: str
    made: Sequence[str] = ()
    """The commits that were made on it meanwhile. Once it is merged, nothing else tells them from others."""


def of_branch(name: str, tip: str, steps: Sequence[Step], last: BranchState | None) -> Trail:
    """From the branch's own reflog."""
    return Trail(name, tip, [step.commit for step in _since(steps, last) if step.made_a_commit])


def was_reset(steps: Sequence[Step], last: BranchState) -> bool:
    """Whether `git switch -C` or the like has started the branch again, which keeps its config."""
    return any(step.message.startswith("branch: Reset to") for step in _since(steps, last))


def _since(steps: Sequence[Step], last: BranchState | None) -> Sequence[Step]:
    places = [place for place, step in enumerate(steps) if last and step.commit == last.tip]
    return steps[places[-1] + 1 :] if places else []


def created_at(name: str, steps: Sequence[Step]) -> str | None:
    """The commit that a branch started from, unless it is a checkout of a remote's branch of its name."""
    source = re.match("branch: Created from (.*)", steps[0].message) if steps else None
    return steps[0].commit if source and not source[1].endswith(f"/{name}") else None


def of_head(steps: Sequence[Step], last: BranchState, time: float) -> Trail | None:
    """From HEAD's reflog, for a detached HEAD or a branch that was deleted. `last` was recorded at `time`."""
    names = _branches(steps)
    starts = [
        place
        for place, step in enumerate(steps)
        if step.commit == last.tip and step.time <= time and names[place] in (last.name, None)
    ]
    if not starts:
        return None
    name, tip, made, is_on = last.name, last.tip, [], True
    for step, now in zip(steps[starts[-1] + 1 :], names[starts[-1] + 1 :], strict=True):
        if step.message.startswith("checkout:"):
            if is_on and name == DETACHED and step.commit == tip:
                name = now or name  # The work was given a branch.
            elif now == name and step.commit != tip:
                break  # The name is another branch's by now.
            is_on = now == name
        elif is_on:
            name, tip = now or name, step.commit
            made += [tip] if step.made_a_commit else []
    return Trail(name, tip, made)


def _branches(steps: Sequence[Step]) -> list[str | None]:
    """The branch that HEAD was on after each step. None, before the first checkout."""
    names: list[str | None] = []
    name = None
    for step in steps:
        if moved := re.match(
            r"checkout: moving from .* to (.*)|Branch: renamed .* to refs/heads/(.*)", step.message
        ):
            name = moved[1] or moved[2]
            is_id = len(name) >= 4 and step.commit.startswith(name)
            is_commit = is_id or re.search(r"^HEAD|[~^@]|^(refs|origin)/", name)
            name = DETACHED if is_commit else name
        names.append(name)
    return names
