"""`redact`, and its `--find`, `--list`, `--restore` and `--purge`."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from git_lifeline.errors import InvalidInput
from git_lifeline.git.repo import Repo
from git_lifeline.ledger import write
from git_lifeline.ledger.admit import OnlyPeopleRedact
from git_lifeline.ledger.open import known_lines, split_id
from git_lifeline.ledger.refresh import current_ledger, each_ledger
from git_lifeline.ledger.write import Writer
from git_lifeline.model import secrets
from git_lifeline.model.actor import Actor
from git_lifeline.model.draft import Outcome, tidy_body, tidy_line
from git_lifeline.model.entry import HUMAN
from git_lifeline.model.text import short_ids
from git_lifeline.redaction import find, plan, remains, successor
from git_lifeline.redaction.plan import Removal, Wording
from git_lifeline.report import Reporter
from git_lifeline.store.binding import binding_of
from git_lifeline.sync.announce import announce
from git_lifeline.sync.plan import Syncer, SyncFailed
from git_lifeline.sync.remote import Moved

if TYPE_CHECKING:
    from git_lifeline.redaction.purge import Purged


@dataclass(slots=True)
class Redacted:
    removed: list[Removal] = field(default_factory=list)
    """Empty if all of it was redacted before."""
    refs: list[str] = field(default_factory=list)
    """Those that start again, in format 2."""
    clean: Outcome | None = None
    moved: list[Moved] = field(default_factory=list)
    """The pushes that followed. A failed one has its `error`."""
    remains: list[str] = field(default_factory=list)
    """Where the text is known to be still, each with what to do about it."""


class Redactor:
    """Only a person can have one. It covers every line, and `line` is the one that a bare id is in."""

    def __init__(self, repo: Repo, reporter: Reporter, actor: Actor, line: str) -> None:
        if actor.agent != HUMAN:
            raise OnlyPeopleRedact
        self._repo, self._reporter, self._actor, self._line = repo, reporter, actor, line

    def redact(
        self,
        ids: str | Sequence[str],
        why: str,
        summary: str | None,
        body: str | None,
        *,
        spare_echoes: bool,
        dry_run: bool,
        push: bool,
    ) -> Redacted:
        repo, reporter, typed = self._repo, self._reporter, [ids] if isinstance(ids, str) else ids
        clean, why = _wording(summary, body, typed), _checked(why)
        homes = self._resolve(typed)
        result, touched, going = Redacted(), list[str](), list[str]()
        # A copy is an echo of its source, so the lines that were named go first.
        for name in dict.fromkeys([*homes.values(), *known_lines(repo)]):
            with current_ledger(repo, name, reporter) as ledger:
                search = plan.plan(ledger, homes, going, clean, spare_echoes)
                going += search.targets
                result.removed += plan.removals(name, search)
                result.refs += plan.refs_of(ledger, search)
                if search.targets or name in homes.values():
                    touched.append(name)
                if clean and name in homes.values():
                    latest = plan.latest_version(ledger.catalog, search, min(homes))
                    result.clean = successor.clean_version(Writer(ledger, self._actor), latest, clean)[0]
                if versions := plan.staying_versions(ledger.catalog, search):
                    message = f"other versions of it stay: {short_ids(versions)}"
                    reporter.notice(message, hint="`git lifeline redact --find -` tells which have the text")
        if dry_run:
            return result
        # The others go first, so that their tombstones have this person's name and reason.
        for name in reversed(touched):
            with current_ledger(repo, name, reporter, write=True, redacting=True) as ledger:
                writer = Writer(ledger, self._actor)
                with ledger.writing():
                    search = plan.plan(ledger, homes, going, clean, spare_echoes)
                    values = search.tombstones(writer.author, why)
                    values += successor.additions_that_stay(ledger.catalog, search)
                    if clean and name in homes.values():
                        values += successor.clean_version(writer, latest, clean, going)[1]
                    write.store(ledger, values)
                announce(ledger)
        for name in [one.name for one in each_ledger(repo, reporter) if one.catalog.has_tombstones()]:
            result.moved += self._push(name) if push else ()
            with current_ledger(repo, name, reporter) as ledger:
                result.remains += (*remains.in_users_git(ledger), *remains.elsewhere(ledger))
        return result

    def _resolve(self, typed: Sequence[str]) -> dict[str, str]:
        """Each id in full, with its line."""
        if not typed:
            hint = "`git lifeline redact --find -` lists what holds a text"
            raise InvalidInput("no id was given", hint=hint)
        homes = {}
        for name, prefix in (split_id(text, self._line) for text in typed):
            with current_ledger(self._repo, name, self._reporter) as ledger:
                homes[plan.resolve(ledger.catalog, prefix)] = name
        return homes

    def _push(self, line: str) -> Sequence[Moved]:
        binding = binding_of(self._repo, line)
        if not (binding.bound and binding.remote):  # A line that has no remote yet is not given one.
            return []
        try:
            return Syncer(self._repo, self._reporter, line).push(None, None, checkpoints=False)
        except SyncFailed as error:
            return error.moved

    def find_text(self, text: str) -> list[find.Holder]:
        ledgers, wanted = each_ledger(self._repo, self._reporter), find.pattern(text)
        return [one for ledger in ledgers for one in find.find(ledger, wanted)]

    def quarantine(self) -> list[find.Quarantined]:
        return [one for ledger in each_ledger(self._repo, self._reporter) for one in find.quarantined(ledger)]

    def restore(self, id_: str, *, allow_secret: bool) -> Outcome:
        name, prefix = split_id(id_, self._line)
        with current_ledger(self._repo, name, self._reporter, write=True) as ledger:
            outcome = successor.restore(Writer(ledger, self._actor, allow_secret=allow_secret), prefix)
            if ledger.written:
                announce(ledger)
        return outcome

    def purge(self) -> "Purged":
        from git_lifeline.redaction.purge import purge

        return purge(self._repo, self._reporter)


def _wording(summary: str | None, body: str | None, ids: Sequence[str]) -> Wording | None:
    if summary is None and body is None:
        return None
    if summary is None or len(ids) != 1:
        hint = "give the body with --body"
        raise InvalidInput("a clean version needs one id, and its --summary", hint=hint)
    return Wording(tidy_line(summary, "summary"), tidy_body(body or ""))


def _checked(why: str) -> str:
    if not (why := tidy_body(why)):
        hint = "give it with --why, and leave the text out of it"
        raise InvalidInput("a redaction needs its why", hint=hint)
    if what := secrets.find(why):
        raise InvalidInput(f"the why holds what looks like {what}", hint="leave it out: the why is permanent")
    return why
