"""What an agent's push to the default branch would put into force, or out of it, with no review."""

from collections.abc import Iterator

from git_lifeline.code.merge import ImportRecords
from git_lifeline.git.repo import TEAM_CONFIG
from git_lifeline.ledger import policy
from git_lifeline.ledger.branches.problems import TicketProblem
from git_lifeline.ledger.open import Ledger
from git_lifeline.ledger.refresh import in_memory
from git_lifeline.ledger.settings import ALSO, RECORDS, TRUNKS
from git_lifeline.model import adr
from git_lifeline.model.actor import writer
from git_lifeline.model.entry import HUMAN
from git_lifeline.model.text import one_line
from git_lifeline.sync.pre_push import Update


def unapproved(ledger: Ledger, update: Update, import_records: ImportRecords) -> Iterator[TicketProblem]:
    agent, start, tip = writer(None), update.remote, update.local or ""
    if agent == HUMAN or update.remote_ref != f"refs/heads/{ledger.trunks.default_name}":
        return
    if not (start and ledger.objects.find(start)):
        return

    def differs(path: str) -> bool:
        return ledger.objects.find(f"{start}:{path}") != ledger.objects.find(f"{tip}:{path}")

    is_touched = any(map(differs, [TEAM_CONFIG, *ledger.settings.records]))
    if not is_touched or policy.load(ledger.repo).route(agent, ["decision"]) == "direct":
        return
    before, after = map(ledger.repo.team_config_at, (start, tip))
    found = [key for key in (RECORDS, TRUNKS, ALSO) if set(before.get_all(key)) != set(after.get_all(key))]
    with in_memory(ledger.repo, ledger.name, ledger.reporter) as draft:
        draft.check_out(())
        import_records(draft, None, start)  # This clone may not have read what it last pulled.
        was = _records(draft)
        import_records(draft, start, tip)
        found += sorted({one_line(file) for _, file in was ^ _records(draft)})
    if found:
        message = (
            "an agent is pushing a change to these straight to the default branch, and it needs approval:"
        )
        fix = "push it on a branch for a person to merge, or ask one to push it"
        yield TicketProblem("\n  ".join([message, *found[:10]]), fix)


def _records(ledger: Ledger) -> set[tuple[str, str]]:
    """Those in force, each with its file."""
    ids = (row.id for row in ledger.catalog.in_force("decision") if row.author == adr.AUTHOR)
    return {(id_, adr.file_of(ledger.catalog.entry(id_)) or "") for id_ in ids}
