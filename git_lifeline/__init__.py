"""Keeps the reasoning behind a project as an append-only ledger inside git. docs/sdk.md is the manual."""

from importlib import import_module

TYPE_CHECKING = False  # Importing typing would add a third to the tool hook's time.

if TYPE_CHECKING:
    from git_lifeline.api import Lifeline as Lifeline
    from git_lifeline.brief.envelope import deliver as deliver
    from git_lifeline.brief.layout import Brief as Brief
    from git_lifeline.brief.tokens import estimate_tokens as estimate_tokens
    from git_lifeline.code.capture import Captured as Captured
    from git_lifeline.code.guard import Verdict as Verdict
    from git_lifeline.code.links.suggest import Suggestion as Suggestion
    from git_lifeline.code.why.range import Governing as Governing
    from git_lifeline.code.why.range import RangeChange as RangeChange
    from git_lifeline.code.why.range import RangeReport as RangeReport
    from git_lifeline.code.why.result import Why as Why
    from git_lifeline.compat import ContextAssembler as ContextAssembler
    from git_lifeline.compat import ContextParts as ContextParts
    from git_lifeline.compat import EventStore as EventStore
    from git_lifeline.compat import GitEventStore as GitEventStore
    from git_lifeline.compat import Recall as Recall
    from git_lifeline.compat import StateEngine as StateEngine
    from git_lifeline.compat import make_recall as make_recall
    from git_lifeline.errors import AmbiguousId as AmbiguousId
    from git_lifeline.errors import InvalidInput as InvalidInput
    from git_lifeline.errors import LedgerBusy as LedgerBusy
    from git_lifeline.errors import LifelineError as LifelineError
    from git_lifeline.errors import LimitExceeded as LimitExceeded
    from git_lifeline.errors import UnknownId as UnknownId
    from git_lifeline.exam.result import Exam as Exam
    from git_lifeline.export.folder import Exported as Exported
    from git_lifeline.graph.edges import Graph as Graph
    from git_lifeline.importing.records.importer import ImportedRecords as ImportedRecords
    from git_lifeline.importing.views import Imported as Imported
    from git_lifeline.install.component import Step as Step
    from git_lifeline.ledger.admit import WriteDenied as WriteDenied
    from git_lifeline.ledger.open import UnknownLine as UnknownLine
    from git_lifeline.ledger.read import EntryState as EntryState
    from git_lifeline.ledger.rebuild import Rebuilt as Rebuilt
    from git_lifeline.ledger.threads import UnknownThread as UnknownThread
    from git_lifeline.ledger.verify import Verified as Verified
    from git_lifeline.lines.overview import LineSummary as LineSummary
    from git_lifeline.lines.overview import Sighting as Sighting
    from git_lifeline.model.checkpoint import Checkpoint as Checkpoint
    from git_lifeline.model.checkpoint import Progress as Progress
    from git_lifeline.model.draft import Outcome as Outcome
    from git_lifeline.model.entry import KINDS as KINDS
    from git_lifeline.model.entry import Code as Code
    from git_lifeline.model.entry import Entry as Entry
    from git_lifeline.model.policy import Policy as Policy
    from git_lifeline.model.row import Thread as Thread
    from git_lifeline.model.tombstone import Redaction as Redaction
    from git_lifeline.recall.hits import Hit as Hit
    from git_lifeline.redaction.find import Holder as Holder
    from git_lifeline.redaction.find import Quarantined as Quarantined
    from git_lifeline.redaction.plan import Removal as Removal
    from git_lifeline.redaction.purge import Purged as Purged
    from git_lifeline.redaction.redact import Redacted as Redacted
    from git_lifeline.report import Reporter as Reporter
    from git_lifeline.review.proposals import AuditRow as AuditRow
    from git_lifeline.review.proposals import Proposal as Proposal
    from git_lifeline.stream.event import Event as Event
    from git_lifeline.stream.health import Health as Health
    from git_lifeline.stream.stream import Stream as Stream
    from git_lifeline.stream.stream import Unread as Unread
    from git_lifeline.sync.plan import SyncFailed as SyncFailed
    from git_lifeline.sync.remote import Moved as Moved
    from git_lifeline.sync.status import LineStatus as LineStatus

