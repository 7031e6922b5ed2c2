"""Decisions follow their branch: pending until the default branch holds it, however it gets there."""

import json
import time

import pytest

from git_lifeline import InvalidInput, files
from tests.world import Clone


@pytest.fixture(scope="module")
def team(template_world):
    with template_world() as world:
        remote, founder = world.bare("hub.git"), world.repo("founder")
        founder.git("remote", "add", "origin", remote.path)
        founder.sdk.init(workflow="pull-requests")
        founder.commit("Start", {"queue.py": "redis\n"})
        world.standing = founder.decide("Queue in Redis")
        founder.git("push", "-q", "origin", "main")
        for name in ("ana", "ben"):
            world.clone(remote, name)
    return world


@pytest.fixture
def hub(world, team):
    """A bare remote for a team that uses pull requests, with one standing decision."""
    remote = world.copy(team.path / "hub.git")
    remote.standing = team.standing
    return remote


@pytest.fixture
def ana(world, team, hub):
    return world.copy(team.path / "ana")


@pytest.fixture
def ben(world, team, hub):
    return world.copy(team.path / "ben")


@pytest.fixture
def merge(world, hub):
    """What a host's merge button does, in a clone that knows nothing of us."""
    host = world.clone(hub, "host", init=False)

    def button(branch, how="squash", *, into="main", source="origin"):
        host.git("fetch", "-q", source, branch)
        tip = host.git("rev-parse", "FETCH_HEAD")
        host.git("fetch", "-q")
        host.git("switch", "-qC", into, f"origin/{into}")
        if into == "main":
            host.commit(f"Meanwhile {tip}", {f"other-{tip}": "x\n"})
        if how == "rebase":
            host.git("cherry-pick", f"HEAD..{tip}")
        else:
            host.git("merge", "-q", "--squash" if how == "squash" else "--no-ff", "--no-commit", tip)
            host.commit(f"Merge {branch}")
        host.git("push", "-q", "origin", into, *([f":{branch}"] if source == "origin" else []))
        return host.git("rev-parse", into)

    return button


def work(clone, branch, summary, *, push=True, **options):
    """A new branch with a decision and two commits."""
    clone.git("switch", "-qc", branch)
    clone.commit(f"Begin {summary}", {f"{summary}.py": "one\n"})
    id_ = clone.decide(summary, **options)
    clone.commit(f"Finish {summary}", {f"{summary}.py": "one\ntwo\n"})
    if push:
        clone.git("push", "-q", "origin", branch)
    return id_


def pulled(clone):
    clone.git("switch", "-q", "main")
    clone.git("pull", "-q", "--prune")
    return clone.decisions()


@pytest.mark.parametrize("how", ["merge", "rebase", "squash"])
def test_a_plain_pull_lands_a_branch_that_this_clone_never_saw(hub, ana, ben, merge, how):
    new = work(ana, "postgres", "Postgres", replaces=hub.standing, paths=["queue.py"])
    assert ana.decisions() == ["Postgres"] and "pending on" not in ana.sdk.context().text
    assert pulled(ben) == pulled(ana) == ["Queue in Redis"]
    assert ben.json("show", new)["pending"] == "postgres" and not ben.json("show", new)["superseded"]
    for command in (["history"], ["recall", "Postgres"], ["context"], ["why", "queue.py"]):
        assert "pending on postgres" in ben.cli(*command).stdout

    commit = merge("postgres", how)
    assert pulled(ben) == pulled(ana) == ["Postgres"]
    assert ben.json("show", new)["pending"] is None
    [landing] = ben.sdk.history(kind="note")
    assert landing.entry.body == f"lands: {new}\nlanded-in: {commit}"
    assert ana.sdk.history() == ben.sdk.history() and ben.sdk.verify().ok
    assert ana.git("status", "--porcelain") == ben.git("status", "--porcelain") == ""


