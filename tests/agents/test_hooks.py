import json
import os
import shutil
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from git_lifeline import Entry, estimate_tokens
from git_lifeline.ledger.refresh import current_ledger
from git_lifeline.store.item import Item
from tests.world import Clone, run


class Session:
    """One agent's session, through the SDK calls that the hooks make."""

    def __init__(self, clone, id_="one", agent="claude-code"):
        self.sdk, self.id = clone.sdk.acting_as(agent), id_
        self.start()

    def start(self, source="startup"):
        self.sdk.mark_session(json.dumps({"session_id": self.id, "source": source}))

    def stop(self, require="any", **fields):
        return self.sdk.guard_session(json.dumps({"session_id": self.id, **fields}), require=require)


def hook(clone, event, agent="claude-code", **fields):
    stdout = clone.cli(
        "hook", event, "--agent", agent, stdin=json.dumps({"session_id": "one", **fields})
    ).stdout
    return json.loads(stdout) if stdout else None


def context_in(reply):
    return reply.get("additional_context") or reply["hookSpecificOutput"]["additionalContext"]


@pytest.mark.parametrize(
    ("agent", "decision", "key"),
    [
        ("claude-code", "block", "reason"),
        ("codex", "block", "reason"),
        ("gemini", "deny", "reason"),
        ("cursor", None, "followup_message"),
        ("copilot", "block", "reason"),
        ("opencode", "block", "reason"),
    ],
)
def test_each_client_is_answered_in_its_dialect(solo, agent, decision, key):
    assert "The ledger has no decision yet" in context_in(hook(solo, "start", agent))
    solo.write("app.py")
    reply = hook(solo, "stop", agent)
    assert reply.get("decision") == decision
    assert "app.py" in reply[key] and f"checkpoint --agent {agent}" in reply[key]


@pytest.mark.parametrize("words", ["plain words ", "数据库迁移", "🚀🚀🚀 "])
def test_the_brief_fits_each_clients_cap(solo, words):
    with current_ledger(solo.sdk._repo(), "ledger", solo.notices, write=True) as ledger:
        entries = (Entry(kind="decision", author="a", summary=f"{n} {words * 20}") for n in range(300))
        ledger.add(map(Item.of, entries), "a test")
    text = solo.sdk.acting_as("claude-code").start_session().text
    assert 4000 < len(text.encode("utf-16-le")) // 2 <= 10_000
    text = solo.sdk.acting_as("codex").start_session().text
    assert 1000 < max(estimate_tokens(text), len(text.encode()) / 4) <= 2500


def test_the_start_hook_fetches_first_even_where_init_never_ran(world, origin, laptop):
    plain = world.clone(origin, "plain", init=False)
    laptop.decide("Queue in Postgres")
    laptop.sdk.push()
    assert "Queue in Postgres" in context_in(hook(plain, "start"))
    assert plain.git("status", "--porcelain") == ""


def test_a_remote_that_hangs_does_not_hold_up_the_brief(laptop, monkeypatch):
    laptop.decide("Queue in Postgres")
    laptop.git("config", "remote.origin.uploadpack", "sleep 600 #")
    monkeypatch.setattr("git_lifeline.agents.session._FETCH_SECONDS", 0.3)
    assert "Queue in Postgres" in laptop.sdk.start_session().text


def test_the_hooks_work_with_a_read_only_git_folder(laptop, tmp_path):
    # Permissions bind root only once it has given up the right to ignore them.
    bound = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    if bound and (not shutil.which("setpriv") or subprocess.run([*bound, "true"]).returncode):
        pytest.skip("root cannot be kept from writing here")
    laptop.git("config", "lifeline.stream", tmp_path / ".throughline")
    laptop.sdk.sync_folder(tmp_path)
    laptop.decide("Queue in Postgres")
    laptop.cli("stream", "emit", "handoff", "Backoff is next")
    run(["chmod", "-R", "a-w", ".git"], laptop.path)
    try:
        started = run([*bound, "git", "lifeline", "hook", "start"], laptop.path)
        laptop.write("app.py")
        stopped = run([*bound, "git", "lifeline", "hook", "stop"], laptop.path)
        refused = run([*bound, "git", "lifeline", "checkpoint", "--next", "Test"], laptop.path, status=1)
    finally:
        run(["chmod", "-R", "u+w", ".git"], laptop.path)
    text = context_in(json.loads(started.stdout))
    assert "Queue in Postgres" in text and "Backoff is next" in text
    assert "stop hook is off" in started.stderr and stopped.stdout == ""
    assert "lifeline_checkpoint" in refused.stderr


def test_the_hook_follows_the_clients_folder_and_is_silent_outside_a_repository(solo, tmp_path):
    solo.decide("Queue in Postgres")
    outside = Clone(tmp_path)
    assert hook(outside, "start") is None
    assert "Postgres" in context_in(hook(outside, "start", "cursor", workspace_roots=[str(solo.path)]))


def test_the_hooks_stay_light(solo):
    solo.decide("Queue in Postgres")
    solo.sdk.context()
    for event in ("start", "stop"):
        imported = solo.packages_imported_by("hook", event)
        assert imported.isdisjoint({"pydantic", "whoosh", "pygit2", "mcp", "locket"})
        solo.write("app.py")


