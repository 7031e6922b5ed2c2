"""An agent's rules in `.lifeline/policy.json`, so that its routine work does not wait for review."""

import json
from dataclasses import dataclass

from git_lifeline.install import json_text
from git_lifeline.install.backups import Backups
from git_lifeline.install.json_edit import JsonEdit
from git_lifeline.install.json_text import Place
from git_lifeline.model import policy as policies


@dataclass(frozen=True)
class Trust(JsonEdit):
    """Adds what `policy --init --agent` writes, as far as no rule of the team's says otherwise."""

    peer_note = "peer-policy"

    agent: str

    def is_in(self, text: str) -> bool:
        return json.dumps(self.agent) in text.lower()

    def remark(self, text: str, backups: Backups) -> str | None:
        return None if self.is_in(text) else f"its rules are the team's own, so {self.agent} was given none"

    def _seed(self) -> str:
        return (
            json.dumps({"default": policies.DEFAULT.default, "kinds": policies.DEFAULT.kinds}, indent=2)
            + "\n"
        )

    def _apply(self, text: str, backups: Backups) -> str:
        from git_lifeline.store.schema import check_policy

        if not (rules := policies.routine_for(check_policy(text.encode()), self.agent)):
            return text
        return json_text.put(text, self._place(text), rules, backups)

    def _revert(self, text: str, backups: Backups) -> str:
        rules = json_text.get(text, place := self._place(text))
        is_ours = isinstance(rules, dict) and rules and rules.items() <= policies.ROUTINE.items()
        return json_text.drop(text, place, backups) if is_ours else text

    def _place(self, text: str) -> Place:
        return next((key for key in json_text.get(text, ()) if key.lower() == "agents"), "agents"), self.agent
