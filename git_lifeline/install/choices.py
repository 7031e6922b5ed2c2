"""What `init` was asked for."""

from collections.abc import Sequence
from typing import NamedTuple


class Choices(NamedTuple):
    agents: Sequence[str] = ()
    hooks: bool = False
    mcp: bool = True
    view: str | None = None
    workflow: str | None = None
    local: bool = False
    ci: str | None = None
