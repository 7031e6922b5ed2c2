"""Keeps the reasoning behind a project as an append-only ledger inside git. docs/sdk.md is the manual."""

from importlib import import_module

__version__ = "0.3.0"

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


def _modules() -> dict[str, str]:
    """The module of each name that __init__.pyi imports."""
    with open(f"{__file__}i", encoding="utf-8") as stub:  # noqa: PTH123 - The edit hook does without pathlib.
        return {words[3]: words[1] for words in map(str.split, stub) if words[:1] == ["from"]}


def __dir__() -> list[str]:
    return list(_modules())


def __getattr__(name: str) -> object:
    """Load each name on first use, so that a command pays only for what it runs."""
    for ours, theirs in _INSTEAD.items():
        if name in theirs.split():  # `from ... import` would drop an AttributeError's message.
            raise ImportError(f"{__name__} has no {name}: use {ours}")
    if module := _modules().get(name):
        return getattr(import_module(module, __name__), name)
    if name == "__all__":
        return __dir__()
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
