"""The part of the tool hook that runs every time: is there anything to say?"""

import os
import sqlite3
import sys

from git_lifeline import caches, switch
from git_lifeline.agents.tool.call import read_call
from git_lifeline.agents.tool.checkout import Checkout, locate
from git_lifeline.agents.tool.memory import Memory
from git_lifeline.code.links.lookup import Moves, decisions_on


def run(agent: str, line: str | None = None) -> None:
    """Answer the payload on standard input. Whatever goes wrong, the tool call goes ahead."""
    try:
        stdin = b"" if sys.stdin.isatty() else sys.stdin.buffer.read()
        if reply := not switch.is_off() and _reply(stdin, agent, line or os.environ.get("LIFELINE_LINE")):
            print(reply, flush=True)
    except Exception:
        if os.environ.get("LIFELINE_DEBUG"):
            raise


def _reply(stdin: bytes, agent: str, line: str | None) -> str | None:
    call = read_call(stdin)
    # With no session, nothing could be remembered, and an edit would be held for ever.
    if not (call.session and call.files):
        return None
    checkout, paths = locate(call.files, call.cwd)
    if checkout is None:
        return None
    memory = Memory(checkout.cache, call.session, call.sub_agent)
    if _is_all_said(checkout, line, list(paths.values()), memory):
        return None
    from git_lifeline.agents.tool.answer import answer

    return answer(call, checkout, paths, memory, agent, line)


def _is_all_said(checkout: Checkout, line: str | None, paths: list[str], memory: Memory) -> bool:
    """False too where only git could tell."""
    name = "ledger"
    if line:
        from git_lifeline.store.names import escape

        name = escape(line)
    folder = os.path.join(checkout.cache, "lines", name)
    catalog = os.path.join(folder, caches.CATALOG)
    if not caches.is_sealed(catalog):
        return False
    moves = Moves(sqlite3.connect(catalog, timeout=1), checkout.root, checkout.git_dir, folder)
    try:
        links = decisions_on(moves, paths, any_branch=True)
        said = (
            memory.has(link.decision, link.asked) or memory.has(link.decision, moves.stamp) for link in links
        )
        return all(said) and moves.seem_current()
    finally:
        moves.sql.close()