def test_part_of_a_branch_or_the_same_files_are_no_evidence(hub, ana, ben):
    work(ana, "topic", "Postgres")
    ana.git("switch", "-qc", "empty", "main")
    ana.decide("Nothing yet")
    ana.git("merge", "-q", "origin/main")
    ana.git("push", "-q", "origin", "empty")
    ben.git("fetch", "-q")
    ben.git("cherry-pick", "origin/topic~1")
    ben.commit("Another way", {"Postgres.py": "one\nthree\n"})
    ben.git("push", "-q", "--no-verify")
    assert pulled(ana) == pulled(ben) == ["Queue in Redis"]

    ana.git("switch", "-q", "empty")
    ana.git("merge", "-q", "main")
    ana.git("push", "-q", "origin", "empty")
    assert pulled(ana) == ["Queue in Redis"]


def test_a_change_that_was_undone_before_the_branch_began_is_no_evidence(ana):
    ana.git("switch", "-qc", "old")
    ana.commit("Old", {"old.py": "x\n"})
    ana.decide("Old")
    ana.git("switch", "-q", "main")
    ana.commit("Try", {"queue.py": "postgres\n"})
    ana.commit("Undo", {"queue.py": "redis\n"})
    ana.git("push", "-q", "--no-verify")
    ana.git("switch", "-qc", "again")
    ana.commit("Try again", {"queue.py": "postgres\n"})
    ana.decide("Postgres")
    assert pulled(ana) == ["Queue in Redis"]


def test_a_teammate_on_the_branch_has_its_decisions_and_their_follow_up_lands_them(hub, ana, ben, merge):
    work(ana, "topic", "Postgres", replaces=hub.standing)
    ben.git("fetch", "-q")
    ben.git("switch", "-q", "--detach", "origin/topic")
    assert ben.decisions() == ["Postgres"]
    ben.git("switch", "-q", "topic")
    ben.commit("After review", {"Postgres.py": "one\n2\n"})
    ben.git("push", "-q")
    merge("topic")
    assert pulled(ana) == ["Postgres"]


def test_stacked_branches(ana, ben, merge):
    work(ana, "lower", "Lower")
    ana.git("switch", "-qc", "upper")
    ana.decide("Upper")
    assert ana.decisions() == ["Queue in Redis", "Lower", "Upper"]
    ana.git("switch", "-q", "lower")
    assert ana.decisions() == ["Queue in Redis", "Lower"]
    ana.git("switch", "-q", "upper")
    ana.commit("Upper", {"upper.py": "x\n"})
    ana.git("push", "-q", "origin", "upper")
    merge("lower")
    assert pulled(ben) == ["Queue in Redis", "Lower"]
    merge("upper")
    assert pulled(ben) == ["Queue in Redis", "Lower", "Upper"]


@pytest.mark.parametrize("route", ["the top alone", "the top into the bottom"])
def test_a_stack_that_is_squashed_as_one(ana, ben, merge, route):
    work(ana, "lower", "Lower")
    work(ana, "upper", "Upper")
    if route == "the top alone":
        merge("upper")
    else:
        merge("upper", into="lower")
        assert pulled(ben) == ["Queue in Redis"]
        merge("lower")
    assert pulled(ben) == ["Queue in Redis", "Lower", "Upper"]


def test_commits_that_were_made_before_their_branch_are_its_own(ana, ben, merge):
    ana.commit("On main by mistake", {"a.py": "x\n"})
    ana.git("switch", "-qc", "topic")
    ana.git("branch", "-f", "main", "origin/main")
    ana.decide("Late branch")
    ana.git("push", "-q", "origin", "topic")
    merge("topic")
    assert "Late branch" in pulled(ben)


def test_a_renamed_branch_keeps_its_decisions_and_its_thread(ana, ben, merge):
    work(ana, "wip", "Postgres", push=False)
    ana.sdk.checkpoint(goal=["Move the queue"], next=["Tests"])
    ana.git("branch", "-m", "queue/postgres")
    ana.sdk.checkpoint(next=["Docs"])
    [point] = ana.sdk.resume()
    assert "Postgres" in ana.decisions() and (point.label, *point.progress.goal) == ("wip", "Move the queue")
    ana.git("push", "-q", "origin", "HEAD")
    merge("queue/postgres")
    assert "Postgres" in pulled(ben) and ben.sdk.resume() == []


