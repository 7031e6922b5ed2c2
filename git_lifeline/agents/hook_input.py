"""What a client tells its hook, on standard input."""

import json
from typing import NamedTuple


class HookInput(NamedTuple):
    """What a client told its hook."""

    session: str | None = None
    cwd: str | None = None
    model: str | None = None
    source: str | None = None  # Why a session starts: startup, resume, clear, compact or fork.
    continued: bool = False  # A stop hook already sent the agent back, so blocking again could loop.
    interrupted: bool = False  # The user or an error ended the turn.
    subagent: str | None = None
    agent_type: str | None = None
    transcript: str | None = None
    is_dated: bool = False  # Copilot dates what it sends, and Claude Code does not.


def read_input(stdin: str | bytes) -> HookInput:
    """Read a hook's standard input, leaving out whatever is missing or malformed.

    One reader serves every client, because Cursor and Copilot also run Claude Code's hooks.
    """
    try:
        fields = json.loads(stdin)
    except (ValueError, RecursionError):
        fields = None
    if not isinstance(fields, dict):
        return HookInput()
    roots, loops = fields.get("workspace_roots"), fields.get("loop_count")
    return HookInput(
        # Cursor sends `session_id` at the start only, and `conversation_id` always.
        session=_first_text(*map(fields.get, ("conversation_id", "session_id", "sessionId"))),
        cwd=_first_text(fields.get("cwd"), *(roots if isinstance(roots, list) else ())),
        model=_first_text(fields.get("model")),
        source=_first_text(fields.get("source")),
        continued=fields.get("stop_hook_active") in (True, "true") or (isinstance(loops, int) and loops > 0),
        interrupted=fields.get("status") in ("aborted", "error"),
        subagent=_first_text(fields.get("agent_id"), fields.get("agentId")),
        agent_type=_first_text(fields.get("agent_type")),
        transcript=_first_text(fields.get("transcript_path")),
        is_dated="timestamp" in fields,
    )


def _first_text(*values: object) -> str | None:
    return next((value for value in values if isinstance(value, str) and value), None)
