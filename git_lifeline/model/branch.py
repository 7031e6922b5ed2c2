"""What ties an entry to a branch: its `pending` field, the note that lands it, and push records."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from git_lifeline.model import body as bodies
from git_lifeline.model.digest import sha256
from git_lifeline.model.entry import Entry

TOOL = "git-lifeline"
"""The author and agent of what nobody typed. It is fixed, so that every clone computes the same id."""
DETACHED = "HEAD"
"""Stands for the branch's name where there is none. Git allows no branch this name."""


class Pending(NamedTuple):
    key: str
    branch: str


def pending_of(entry: Entry) -> Pending | None:
    can_wait = entry.kind in ("decision", "correction") and "pending:" in entry.body
    value = bodies.fields(entry.body).get("pending") if can_wait else None
    return Pending(value[:64], value[65:]) if value else None


def is_landing(entry: Entry) -> bool:
    """Whether this is a note that lands its parents."""
    return entry.kind == "note" and "lands:" in entry.body and "lands" in bodies.fields(entry.body)


def branch_thread(name: str) -> str:
    """The thread for a branch's checkpoints. `main` holds whatever has no thread, so it is no branch's."""
    if bodies.is_thread(name) and name != bodies.MAIN and not re.fullmatch("[0-9a-f]{64}", name):
        return name
    slug = re.sub(r"[^A-Za-z0-9_./]+", "-", name).strip("-")[:55]
    return f"{slug}-{sha256(name.encode(errors='replace'))[:8]}"


class Patch(NamedTuple):
    """A change to the code, in a form that outlives a rebase."""

    commit: str
    """The commit that makes it; for a whole diff, the one that it starts from."""
    id: str
    """Empty if no code changes."""
    files: str
    """A hash of the changed paths. It finds the few commits that are worth a diff."""


class BranchState(NamedTuple):
    """A branch at one moment, as a push record describes it."""

    name: str
    tip: str
    base: str = ""
    """The default branch's last commit that it holds."""
    after: str = ""
    """Its tip when it last landed, if it has gone on since."""
    commits: Sequence[Patch] = ()
    """Its own, oldest first."""
    below: Sequence[Patch] = ()
    """The commits of the branches that it is stacked on."""
    diffs: Sequence[Patch] = ()
    """What a squash would make of it: from `base` first, then from `after` and from the top of `below`."""
    pushed: bool = False

    def as_json(self) -> dict[str, Any]:
        lists = {name: [" ".join(patch) for patch in getattr(self, name)] for name in _LISTS}
        return {name: value for name, value in (self._asdict() | lists).items() if value}


_LISTS = ("commits", "below", "diffs")
_COMMIT = "(?:[0-9a-f]{40}|[0-9a-f]{64})"


def state_from(data: Any) -> BranchState | None:
    """None if it is malformed. Older versions carry such a record, so this one cannot refuse it."""
    try:
        ids = [data.get(name, "") for name in ("tip", "base", "after")]
        lists = [data.get(name, ()) for name in _LISTS]
        is_sound = (
            re.fullmatch(bodies.BRANCH, data["name"])
            and all(re.fullmatch(f"{_COMMIT}?", id_) for id_ in ids)
            and all(re.fullmatch(f"{_COMMIT}(?: [0-9a-f]*){{2}}", one) for each in lists for one in each)
        )
    except (AttributeError, KeyError, TypeError):
        return None
    if not is_sound:
        return None
    commits, below, diffs = (tuple(Patch(*one.split(" ")) for one in each) for each in lists)
    return BranchState(
        data["name"], ids[0], ids[1], ids[2], commits, below, diffs, data.get("pushed") is True
    )
