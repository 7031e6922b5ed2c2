"""Patterns in the guard, in CI and on the reviewer's page."""

import pytest

from tests.checks.conftest import REDIS, places

REASON = "Change\n\nLifeline: it is needed"


@pytest.fixture
def team(laptop):
    laptop.cli("init", "--workflow", "pull-requests")
    laptop.rule = laptop.decide("No Redis", "It lost jobs.", forbid=REDIS)
    laptop.commit(REASON)
    laptop.git("push", "-q")
    return laptop


def push(clone):
    done = clone.try_git("push", "-q", "origin", "HEAD")
    return done.returncode == 0, done.stderr


def test_each_branch_of_one_push_is_judged_by_its_own_tickets(team):
    team.git("switch", "-qc", "strict")
    team.decide("No Celery", "It hides failures.", forbid="import celery")
    team.commit("Rule")
    team.git("switch", "-qc", "other", "main")
    team.commit(REASON, {"a.py": "import celery\n", "b.py": "import redis\n"})
    for order in ("strict", "other"), ("other", "strict"):
        said = team.try_git("push", "origin", *order).stderr
        assert "b.py:1: forbidden" in said and "a.py" not in said and "no reason" not in said


@pytest.mark.parametrize("branch", ["main", "topic"])
def test_the_guard_blocks_as_it_is_set_to(team, branch):
    team.git("switch", "-qC", branch)
    team.commit(REASON, {"a.py": "import redis\n"})
    is_pushed, said = push(team)
    assert not is_pushed and "a.py:1: forbidden" in said and "It lost jobs." in said
    team.commit(REASON, {"a.py": f"# lifeline-allow {team.rule[:8]}: for sessions\nimport redis\n"})
    assert push(team) == (True, "")
    team.git("config", "lifeline.guard", "warn")
    team.commit(REASON, {"b.py": "import redis\n"})
    is_pushed, said = push(team)
    assert is_pushed and "warning" in said and "b.py:1" in said


def test_the_default_branchs_own_violations_do_not_block_a_branch(team):
    team.git("switch", "-qc", "topic")
    team.commit(REASON, {"mine.py": "1\n"})
    assert push(team)[0]
    team.git("switch", "-q", "main")
    team.commit(REASON, {"old.py": "import redis\n"})
    team.git("push", "-q", "--no-verify")
    team.git("switch", "-q", "topic")
    team.git("merge", "-q", "--no-edit", "main")
    assert push(team)[0]


def test_a_proposal_that_reverses_the_decision_can_be_pushed_for_review(team, desktop):
    team.git("switch", "-qc", "topic")
    agent = team.sdk.acting_as("codex")
    agent.log("decision", "Redis after all", "It is mended.", replaces=team.rule, forbid="psycopg")
    team.commit(REASON, {"a.py": "import redis\nimport psycopg\n"})
    assert places(team) == [("a.py", 1, "forbid"), ("a.py", 2, "remind")]
    assert push(team)[0]
    desktop.git("fetch", "-q")
    assert places(desktop, range="origin/main...origin/topic") == [("a.py", 2, "forbid")]
    page = desktop.cli("why", "--range", "origin/main...origin/topic", "--format", "markdown").stdout
    for part in "1 forbidden line", "a.py:2", "rules out: `psycopg`", "no longer", "fires on 0 of":
        assert part in page


def test_the_page_lists_waivers_and_reminders(team):
    team.decide("Jobs are idempotent", "They are retried.", remind="enqueue")
    team.commit(REASON)
    team.git("switch", "-qc", "topic")
    team.commit(REASON, {"a.py": f"import redis  # lifeline-allow {team.rule[:8]}: @all <b>\nenqueue()\n"})
    report = team.json("why", "--range", "main...topic")
    assert [(one["type"], one["waiver"]) for one in report["findings"]] == [
        ("forbid", "@all <b>"),
        ("remind", None),
    ]
    assert "1 waiver, 1 reminder" in team.cli("why", "--range", "main...topic").stdout
    assert team.cli("check", "--range", "main...topic", "--format", "github").stdout.count("::notice ") == 2