def test_a_stop_hook_fired_twice_at_once_blocks_once(solo):
    hook(solo, "start")
    solo.write("app.py")
    with ThreadPoolExecutor() as pool:
        replies = list(pool.map(lambda agent: hook(solo, "stop", agent), ["claude-code", "cursor"]))
    assert sum(map(bool, replies)) == 1
    solo.write("more.py")
    assert hook(solo, "stop") is None


@pytest.mark.parametrize("stdin", ["", "not json", b"\xff\xfe", "[]"])
def test_a_stop_with_no_usable_input_means_the_agents_latest_session(solo, stdin):
    Session(solo)
    solo.write("app.py")
    assert "app.py" in solo.cli("hook", "stop", stdin=stdin).stdout
    assert solo.sdk.guard_session("") is None


@pytest.mark.parametrize("args", [["stop", "--nope"], ["stop", "--agent", "nobody"], ["finish"], []])
def test_a_mistyped_hook_never_exits_2(solo, args):
    assert solo.cli("hook", *args, status=1).stdout == ""


def test_a_damaged_store_is_an_error_and_no_block(solo):
    solo.decide("Queue in Postgres")
    Session(solo)
    solo.write("app.py")
    (solo.path / ".git/refs/lifeline/ledger/threads/main").write_bytes(b"")
    done = solo.cli("hook", "stop", status=1)
    assert done.stdout == "" and "rebuild" in done.stderr


def test_lost_or_damaged_state_blocks_nothing_until_the_next_change(solo):
    session = Session(solo)
    solo.write("app.py")
    for path in solo.cache.glob("sessions/*/*"):
        path.write_text("{")
    assert session.stop() is None
    shutil.rmtree(solo.cache)
    assert session.stop() is None
    solo.write("app.py", "more\n")
    assert session.stop()


@pytest.mark.parametrize("fields", [{"stop_hook_active": True}, {"loop_count": 1}, {"status": "aborted"}])
def test_a_continued_or_interrupted_turn_is_let_go(solo, fields):
    session = Session(solo)
    solo.write("app.py")
    assert session.stop(**fields) is None
    assert session.stop()


def test_a_tree_that_was_dirty_at_the_start_counts_only_when_changed_again(solo):
    solo.write("README.md", "Edited.\n")
    solo.write("new.py")
    session = Session(solo)
    solo.write("README.md", "Edited.\n")
    solo.git("add", "-A")
    assert session.stop() is None
    solo.write("README.md", "edited.\n")
    assert "(README.md)" in session.stop()


def test_a_sandboxs_placeholder_files_do_not_count(solo):
    session = Session(solo)
    solo.write(".bashrc", "").chmod(0o444)
    assert session.stop() is None
    solo.write("__init__.py", "")
    assert "(__init__.py)" in session.stop()


def test_deleting_a_file_and_undoing_an_edit_count(solo):
    solo.write("README.md", "Edited.\n")
    scratch = solo.write("new\nfile.py")
    session = Session(solo)
    scratch.unlink()
    solo.git("restore", "README.md")
    assert "(README.md, new file.py)" in session.stop()


def test_a_commit_counts_even_when_pushed_and_left_behind(laptop):
    session = Session(laptop)
    laptop.git("switch", "-qc", "topic")
    laptop.commit("Add it", {"app.py": "x\n"})
    laptop.git("push", "-q", "--no-verify", "origin", "topic")
    laptop.git("switch", "-q", "main")
    assert "(app.py)" in session.stop()


@pytest.mark.parametrize("reflog", ["true", "false"])
def test_the_first_commits_count_with_or_without_a_reflog(world, reflog):
    clone = world.repo("new")
    clone.git("config", "core.logAllRefUpdates", reflog)
    for name in ("first.py", "second.py"):
        session = Session(clone, name)
        clone.commit("Add it", {name: "x\n"})
        assert f"({name})" in session.stop()


def test_a_pull_a_switch_and_our_own_files_do_not_count(laptop, desktop):
    lines = "".join(f"{n}\n" for n in range(20))
    desktop.commit("Add it", {"app.py": lines})
    desktop.git("push", "-q", "--no-verify")
    laptop.git("pull", "-q")
    laptop.git("switch", "-qc", "old")
    laptop.commit("Earlier", {"old.py": "x\n"})
    laptop.git("switch", "-q", "main")
    laptop.write("app.py", lines + "mine\n")
    session = Session(laptop)

    desktop.commit("Theirs", {"app.py": "theirs\n" + lines, "other.py": "x\n"})
    desktop.git("push", "-q", "--no-verify")
    laptop.git("pull", "-q", "--autostash")
    assert session.stop() is None
    laptop.git("stash", "-q")
    laptop.git("switch", "-q", "old")
    laptop.decide("A person's decision")
    laptop.commit("The view", {".lifeline/policy.json": "{}"})
    assert session.stop() is None