@pytest.mark.parametrize("again", [["branch", "-qD", "fix"], ["switch", "-qC", "fix"]])
def test_a_reused_name_is_another_branch(ana, ben, merge, again):
    work(ana, "fix", "Abandoned")
    ana.sdk.checkpoint(goal=["Old goal"], next=["Give up"])
    ana.git("switch", "-q", "main")
    ana.git(*again)
    ana.git("push", "-q", "origin", ":fix")
    ana.git("switch", "-qC", "fix")
    ana.commit("Other work", {"b.py": "x\n"})
    ana.decide("Merged")
    ana.sdk.checkpoint(next=["Merge"])
    assert ana.decisions() == ["Queue in Redis", "Merged"] and not ana.sdk.resume()[0].progress.goal
    with pytest.raises(InvalidInput, match="more than one branch"):
        ana.sdk.land(branch="fix")
    ana.git("push", "-q", "origin", "fix")
    merge("fix")
    assert pulled(ben) == ["Queue in Redis", "Merged"]


def test_a_branch_that_goes_on_after_it_is_merged(ana, ben, merge):
    work(ana, "long", "First")
    merge("long")
    ana.git("fetch", "-q")
    ana.decide("Second")
    ana.sdk.push()
    assert "is merged already" in ana.notices and pulled(ben) == ["Queue in Redis", "First"]
    ana.commit("More", {"more.py": "x\n"})
    ana.git("push", "-q", "origin", "long")
    merge("long")
    assert pulled(ben) == ["Queue in Redis", "First", "Second"]


def test_a_push_that_comes_after_the_merge_does_not_undo_it(ana, ben, merge, monkeypatch):
    work(ana, "topic", "Postgres")
    monkeypatch.setenv("GIT_COMMITTER_DATE", f"@{int(time.time()) - 60} +0000")
    merge("topic")
    ana.commit("Too late", {"late.py": "x\n"})
    ana.git("push", "-q", "origin", "topic")
    assert "Postgres" in pulled(ben)


def test_a_local_merge_lands_only_when_it_is_pushed(hub, ana, ben):
    work(ana, "topic", "Postgres", replaces=hub.standing, push=False)
    ana.git("switch", "-q", "main")
    ana.git("merge", "-q", "topic")
    assert ana.decisions() == ["Postgres"]
    ana.git("reset", "-q", "--hard", "origin/main")
    ana.sdk.push()
    assert ana.decisions() == pulled(ben) == ["Queue in Redis"]

    ana.git("merge", "-q", "--squash", "topic")
    ana.commit("Postgres, because a job must commit with its invoice")
    ana.git("branch", "-qD", "topic")
    ana.git("push", "-q", "--no-verify")
    assert pulled(ben) == ["Postgres"]


@pytest.mark.parametrize("how", ["--ff", "--no-ff", "--squash"])
@pytest.mark.parametrize("start", [["-c", "topic"], ["--detach"]])
@pytest.mark.parametrize("first", [True, False])
def test_direct_with_no_remote_and_no_command_before_the_branch_is_deleted(solo, how, start, first):
    solo.sdk.init(workflow="direct")
    solo.commit("Set up")
    solo.git("switch", "-q", *start)
    if not first:
        solo.commit("Begin", {"a.py": "0\n"})
    solo.decide("Decided first")
    solo.commit("One", {"a.py": "1\n"})
    tip = solo.commit("Two", {"a.py": "2\n"})
    solo.git("switch", "-q", "main")
    solo.git("merge", "-q", how, tip)
    solo.commit("Merge")
    solo.try_git("branch", "-D", "topic")
    assert solo.decisions() == ["Decided first"] and solo.sdk.history(kind="decision")[0].pending is None


