"""One agent stops, a person reviews elsewhere, and another agent carries on there."""

import json

from tests.world import run


def fire(clone, settings, event, **fields):
    """Run the hook that `init` installed, as its client would."""
    (group,) = json.loads((clone.path / settings).read_text())["hooks"][event]
    stdin = json.dumps({"session_id": clone.path.name, "cwd": str(clone.path), **fields})
    reply = run(["sh", "-c", group["hooks"][0]["command"]], clone.path, stdin=stdin).stdout
    return json.loads(reply) if reply else None


def test_the_second_agent_knows_the_decision_and_the_next_step(laptop, desktop):
    laptop.cli("init", "--agent", "claude-code")
    desktop.cli("init", "--agent", "codex")
    claude = (laptop, ".claude/settings.json")

    fire(*claude, "SessionStart", source="startup")
    laptop.write("queue.py")
    assert fire(*claude, "Stop")["decision"] == "block"
    laptop.cli(
        "checkpoint", "--agent", "claude-code", "--done", "The queue", "--next", "Add backoff to retries"
    )
    words = ("--kind", "decision", "--summary", "Queue in Postgres", "--body", "One system to operate.")
    proposal = laptop.json("log", "--agent", "claude-code", *words)
    assert proposal["status"] == "proposed"
    assert fire(*claude, "Stop", stop_hook_active=True) is None
    laptop.git("switch", "-qc", "queue")
    laptop.commit("Add the queue")
    laptop.git("push", "-q", "origin", "queue")

    desktop.git("fetch", "-q")
    assert [pending["id"] for pending in desktop.json("review")] == [proposal["id"]]
    desktop.cli("approve", proposal["id"][:8])

    reply = fire(desktop, ".codex/hooks.json", "SessionStart", source="startup")
    decisions, _, rest = reply["hookSpecificOutput"]["additionalContext"].partition("## Resume")
    assert f"[{proposal['id'][:8]}] Queue in Postgres\n  > One system to operate." in decisions
    assert "next: Add backoff to retries" in rest and "pending" not in rest
    assert fire(desktop, ".codex/hooks.json", "Stop") is None