__version__ = "0.1.0"

# Loaded on first use, so that a command pays only for what it runs.
_EXPORTS = {
    "api": "Lifeline",
    "brief.envelope": "deliver",
    "brief.layout": "Brief",
    "brief.tokens": "estimate_tokens",
    "code.capture": "Captured",
    "code.guard": "Verdict",
    "code.links.suggest": "Suggestion",
    "code.why.range": "Governing RangeChange RangeReport",
    "code.why.result": "Why",
    "compat": "ContextAssembler ContextParts EventStore GitEventStore Recall StateEngine make_recall",
    "errors": "AmbiguousId InvalidInput LedgerBusy LifelineError LimitExceeded UnknownId",
    "exam.result": "Exam",
    "export.folder": "Exported",
    "graph.edges": "Graph",
    "importing.records.importer": "ImportedRecords",
    "importing.views": "Imported",
    "install.component": "Step",
    "ledger.admit": "WriteDenied",
    "ledger.open": "UnknownLine",
    "ledger.read": "EntryState",
    "ledger.rebuild": "Rebuilt",
    "ledger.threads": "UnknownThread",
    "ledger.verify": "Verified",
    "lines.overview": "LineSummary Sighting",
    "model.checkpoint": "Checkpoint Progress",
    "model.draft": "Outcome",
    "model.entry": "KINDS Code Entry",
    "model.policy": "Policy",
    "model.row": "Thread",
    "model.tombstone": "Redaction",
    "recall.hits": "Hit",
    "redaction.find": "Holder Quarantined",
    "redaction.plan": "Removal",
    "redaction.purge": "Purged",
    "redaction.redact": "Redacted",
    "report": "Reporter",
    "review.proposals": "AuditRow Proposal",
    "stream.event": "Event",
    "stream.health": "Health",
    "stream.stream": "Stream Unread",
    "sync.plan": "SyncFailed",
    "sync.remote": "Moved",
    "sync.status": "LineStatus",
}
_HOMES = {name: home for home, names in _EXPORTS.items() for name in names.split()}
# lifeline-context's names that we lack, under what does their job.
_INSTEAD = {
    "GitEventStore": "SQLiteEventStore SupabaseEventStore",
    "Lifeline.review, approve and reject": "SQLiteStagingStore StagingStore",
    "Lifeline.policy": "DEFAULT_POLICY decide load_policy",
    "Lifeline.install_hooks": "install_claude_code_hooks",
    "Lifeline.checkpoint and resume": "checkpoint_body parse_checkpoint render_resume",
    "Lifeline.promote and where": "origin_body parse_origin",
    "make_recall": "FTSRecall SemanticRecall",
    "LIFELINE_EMBEDDER": "Embedder LexicalEmbedder SentenceTransformerEmbedder make_embedder",
    "StateEngine.reduce": "clear_reduce_cache ledger_projection",
    "estimate_tokens": "make_counter",
    "Entry.body": "parse_labels parse_list_block parse_spec parse_status",
    "Entry.thread": "thread_of",
    "EntryState.pinned": "pin_of",
    "an empty `parents`": "GENESIS",
}


def __dir__() -> list[str]:
    return [*_HOMES, "__version__"]


# Hidden from type checkers, which would otherwise accept any misspelt name.
if not TYPE_CHECKING:
    __all__ = list(_HOMES)

    def __getattr__(name):
        for ours, theirs in _INSTEAD.items():
            if name in theirs.split():  # `from ... import` would drop an AttributeError's message.
                raise ImportError(f"{__name__} has no {name}: use {ours}")
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
