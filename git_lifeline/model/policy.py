"""Which writes an agent may make directly."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from git_lifeline.model.entry import HUMAN

Route = Literal["direct", "propose", "deny"]
ROUTES: tuple[Route, ...] = ("direct", "propose", "deny")


def folded(name: str) -> str:
    """A name in the policy, less the letter case and spacing that do not count."""
    return " ".join(name.casefold().split())


@dataclass(frozen=True, slots=True)
class Policy:
    default: Route = "propose"
    kinds: Mapping[str, Route] = field(default_factory=dict)
    agents: Mapping[str, Mapping[str, Route]] = field(default_factory=dict)

    def route(self, agent: str, kinds: Iterable[str]) -> Route:
        """The strictest route among `kinds`, since the entries of one write share their fate."""
        if agent == HUMAN:
            return "direct"
        own = next((rules for name, rules in self.agents.items() if folded(name) == folded(agent)), {})
        routes = (own.get(kind) or own.get("*") or self.kinds.get(kind) or self.default for kind in kinds)
        return max(routes, key=ROUTES.index)

    def as_json(self) -> dict[str, Any]:
        return {"default": self.default, "kinds": self.kinds, "agents": self.agents}


DEFAULT = Policy(kinds={"checkpoint": "direct"})
ROUTINE: Mapping[str, Route] = dict.fromkeys(("checkpoint", "note", "feature", "fix"), "direct")


def trusting(agents: Iterable[str]) -> Policy:
    """The default policy, with `agents` also free to record their routine work."""
    return Policy(DEFAULT.default, DEFAULT.kinds, dict.fromkeys(agents, ROUTINE))


def routine_for(policy: Policy, agent: str) -> dict[str, Route]:
    """What `agent` can be trusted with in `policy`, without loosening a rule that someone chose."""
    is_usual = policy.default == DEFAULT.default and DEFAULT.kinds.items() <= policy.kinds.items()
    if not is_usual or folded(agent) in map(folded, policy.agents):
        return {}
    return {kind: route for kind, route in ROUTINE.items() if policy.kinds.get(kind, route) == route}
