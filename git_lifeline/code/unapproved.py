"""What an agent's push to the default branch would put into force, or out of it, with no review."""

from collections.abc import Iterator

from git_lifeline.code.merge import ImportRecords, Span, merged
from git_lifeline.git.repo import TEAM_CONFIG
from git_lifeline.ledger import policy
from git_lifeline.ledger.branches.problems import TicketProblem
from git_lifeline.ledger.open import Ledger
from git_lifeline.ledger.settings import ALSO, RECORDS, TRUNKS
from git_lifeline.model import adr
from git_lifeline.model.actor import writer
from git_lifeline.model.entry import HUMAN
from git_lifeline.model.text import clip, one_line
from git_lifeline.sync.pre_push import Update


def unapproved(ledger: Ledger, update: Update, import_records: ImportRecords) -> Iterator[TicketProblem]:
    agent, start, tip = writer(None), update.remote, update.local or ""
    if agent == HUMAN or update.remote_ref != f"refs/heads/{ledger.trunks.default_name}":
        return
    if not (start and ledger.objects.find(start)):
        return

    def differs(path: str) -> bool:
        return ledger.objects.find(f"{start}:{path}") != ledger.objects.find(f"{tip}:{path}")

    changed = list(filter(differs, [TEAM_CONFIG, *ledger.settings.records]))
    if not changed or policy.load(ledger.repo).route(agent, ["decision"]) == "direct":
        return
    before, after = map(ledger.repo.team_config_at, (start, tip))
    found = [key for key in (RECORDS, TRUNKS, ALSO) if set(before.get_all(key)) != set(after.get_all(key))]
    with merged(ledger, Span(ledger, start, tip), import_records) as result:
        found += sorted({clip(one_line(title), 80) for _, title in _records(ledger) ^ _records(result.draft)})
    if found:
        message = "an agent cannot push a change to these settings or records straight to the default branch:"
        fix = "push it on a branch for a person to merge, or ask one to push it"
        yield TicketProblem("\n  ".join([message, *found[:10]]), fix)


def _records(ledger: Ledger) -> set[tuple[str, str]]:
    return {(row.id, row.summary) for row in ledger.catalog.in_force("decision") if row.author == adr.AUTHOR}
