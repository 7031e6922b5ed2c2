"""What release 2 left on branches. branches.bundle and branches.json are never edited.

`cache` has landed, `postgres` and `floats` are pending, and one decision is redacted.
"""

import json
from pathlib import Path

import pytest

from tests.format1.test_frozen import within

HERE = Path(__file__).parent
FROZEN = json.loads((HERE / "branches.json").read_text("utf-8"))
BEFORE = ["Queue in Redis", "Cache in memcached"]


@pytest.fixture
def remote(world):
    remote = world.bare("origin.git")
    remote.git("fetch", "-q", HERE / "branches.bundle", "refs/*:refs/*")
    return remote


@pytest.fixture
def writer(world, remote):
    """The clone in which `postgres` was written."""
    clone = world.clone(remote, "writer")
    clone.git("branch", "postgres", "origin/postgres")
    clone.git("config", "branch.postgres.lifeline", FROZEN["key"])
    return clone


def test_it_opens_whole_with_the_same_answers(remote, writer):
    assert within(FROZEN["history"], writer.json("history")) == FROZEN["history"]
    assert writer.decisions() == BEFORE and writer.sdk.verify().ok and writer.notices.messages == []
    assert [one.entry.summary for one in writer.sdk.review()] == ["Retry three times"]
    tips = "rev-parse", "--glob=refs/lifeline/*"
    assert writer.git(*tips) == remote.git(*tips)


@pytest.mark.parametrize("first", ["a read", "a push"])
def test_a_pending_decision_gets_a_ticket_and_lands_with_its_branch(world, remote, writer, first):
    writer.git("switch", "-q", "postgres")
    if first == "a read":
        assert writer.decisions() == ["Cache in memcached", "Queue in Postgres"]
        assert "now land through tickets" in writer.notices
    assert "must be committed first" in writer.try_git("push", status=1).stderr
    writer.commit("Add the tickets")
    writer.git("push", "-q")
    other = world.clone(remote, "other")
    assert other.decisions() == BEFORE
    other.git("merge", "-q", "--squash", "origin/postgres")
    other.commit("Move the queue")
    other.git("push", "-q", "--no-verify")
    writer.git("switch", "-q", "main")
    writer.git("pull", "-q")
    for clone in (other, writer):
        assert clone.decisions() == ["Cache in memcached", "Queue in Postgres"] and clone.sdk.verify().ok
    writer.sdk.approve(writer.sdk.review()[0].entry.id)
    assert "Retry three times" in writer.decisions()


def test_doctor_asks_for_no_ticket_of_what_was_dropped(writer):
    writer.sdk.land(branch="floats", drop=True)
    assert "floats" not in writer.cli("doctor", status=None).stderr


def test_land_settles_one_whose_branch_no_clone_has(writer):
    assert "is pending on floats, and may have no ticket" in writer.cli("doctor", status=None).stderr
    writer.sdk.land(branch="floats")
    assert writer.decisions() == [*BEFORE, "Keep money in floats"]