def test_direct_pushes_a_branch_straight_to_main(world, hub, ana, ben):
    ana.sdk.init(workflow="direct")
    ana.commit("Work directly")
    ana.decide("On main")
    ana.commit("The view")
    ana.git("push", "-q")
    work(ana, "topic", "On a branch", push=False)
    ana.sdk.log("feature", "Finished")
    assert ana.git("status", "--porcelain") == ""
    ana.git("push", "-q", "origin", "HEAD:main")
    assert pulled(ben) == pulled(ana) == ["Queue in Redis", "On main", "On a branch"]
    assert ana.git("status", "--porcelain") == ""


def test_a_cloud_agents_outbox_lands_its_decisions_and_its_proposals(world, hub, ben, merge):
    cloud = world.clone(hub, "cloud", init=False)
    cloud.git("switch", "-qc", "abandoned")
    cloud.decide("Abandoned")
    cloud.commit("Abandoned")
    cloud.git("switch", "-q", "main")
    work(cloud, "task", "Recorded", push=False)
    proposal = cloud.sdk.acting_as("codex").log("decision", "Proposed", "Why.").id
    cloud.commit("Propose")
    cloud.git("push", "-q", "origin", "task")
    merge("task")
    assert pulled(ben) == ["Queue in Redis", "Recorded"]
    ben.sdk.push()
    ben.sdk.rebuild()
    ben.commit("Prune the outbox")
    ben.git("push", "-q")
    ben.sdk.approve(proposal)
    assert (
        ben.decisions() == ["Queue in Redis", "Recorded", "Proposed"]
        and len(ben.sdk.history(kind="note")) == 2
    )


def test_a_cloud_agents_thread_closes_with_its_branch(world, hub, ben, merge):
    cloud = world.clone(hub, "cloud", init=False)
    cloud.git("switch", "-qc", "task")
    cloud.sdk.checkpoint(goal=["Port the mailer"])
    cloud.commit("Port it", {"mailer.py": "x\n"})
    cloud.git("push", "-q", "origin", "task")
    merge("task")
    pulled(ben)
    assert ben.sdk.history(kind="checkpoint") and not ben.sdk.resume()


def test_a_decision_made_while_a_rebase_is_stopped_is_the_branchs(ana, ben, merge):
    work(ana, "topic", "Before", push=False)
    ana.commit("Ours", {"queue.py": "ours\n"})
    ben.commit("Theirs", {"queue.py": "theirs\n"})
    ben.git("push", "-q", "--no-verify")
    assert ana.try_git("pull", "-q", "--rebase", "origin", "main").returncode
    ana.decide("During")
    assert ana.decisions() == ["Queue in Redis", "Before", "During"]
    ana.write("queue.py", "both\n")
    ana.git("add", "queue.py")
    ana.git("rebase", "--continue")
    ana.git("push", "-q", "origin", "topic")
    merge("topic")
    assert pulled(ben) == ["Queue in Redis", "Before", "During"]


@pytest.mark.parametrize("reason", ["retraction", "detached"])
def test_other_ways_to_give_a_branch_its_reason_first(hub, ana, ben, merge, reason):
    if reason == "retraction":
        ana.git("switch", "-qc", "topic")
        ana.sdk.retract(hub.standing, "We have no queue any more.")
    else:
        ana.git("switch", "-q", "--detach")
        ana.decide("No queue", replaces=hub.standing)
        ana.git("switch", "-qc", "topic")
    ana.commit("Change", {"queue.py": "none\n"})
    ana.git("push", "-q", "origin", "topic")
    merge("topic")
    assert "Queue in Redis" not in pulled(ben)


def test_the_guard_passes_a_local_squash_of_a_branch_that_decided_first(ana):
    ana.git("switch", "-qc", "topic")
    ana.decide("First")
    ana.commit("One", {"a.py": "1\n"})
    ana.commit("Two", {"a.py": "2\n"})
    ana.git("switch", "-q", "main")
    ana.git("merge", "-q", "--squash", "topic")
    ana.commit("Add a")
    ana.git("push", "-q")
    ana.commit("Unexplained", {"b.py": "1\n"})
    assert ana.try_git("push", "-q").returncode


