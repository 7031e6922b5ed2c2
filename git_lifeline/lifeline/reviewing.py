"""`Lifeline`: the write policy, and the proposals that it makes."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

from git_lifeline.lifeline.handle import Handle
from git_lifeline.model.record import APPROVED, REJECTED
from git_lifeline.model.when import parse_since

if TYPE_CHECKING:
    from git_lifeline.model.draft import Outcome
    from git_lifeline.model.policy import Policy
    from git_lifeline.ops.review import AuditRow, Proposal


class Reviewing(Handle):
    def review(self) -> list[Proposal]:
        """The pending proposals, oldest first."""
        from git_lifeline.ops.review import pending

        with self._ledger() as ledger:
            return pending(ledger.catalog)

    def approve(self, *ids: str, why: str = "") -> list[Outcome]:
        """Record the proposals' entries exactly as proposed. `all` stands for every pending one."""
        return self._decide(ids, APPROVED, why)

    def reject(self, *ids: str, why: str = "") -> list[Outcome]:
        return self._decide(ids, REJECTED, why)

    def _decide(self, ids: Sequence[str], verdict: str, why: str) -> list[Outcome]:
        from git_lifeline.ops.review import decide

        home = self._locate(ids[0])[0] if ids else self
        with home._ledger(write=True) as ledger:
            return decide(ledger, self._actor, ids, verdict, why)

    def audit(self, *, since: str | datetime | None = None) -> list[AuditRow]:
        """Every proposal, and every direct write by an agent, oldest first."""
        from git_lifeline.ops.review import audit

        with self._ledger() as ledger:
            return audit(ledger.catalog, None if since is None else parse_since(since))

    def policy(self) -> Policy:
        from git_lifeline.ops.policy import load

        return load(self._repo())

    def create_policy(self, *trusted: str) -> Path:
        """Write the default policy, with the `trusted` agents free to record their routine work."""
        from git_lifeline.ops.policy import create

        return create(self._repo(), trusted)
