"""Bringing an open ledger up to date with what git has fetched, merged and checked out."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager

from git_lifeline.errors import InvalidInput
from git_lifeline.git.process import GitError
from git_lifeline.git.repo import Repo
from git_lifeline.ledger import intake, retractions
from git_lifeline.ledger.branches import checkout, checkpoints, landing
from git_lifeline.ledger.open import Ledger, UnknownLine, known_lines, open_ledger
from git_lifeline.report import Reporter
from git_lifeline.store import facts, waiting


def refresh(ledger: Ledger) -> None:
    if ledger.binding.remote:
        ledger.tracking = intake.from_refs(ledger, ledger.binding.remote, ledger.tracking)
    if ledger.binding.public:
        _follow_branches(ledger)
    retractions.carry(ledger)


def _follow_branches(ledger: Ledger) -> None:
    try:
        landing.land_merged(ledger)
        intake.from_views(ledger, ledger.trunks.tips)
    except GitError as error:
        if not ledger.repo.is_partial:
            raise
        ledger.reporter.notice(f"this partial clone cannot read the committed view and outbox: {error}")
    checkout.check_out(ledger)
    if ledger.catalog.db.get(facts.SETTLED) != ledger.catalog.last_record():
        landing.apply_approvals(ledger)
    landing.retire_overtaken(ledger, waiting.overtaken(ledger.catalog))
    checkpoints.close_finished(ledger)


@contextmanager
def current_ledger(
    repo: Repo, name: str, reporter: Reporter, *, write: bool = False, redacting: bool = False
) -> Iterator[Ledger]:
    """Open a line and refresh it."""
    with open_ledger(repo, name, reporter, write=write, redacting=redacting, then=refresh) as ledger:
        yield ledger
        if ledger.dropped and not ledger.detached:
            from git_lifeline.ledger.outbox import withdraw_redacted

            withdraw_redacted(ledger)


@contextmanager
def in_memory(repo: Repo, name: str, reporter: Reporter) -> Iterator[Ledger]:
    """A refreshed copy of a line that stores nothing, for trying out a write."""
    with closing(Ledger(repo, name, reporter, detached=True)) as ledger, reporter.working("Working"):
        ledger.load(create=True, then=refresh)
        yield ledger


def also_ledgers(ledger: Ledger, asked: Sequence[str], allowed: Sequence[str] | None) -> Iterator[Ledger]:
    """The lines that were `asked` for, and the `allowed` ones that `lifeline.also` names."""
    named = [name for name in ledger.settings.also if allowed is None or name in allowed]
    for name in (name for name in dict.fromkeys([*asked, *named]) if name != ledger.name):
        try:
            with current_ledger(ledger.repo, name, ledger.reporter) as other:
                # Whoever can commit a setting must not be able to put a private line before an agent.
                if not (name in asked or other.binding.public):
                    hint = f"`git lifeline context --also {name}` adds it"
                    raise InvalidInput(f"line '{name}' is private", hint=hint)
                yield other
        except (UnknownLine, InvalidInput) as error:
            if name in asked:
                raise
            ledger.reporter.notice(f"lifeline.also is passed over: {error}", hint=error.hint)


def each_ledger(repo: Repo, reporter: Reporter, *, but: str | None = None) -> Iterator[Ledger]:
    """Open and refresh every line in turn."""
    for name in known_lines(repo):
        if name != but:
            with current_ledger(repo, name, reporter) as ledger:
                yield ledger