@pytest.mark.parametrize("how", ["merge", "squash", "rebase"])
def test_why_finds_a_decision_that_came_before_its_code_and_shows_its_revert(ana, ben, merge, how):
    ana.git("switch", "-qc", "topic")
    first = ana.decide("First")
    ana.commit("One", {"a.py": "1\n"})
    ana.git("push", "-q", "origin", "topic")
    merged = merge("topic", how)
    pulled(ben)
    assert [one.state.entry.id for one in ben.sdk.why("a.py").decisions] == [first]
    ben.git("switch", "-qc", "undo")
    ben.git("revert", "--no-edit", *(["-m1"] if how == "merge" else []), merged)
    assert [state.entry.id for state in ben.sdk.why_range("main...HEAD").reverted] == [first]
    assert "with their code reverted" in ben.cli("why", "--range", "main...HEAD").stdout


def test_init_on_a_feature_branch_asks_the_remote_for_its_default(world):
    remote, clone = world.bare("trunk.git", "-b", "trunk"), world.repo("first", "-b", "trunk")
    clone.commit("Start")
    clone.git("remote", "add", "origin", remote.path)
    clone.git("push", "-q", "origin", "trunk", "trunk:other")
    clone.git("switch", "-qc", "setup")
    clone.sdk.init(workflow="pull-requests", ci="github")
    assert clone.git("config", "-f", ".lifeline/config", "lifeline.defaultBranch") == "trunk"
    assert '["trunk"]' in (clone.path / ".github/workflows/lifeline.yml").read_text()
    assert "set LIFELINE_SOURCE" in clone.cli("doctor", status=None).stdout


def test_a_fork_reads_upstreams_view_and_is_told_to_commit_its_outbox(world, hub, ben):
    fork = world.bare("fork.git")
    ben.git("push", "-q", "--no-verify", fork.path, "main")
    ben.sdk.rebuild()
    ben.commit("Refresh the view")
    ben.git("push", "-q")
    guest = world.clone(fork, "guest")
    guest.git("remote", "add", "-f", "upstream", hub.path)
    guest.git("switch", "-qc", "topic")
    guest.commit("Change", {"a.py": "1\n"})
    guest.decide("Postgres", replaces=hub.standing)
    assert "only in the branch's commits" in guest.notices
    assert "will not reach upstream" in guest.try_git("push", "-q", "origin", "topic").stderr
    guest.commit("The outbox")
    assert guest.try_git("push", "-q", "origin", "topic", status=0).stderr == ""


def test_a_fork_sends_its_decisions_in_the_outbox(world, hub, ben, merge):
    fork = world.bare("fork.git")
    ben.git("push", "-q", "--no-verify", fork.path, "main")
    guest = world.clone(fork, "guest")
    guest.git("remote", "add", "upstream", hub.path)
    work(guest, "jitter", "Jitter")
    guest.git("switch", "-qc", "other", "main")
    guest.sdk.log("note", "Elsewhere")
    assert len(list(guest.path.glob(".lifeline/outbox/*/*"))) == 1
    merge("jitter", source=fork.path)
    assert pulled(ben) == ["Queue in Redis", "Jitter"]
    guest.git("fetch", "-q", "upstream")
    assert "Jitter" in guest.decisions()


def test_two_branches_that_replace_one_decision_are_contested_once_both_land(hub, ana, ben, merge):
    first = work(ana, "a", "Postgres", replaces=hub.standing)
    second = work(ben, "b", "Kafka", replaces=hub.standing)
    merge("a")
    assert pulled(ana) == ["Postgres"] and not ana.sdk.show(first).contested_by
    merge("b")
    assert pulled(ana) == ["Postgres", "Kafka"] and ana.sdk.show(first).contested_by == [second]


