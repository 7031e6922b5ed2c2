"""How decisions and checkpoints of other branches are shown."""

from datetime import timedelta

import pytest

from git_lifeline.code.why.result import why_lines
from git_lifeline.model import when


@pytest.fixture
def team(solo):
    solo.sdk.init(workflow="pull-requests")
    solo.commit("Add the queue", {"queue.py": "redis\n"})
    return solo


def test_a_decision_that_is_pending_elsewhere_is_marked_and_not_in_force(team, monkeypatch):
    old = team.decide("Queue in Redis", paths=["queue.py"])
    stable = team.sdk.context().stable
    team.git("switch", "-qc", "postgres")
    team.commit("Try something", {"other.py": "postgres\n"})
    for number in range(3):
        team.decide(f"Detail {number}")
    new = team.decide("Queue in Postgres", replaces=old)
    assert "pending" not in team.sdk.context().text.lower()
    team.git("switch", "-q", "main")

    brief = team.sdk.context()
    assert brief.stable == stable
    assert f"[{new[:8]}] (pending on postgres) Queue in Postgres\n" in brief.volatile
    assert brief.volatile.count("pending on") == 3 and "(1 more: " in brief.volatile

    why = team.sdk.why("queue.py")
    assert [reason.state.entry.id for reason in why.decisions] == [old]
    assert f"branches:\n[{new[:8]}] (decision, pending on postgres) " in "\n".join(why_lines(why))

    def gaps():
        found = (gap for one in team.sdk.exam().dimensions for gap in one.gaps)
        return [gap for gap in found if "land --drop" in gap.message]

    assert not gaps()
    later = when.now() + timedelta(days=31)
    monkeypatch.setattr(when, "now", lambda: later)
    assert len(gaps()) == 4 and gaps()[-1].command == f"git lifeline land {new[:8]}"


def test_a_branch_resumes_its_own_work_first(team):
    for branch in ("fix+one", "two"):
        team.git("switch", "-qc", branch, "main")
        team.sdk.checkpoint(next=[f"Finish {branch}"])
    team.git("switch", "-q", "fix+one")
    assert [list(state.progress.next) for state in team.sdk.resume()] == [["Finish fix+one"], ["Finish two"]]
    brief = team.sdk.context().text
    assert brief.index("Finish fix+one") < brief.index("Finish two")