def test_its_own_entry_or_proposal_lets_an_agent_stop(solo):
    session = Session(solo)
    solo.write("app.py")
    assert session.sdk.log("decision", "Use a queue", "Bursts.").status == "proposed"
    assert session.stop() is None
    assert "no checkpoint" in session.stop("checkpoint")
    session = Session(solo, "two")
    solo.write("app.py", "more\n")
    session.sdk.checkpoint(next=["Test it"])
    assert session.stop("checkpoint") is None


def test_nobody_elses_entry_does(laptop, desktop):
    laptop.sdk.acting_as("claude-code").checkpoint(next=["From an earlier session"])
    session = Session(laptop)
    laptop.write("app.py")
    laptop.decide("A person's decision")
    laptop.sdk.acting_as("codex").checkpoint(next=["Another agent's"])
    desktop.sdk.acting_as("claude-code").checkpoint(next=["A teammate's agent's"])
    desktop.sdk.push()
    laptop.sdk.pull()
    assert session.stop()


def test_compaction_keeps_the_guards_state_and_a_resumed_session_starts_afresh(solo):
    session = Session(solo)
    solo.write("app.py")
    session.start("compact")
    assert session.stop()
    session.start("compact")
    solo.write("app.py", "more\n")
    assert session.stop() is None
    session.start("resume")
    assert session.stop() is None
    solo.write("app.py", "still more\n")
    assert session.stop()


def test_of_two_agents_in_one_tree_only_the_one_that_changed_it_is_blocked(solo):
    idle, worker = Session(solo, "idle", "codex"), Session(solo, "worker")
    solo.write("app.py")
    late = Session(solo, "late")
    assert late.stop() is None
    assert worker.stop()
    assert idle.stop() is None
    solo.commit("The worker's change")
    assert idle.stop() is None
    solo.write("idle.py")
    assert "(idle.py)" in idle.stop()


def test_each_work_tree_has_its_own_sessions(solo, tmp_path):
    solo.git("worktree", "add", "-q", tmp_path / "linked")
    linked = Clone(tmp_path / "linked")
    here, there = Session(solo), Session(linked)
    linked.commit("Add it", {"app.py": "x\n"})
    assert here.stop() is None
    assert there.stop()


def test_old_state_is_pruned(solo):
    Session(solo, "old")
    old = list(solo.cache.glob("sessions/*"))
    for path in old:
        os.utime(path, (time.time() - 30 * 86400,) * 2)
    Session(solo, "new")
    assert old and not any(path.exists() for path in old)


def test_the_commands_of_lifeline_context_guard_a_session_too(solo):
    solo.cli("context", "--mark-session")
    solo.write("app.py")
    stdin = json.dumps({"session_id": "never marked"})
    assert "app.py" in solo.cli("guard", "--session", stdin=stdin, status=2).stderr
    solo.cli("guard", "--session", stdin=stdin)
    solo.sdk.mark_session()
    solo.write("more.py")
    solo.decide("Anyone's entry will do")
    assert solo.sdk.guard_session("") is None


@pytest.mark.parametrize("named", [True, False])
def test_a_shell_in_a_submodule_belongs_to_the_project(solo, world, monkeypatch, named):
    library = world.repo("solo/library")
    inner = world.repo("solo/library/inner")
    for clone in inner, library, solo:
        clone.commit()
    solo.decide("Queue in Postgres")
    if named:
        monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(solo.path))
        library.decide("No dependencies")
    assert "Postgres" in context_in(hook(inner, "start", cwd=str(inner.path)))
    solo.write("app.py")
    assert "app.py" in hook(inner, "stop", cwd=str(inner.path))["reason"]


def test_the_named_project_is_served_from_outside_and_in_its_other_work_trees(solo, tmp_path, monkeypatch):
    solo.decide("Queue in Postgres")
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(solo.path))
    assert "Postgres" in context_in(hook(Clone(tmp_path), "start", cwd=str(tmp_path)))
    solo.git("worktree", "add", tmp_path / "linked")
    linked = Clone(tmp_path / "linked")
    hook(linked, "start")
    linked.write("app.py")
    assert "app.py" in hook(linked, "stop")["reason"]


def test_cursor_is_briefed_without_a_fetch(laptop, desktop, monkeypatch):
    laptop.decide("Queue in Postgres")
    laptop.cli("push")
    assert "Postgres" not in context_in(hook(desktop, "start", "cursor"))
    monkeypatch.setenv("CURSOR_VERSION", "2.0")
    assert "Postgres" not in context_in(hook(desktop, "start", "claude-code"))
    monkeypatch.delenv("CURSOR_VERSION")
    assert "Postgres" in context_in(hook(desktop, "start", "claude-code"))


def test_a_commit_that_satisfies_the_push_guard_needs_no_entry(solo):
    solo.sdk.init()
    solo.commit()
    session = Session(solo)
    solo.commit("Tidy\n\nLifeline: routine", {"a.py": "1"})
    assert session.stop() is None
    solo.commit("Retry on 503\n\nWe retry because the vendor drops one request in fifty.", {"b.py": "1"})
    assert session.stop() is None
    solo.commit("Tweak", {"c.py": "1"})
    assert "c.py" in session.stop()
