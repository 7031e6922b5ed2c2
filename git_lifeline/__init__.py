"""Keeps the reasoning behind a project as an append-only ledger inside git. docs/sdk.md is the manual."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from git_lifeline.errors import LifelineError as LifelineError
    from git_lifeline.lifeline import Lifeline as Lifeline
    from git_lifeline.model.entry import Entry as Entry
    from git_lifeline.report import Reporter as Reporter
    from git_lifeline.stream.stream import Stream as Stream
    from git_lifeline.views.envelope import deliver as deliver
    from git_lifeline.views.tokens import estimate_tokens as estimate_tokens

__version__ = "0.1.0"

# Loaded on first use, so that a command pays only for what it runs.
_HOMES = {
    "Entry": "model.entry",
    "Lifeline": "lifeline",
    "LifelineError": "errors",
    "Reporter": "report",
    "Stream": "stream.stream",
    "deliver": "views.envelope",
    "estimate_tokens": "views.tokens",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
