import pytest

from tests.world import Clone


def pushes(clone, *args):
    done = clone.try_git("push", "-q", *(args or ("origin", "HEAD")))
    assert "warning" not in done.stderr and (done.returncode == 0 or "blocked: no reason" in done.stderr), (
        done.stderr
    )
    return done.returncode == 0


def explain(clone):
    """Record a reason, and keep it out of the view, so that only the ledger can vouch for a commit."""
    id_ = clone.decide(f"Reason {len(clone.ids())}")
    clone.git("restore", "LIFELINE.md")
    return id_


def advance_main(clone, files=None):
    clone.commit("Theirs\n\nLifeline: routine", files or {"theirs.py": "1"})
    assert pushes(clone)


def test_a_block_lists_the_commits_and_the_command_that_fixes_it(origin, laptop):
    laptop.sdk.log("note", "Earlier, and unrelated")
    laptop.git("restore", "LIFELINE.md")
    first, second = laptop.commit("Add a", {"a.py": "1"}), laptop.commit("Add b", {"b.py": "1"})
    blocked = laptop.try_git("push", status=1).stderr
    assert f"{first[:8]} Add a" in blocked and f"{second[:8]} Add b" in blocked
    assert "hint: git lifeline log --kind decision" in blocked and origin.ids() == []
    id_ = explain(laptop)
    assert pushes(laptop) and id_ in origin.ids()
    laptop.commit("Add b", {"b.py": "2"})
    assert not pushes(laptop)


def test_paths_that_were_modified_explain_their_next_commit_only(laptop):
    laptop.write("a.py")
    laptop.write("b.py")
    explain(laptop)
    laptop.git("add", "a.py")
    laptop.git("commit", "-qm", "First half")
    laptop.commit("Second half")
    assert pushes(laptop)
    laptop.commit("Again", {"a.py": "2"})
    assert not pushes(laptop)


def test_deciding_first_explains_the_commit_that_carries_the_entry(laptop):
    laptop.decide("We will add a")
    laptop.commit("Add a", {"a.py": "1"})
    assert pushes(laptop)


def test_a_teammates_entry_is_no_reason(laptop, desktop):
    desktop.write("a.py")
    desktop.decide("Theirs")
    desktop.sdk.push()
    laptop.sdk.pull()
    laptop.commit("Add a, and their entry to the view", {"a.py": "mine"})
    assert not pushes(laptop)


def test_an_entry_on_another_branch_is_no_reason(laptop):
    laptop.git("switch", "-qc", "other")
    laptop.commit("Other work", {"a.py": "other"})
    explain(laptop)
    laptop.commit("Its ticket")
    laptop.git("switch", "-q", "main")
    laptop.write("a.py", "main")
    laptop.git("add", "-A")
    laptop.git("commit", "-qm", "Work", "--date=2030-01-01T00:00:00Z")
    assert not pushes(laptop)


def test_a_proposal_is_a_reason_until_it_is_rejected(laptop):
    laptop.commit("Add a", {"a.py": "1"})
    proposal = laptop.sdk.acting_as("bot").log("decision", "Why a", "Because.")
    assert pushes(laptop, "--dry-run")
    laptop.sdk.reject(proposal.id)
    assert not pushes(laptop)


LINES = "".join(f"line {n}\n" for n in range(20))
REWRITES = {
    "rebase": [["rebase", "origin/main"]],
    "amend": [["commit", "--amend", "-m", "Other words"]],
    "reset": [["reset", "--soft", "HEAD~2"], ["commit", "-m", "Squashed", "--date=2030-01-01T00:00:00Z"]],
    "squash": [
        ["reset", "--hard", "origin/main"],
        ["merge", "--squash", "ORIG_HEAD"],
        ["commit", "-m", "Squashed", "--date=2030-01-01T00:00:00Z"],
    ],
}


@pytest.mark.parametrize("rewrite", REWRITES)
@pytest.mark.parametrize("collected", [False, True])
def test_rewriting_history_keeps_it_explained(laptop, desktop, rewrite, collected, monkeypatch):
    def commit(day, message, text):
        monkeypatch.setenv("GIT_AUTHOR_DATE", f"2029-12-{day}T00:00:00Z")
        laptop.commit(message, {"a.py": text})
        monkeypatch.delenv("GIT_AUTHOR_DATE")

    advance_main(desktop, {"a.py": LINES})
    laptop.git("pull", "-q")
    commit(10, "One", "first\n" + LINES)
    commit(11, "Two", "first\nsecond\n" + LINES)
    explain(laptop)
    advance_main(desktop, {"a.py": LINES + "last\n"})
    laptop.git("fetch", "-q")
    for command in REWRITES[rewrite]:
        laptop.git(*command)
    if collected:
        laptop.git("update-ref", "-d", "ORIG_HEAD")
        laptop.git("reflog", "expire", "--expire=now", "--all")
        laptop.git("gc", "-q", "--prune=now")
    assert pushes(laptop, "-f")
    commit(12, "Three", "unexplained")
    assert not pushes(laptop)


