"""The settings in docs/settings.md: their names, their values, and which place's value counts."""

import re
from collections.abc import Callable
from contextlib import closing
from functools import cache
from typing import NamedTuple

from git_lifeline.errors import InvalidInput
from git_lifeline.git.objects import Objects
from git_lifeline.git.repo import TEAM_CONFIG, Config, Repo
from git_lifeline.ledger.trunks import Trunks
from git_lifeline.store import names
from git_lifeline.store.binding import binding_of

DIRECT, PULL_REQUESTS = WORKFLOWS = "direct", "pull-requests"
VIEW_MODES = ("always", "default-branch", "manual")
USUAL_VIEW = {DIRECT: "default-branch", PULL_REQUESTS: "manual"}

WORKFLOW, VIEW, EDIT_HOOK, ALSO = "lifeline.workflow", "lifeline.view", "lifeline.editHook", "lifeline.also"
EXEMPT_PATHS, EXEMPT_AUTHORS = "lifeline.guardExempt", "lifeline.guardExemptAuthor"
APPROVE_ON_MERGE, RECORDS = "lifeline.approveOnMerge", "lifeline.records"
DEFAULT_BRANCH, TRUNKS = "lifeline.defaultBranch", "lifeline.trunks"
_TEAM_KEYS = WORKFLOW, VIEW, DEFAULT_BRANCH, EXEMPT_PATHS, EXEMPT_AUTHORS, EDIT_HOOK, ALSO
_TRUSTED_KEYS = TRUNKS, APPROVE_ON_MERGE, RECORDS


class Settings(NamedTuple):
    """A team's setting has the clone's own value, else the work tree's, else the default branch's.

    Those that say who may write to the ledger come from the default branch alone. Each file is read when it
    is first needed, so a wrong value stops only what depends on it.
    """

    own: Config
    team: Config
    trusted: Callable[[], Config]

    @classmethod
    def of(cls, repo: Repo) -> "Settings":
        """For a caller that has no ledger open."""

        @cache
        def trusted() -> Config:
            with closing(Objects(repo)) as objects:
                return Trunks(repo, objects, binding_of(repo, names.LEDGER)).config

        return cls(repo.config, repo.team_config, trusted)

    @classmethod
    def at(cls, repo: Repo, commit: str | None) -> "Settings":
        """With the team's settings as `commit` has them, or with None as the default branch does."""
        team = repo.team_config_at(commit) if commit else cls.of(repo).trusted()
        return cls(repo.config, team, lambda: team)

    def _team_config_with(self, key: str) -> Config:
        return self.team if self.team.get_all(key) else self.trusted()

    def _config_with(self, key: str) -> Config:
        return self.own if self.own.get_all(key) else self._team_config_with(key)

    def _list(self, key: str) -> list[str]:
        return list(filter(None, self._config_with(key).get_all(key)))

    @property
    def has_workflow(self) -> bool:
        return bool(self._list(WORKFLOW))

    @property
    def workflow(self) -> str:
        return self._config_with(WORKFLOW).choice(WORKFLOW, WORKFLOWS)

    @property
    def view(self) -> str:
        own, team = self.own.choice(VIEW, VIEW_MODES), self._team_config_with(VIEW)
        if self.own.get(VIEW) and not self.has_workflow:
            return own
        teams = team.choice(VIEW, VIEW_MODES) if team.get(VIEW) else USUAL_VIEW[self.workflow]
        # The clone's own mode may date from before the workflow, so it can only make refreshes rarer.
        return max(teams, own, key=VIEW_MODES.index)

    @property
    def edit_hook(self) -> str:
        return self._config_with(EDIT_HOOK).choice(EDIT_HOOK, ("hold", "inform", "off"))

    @property
    def also(self) -> list[str]:
        return self._list(ALSO)

    @property
    def exempt_paths(self) -> list[str]:
        return self._list(EXEMPT_PATHS)

    @property
    def exempt_authors(self) -> list[str]:
        return self._list(EXEMPT_AUTHORS)

    @property
    def approve_on_merge(self) -> bool:
        return self.trusted().flag(APPROVE_ON_MERGE)

    @property
    def records(self) -> list[str]:
        """A clone's own are those that it imported before the default branch named them."""
        return self.trusted().get_all(RECORDS) + self.own.get_all(RECORDS)

    @property
    def record_paths(self) -> list[str]:
        """With those that the work tree is about to add."""
        return self.records + self.team.get_all(RECORDS)

    @property
    def guard(self) -> str:
        return self.own.choice("lifeline.guard", ("block", "warn", "off"))

    @property
    def outbox(self) -> str:
        return self.own.choice("lifeline.outbox", ("auto", "always", "never"))

    @property
    def auto_push(self) -> bool:
        return self.own.flag("lifeline.autoPush", default=True)

    @property
    def milestones(self) -> bool:
        return self.own.flag("lifeline.milestones")

    @property
    def is_initialized(self) -> bool:
        return self.own.flag("lifeline.initialized")

    @property
    def timeout(self) -> float:
        value = self.own.get("lifeline.timeout") or "10"
        if not re.fullmatch(r"\d{1,5}(\.\d+)?", value):
            hint = "give a number of seconds, as in `git config lifeline.timeout 10`"
            raise InvalidInput(f"the setting lifeline.timeout is '{value}'", hint=hint)
        return float(value)

    def check_file(self) -> None:
        if self.team.fault:
            message = f"the team's settings in {TEAM_CONFIG} cannot be read: {self.team.fault}"
            raise InvalidInput(message, hint="correct it, and save it as UTF-8")

    def check(self) -> None:
        """Raise for the first setting that is unknown or has a wrong value."""
        self.check_file()
        known = (*_TEAM_KEYS, *_TRUSTED_KEYS)
        for key in self.team.keys() - set(map(str.lower, known)):
            raise InvalidInput(f"{TEAM_CONFIG} has the unknown key {key}", hint=f"use {', '.join(known)}")
        for name, member in vars(Settings).items():
            if isinstance(member, property):
                getattr(self, name)