def test_landing_dropping_and_retracting_by_hand(hub, ana, ben, merge):
    new = work(ana, "topic", "Postgres", replaces=hub.standing)
    pulled(ben)
    assert ben.json("land", new, "--agent", "codex", "--body", "It is merged.")[0]["status"] == "proposed"
    [drop] = ben.json("land", "--drop", "--branch", "topic")
    ben.sdk.push()
    ana.git("fetch", "-q")
    assert ana.decisions() == ["Queue in Redis"] and "pending on" not in ben.sdk.context().text
    assert "to restore it, retract" in ben.cli("land", new, status=1).stderr

    ben.sdk.retract(drop["id"], "It is back.")
    merge("topic")
    assert pulled(ben) == ["Postgres"]
    ben.sdk.retract(ben.sdk.history(kind="note")[0].entry.id, "Not yet.")
    assert ben.decisions() == ["Queue in Redis"]
    ben.cli("land", new)
    assert ben.decisions() == ["Postgres"] and "is not pending" in ben.cli("land", new, status=1).stderr


def test_only_decisions_and_their_corrections_wait(hub, ana):
    ana.git("switch", "-qc", "topic")
    ana.cli("log", "--kind", "decision", "--summary", "For all", "--body", "Why.", "--everywhere")
    labelled = ana.decide("Labelled", "labels:\n  priority: high\n\nWhy.", thread="queue")
    ana.sdk.retract(ana.sdk.log("note", "Seen").id, "Wrong.")
    ana.sdk.pin(hub.standing)
    retraction = ana.sdk.retract(hub.standing, "Gone.").id
    assert {state.entry.id for state in ana.sdk.history() if state.pending} == {labelled, retraction}
    state = ana.sdk.show(labelled)
    assert (state.entry.thread, state.pinned, state.gist) == ("queue", True, "Why.")
    assert ana.decisions() == ["For all", "Labelled"] and pulled(ana) == ["Queue in Redis", "For all"]


def test_the_tool_hook_gives_each_work_tree_its_own_decisions(world, hub, ana):
    ana.sdk.link(hub.standing, ["queue.py"])
    ana.git("worktree", "add", "-q", "-b", "topic", world.path / "tree")
    tree = Clone(world.path / "tree")
    tree.decide("Postgres", replaces=hub.standing)

    def read(clone):
        file = {"file_path": str(clone.path / "queue.py")}
        call = {"session_id": clone.path.name, "hook_event_name": "PreToolUse", "cwd": str(clone.path)}
        stdin = json.dumps(call | {"tool_name": "Read", "tool_input": file})
        return clone.cli("hook", "tool", "--agent", "claude-code", stdin=stdin).stdout

    assert "Postgres" in read(tree) and "Redis" in (given := read(ana)) and "Postgres" not in given
    assert read(ana) == read(tree) == ""
    ana.git("switch", "-q", "--ignore-other-worktrees", "topic")
    assert "Postgres" in read(ana)


def test_a_read_lands_in_memory_while_a_writer_holds_the_lock(ana, ben, merge):
    work(ana, "topic", "Postgres")
    merge("topic")
    ben.git("pull", "-q")
    with files.locked(ben.cache / "lines" / "ledger" / "lock"):
        assert "Postgres" in ben.cli("context").stdout and ben.json("history", "--kind", "note")
    assert "Landed" not in ben.git("log", "--format=%s", "refs/lifeline/ledger/threads/main")


def test_a_teammate_on_release_1_loses_nothing(hub, ana, ben, merge, released):
    old = released(hub, "old")
    assert "land " not in old.cli("-h").stdout
    new = work(ana, "topic", "Postgres", replaces=hub.standing, thread="queue")
    old.git("switch", "-qc", "theirs")
    old.commit("Theirs", {"theirs.py": "x\n"})
    theirs = old.json("log", "--kind", "decision", "--summary", "Theirs", "--body", "Why.")["id"]
    old.git("push", "-q", "origin", "theirs")
    merge("topic")
    assert pulled(ben) == ["Postgres", "Theirs"]
    ben.sdk.sync()

    old.cli("sync")
    old.cli("verify")
    assert [state["id"] for state in old.json("history")] == ben.ids()[::-1] and theirs in ben.ids()
    assert old.json("show", new)["thread"] == "queue" and old.json("show", hub.standing)["replaced_by"] == [
        new
    ]
    assert old.git("status", "--porcelain") == "" and old.json("review") == []
    review = "refs/lifeline/ledger/review^{tree}"
    assert old.git("rev-parse", review) == ben.git("rev-parse", review)