def test_each_ref_is_judged_on_its_own(laptop, desktop):
    laptop.git("switch", "-qc", "bare")
    unexplained = laptop.commit("No reason", {"a.py": "1"})
    laptop.git("tag", "v1")
    assert pushes(laptop, "origin", "main:spare") and pushes(laptop, "origin", ":spare", "v1")
    laptop.git("switch", "-q", "main")
    desktop.commit("Pulled, with no reason", {"theirs.py": "1"})
    desktop.git("push", "-q", "--no-verify")
    laptop.commit("Only ours", {".lifeline/synonyms.txt": "a, b"})
    laptop.git("pull", "-q", "--no-edit")
    assert pushes(laptop)
    blocked = laptop.try_git("push", "origin", f"{unexplained}:refs/heads/bare", status=1).stderr
    assert f"--commit {unexplained[:12]}" in blocked and "Pulled" not in blocked
    laptop.decide("Why", commit=unexplained[:12])
    assert pushes(laptop, "origin", "bare")


@pytest.mark.parametrize(
    ("mode", "said"), [("warn", "no reason is recorded"), ("off", ""), ("typo", "could not judge")]
)
def test_other_modes_and_the_guards_own_failure_let_the_push_go(laptop, mode, said):
    laptop.git("config", "lifeline.guard", mode)
    laptop.commit("No reason", {"a.py": "1"})
    stderr = laptop.try_git("push", "-q", status=0).stderr
    assert said in stderr and bool(said) == bool(stderr)


def test_ci_judges_a_range_with_no_ledger_refs(world, origin, laptop):
    laptop.git("switch", "-qc", "topic")
    bare = laptop.commit("Add a", {"a.py": "1"})
    laptop.decide("Why a")
    laptop.commit("Record the reason")
    laptop.git("push", "-q", "--no-verify", "origin", "topic")
    ci = world.clone(origin, "ci", init=False)
    ci.cli("guard", "--range", "origin/main..origin/topic")
    report = ci.json("guard", "--range", "origin/main..origin/topic~", status=2)
    assert [commit["id"] for commit in report["unexplained"]] == [bare]


@pytest.mark.parametrize(
    "args", [[], ["--nope"], ["--range", "x..y"], ["--since", "never"], ["--git", "--session"]]
)
def test_only_a_block_exits_2(solo, args):
    assert solo.cli("guard", *args, status=1).stderr.startswith("error: ")


def test_guard_since(solo):
    solo.cli("guard", "--since", "1h", status=2)
    solo.decide("One")
    solo.cli("guard", "--since", "1h")
    solo.cli("guard", "--since", "1h", "--require", "checkpoint", status=2)


@pytest.mark.parametrize(
    "command", [["push", "--dry-run"], ["push", "-qn"], ["try"], ["-c", "lifeline.autoPush=no", "push"]]
)
def test_a_dry_run_or_the_setting_publishes_nothing(origin, laptop, command):
    laptop.git("config", "alias.try", "push --dry")
    laptop.decide("One")
    laptop.git(*command)
    assert origin.git("for-each-ref", "refs/lifeline") == ""


def test_a_remote_that_hangs_on_the_side_push_costs_one_warning(origin, laptop):
    origin.write("hooks/pre-receive", "#!/bin/sh\n! grep -q refs/lifeline || sleep 600\n").chmod(0o755)
    laptop.git("config", "lifeline.timeout", "1")
    laptop.decide("One")
    head = laptop.commit()
    assert laptop.try_git("push", "-q", status=0).stderr.count("warning") == 1
    assert origin.git("rev-parse", "main") == head


def test_the_hook_finds_the_program_off_path_and_survives_its_removal(laptop, without_us):
    laptop.commit("No reason", {"a.py": "1"})
    assert "blocked" in laptop.try_git("push", env=without_us, status=1).stderr
    laptop.git("config", "lifeline.program", "/gone")
    assert laptop.try_git("push", env=without_us, status=0).stderr.count("warning") == 1


def test_the_hook_works_from_a_linked_worktree(world, origin, laptop):
    laptop.git("worktree", "add", "-q", "../linked")
    linked = Clone(world.path / "linked")
    linked.commit("Add a", {"a.py": "1"})
    assert not pushes(linked)
    id_ = linked.sdk.log("note", "Why a").id
    assert pushes(linked) and origin.ids() == [id_]


def test_an_amend_that_shares_no_path_and_a_squash_with_further_edits_stay_explained(laptop):
    laptop.commit("Add a", {"a.py": "1"})
    explain(laptop)
    laptop.git("mv", "a.py", "b.py")
    laptop.git("commit", "-q", "--amend", "-m", "Better")
    assert pushes(laptop)
    laptop.commit("Add c", {"c.py": "1"})
    explain(laptop)
    laptop.git("reset", "-q", "--soft", "HEAD~")
    laptop.write("c.py", "2")
    laptop.git("commit", "-qam", "Squashed", "--date=2030-01-01T00:00:00Z")
    assert pushes(laptop)


@pytest.mark.parametrize(
    ("body", "counts"),
    [("Lifeline: routine\nSigned-off-by: x", True), ("Lifeline:\nWIP", False)],
)
def test_only_a_real_trailer_counts(laptop, body, counts):
    laptop.commit(f"Add a\n\n{body}", {"a.py": "1"})
    assert pushes(laptop) == counts


def test_what_init_wrote_needs_no_reason(world):
    clone = world.clone(world.bare("empty.git"), "first", init=False)
    clone.commit("Start", {"app.py": "1\n"})
    clone.git("push", "-qu", "origin", "main")
    clone.cli("init", "--workflow", "pull-requests")
    clone.commit("Set up")
    assert clone.try_git("push", "-q").returncode == 0
