"""`init --workflow`, `--local` and `--ci`."""

import json
import os
import subprocess

import pytest

from git_lifeline import InvalidInput

CONFIG, POLICY = ".lifeline/config", ".lifeline/policy.json"


def team(clone, key):
    return clone.try_git("config", "--file", CONFIG, "--get-all", f"lifeline.{key}").stdout.split()


def test_a_workflow_can_be_repeated_switched_and_removed_and_keeps_the_teams_edits(solo):
    solo.sdk.init(view="default-branch")
    said = solo.cli("init", "--workflow", "pull-requests", "--agent", "codex", "--ci", "gitlab").stdout
    assert all(file in said.partition("git add")[2] for file in (CONFIG, POLICY, ".gitlab-ci.yml"))
    assert team(solo, "view") + team(solo, "defaultBranch") == ["manual", "main"]
    assert "lifeline.view" not in solo.git("config", "-l")
    assert not any(step.changed for step in solo.sdk.init(["codex"], workflow="pull-requests", ci="gitlab"))
    solo.git("config", "--file", CONFIG, "--unset", "lifeline.guardExemptAuthor")
    solo.sdk.init(workflow="direct")
    assert team(solo, "view") == ["default-branch"] and team(solo, "guardExemptAuthor") == []
    solo.sdk.init(view="always")
    solo.sdk.init(workflow="pull-requests")
    assert solo.sdk.status().view.mode == "always"
    solo.sdk.uninstall()
    assert solo.git("status", "--porcelain") == "?? LIFELINE.md"


def test_a_config_from_windows_names_the_workflow_and_so_the_view(solo):
    solo.commit("Choose", {CONFIG: "\ufeff[Lifeline]\r\n\tWorkflow = Pull-Requests\r\n"})
    solo.sdk.init()
    solo.decide("One")
    solo.sdk.uninstall()
    assert solo.git("status", "--porcelain") == ""
    solo.sdk.init(workflow="direct")
    assert team(solo, "workflow") + team(solo, "view") == ["direct", "default-branch"]


def test_a_default_branch_that_only_the_work_tree_names_is_copied_by_init(world, solo):
    solo.git("switch", "-qc", "develop")
    solo.git("config", "lifeline.defaultBranch", "develop")
    solo.sdk.init(workflow="pull-requests")
    solo.commit()
    solo.git("switch", "-q", "main")
    clone = world.clone(solo, "clone")
    clone.git("clean", "-fq")
    clone.git("switch", "-q", "develop")
    assert [step.name for step in clone.sdk.doctor() if not step.ok] == ["default branch", "workflow"]
    clone.sdk.init()
    assert clone.git("config", "lifeline.defaultBranch") == "develop"
    clone.sdk.uninstall()
    assert "develop" not in clone.git("config", "--get-regexp", "^lifeline")


@pytest.mark.skipif(not hasattr(os, "openpty"), reason="needs a terminal")
def test_a_terminal_is_asked_until_a_workflow_is_named(solo, monkeypatch):
    def init():
        ours, theirs = os.openpty()
        os.write(ours, b"pull-requests\n")
        subprocess.run(["git", "lifeline", "init"], cwd=solo.path, stdin=theirs, stdout=theirs, check=True)
        os.close(theirs)
        with os.fdopen(ours, "rb", buffering=0) as terminal:
            return terminal.read(4096).decode()

    monkeypatch.delenv("CI", raising=False)
    assert "How does" in init() and team(solo, "workflow") == ["pull-requests"]
    assert "How does" not in init()


def test_agents_get_the_usual_policy_under_a_workflow_only(world, solo):
    solo.sdk.init(["codex"])
    assert not (solo.path / POLICY).exists()
    solo.sdk.init(["codex"], workflow="direct")
    solo.sdk.init(["claude"])
    usual = world.repo("other").sdk.create_policy("codex", "claude-code")
    assert (solo.path / POLICY).read_bytes() == usual.read_bytes()


@pytest.mark.parametrize(
    ("rules", "direct"),
    [
        ({"default": "deny", "kinds": {"checkpoint": "direct"}}, []),
        ({"default": "propose"}, []),
        ({"kinds": {"checkpoint": "direct", "Fix": "propose"}, "Agents": {"gemini": {}}}, ["note"]),
        ({"kinds": {"checkpoint": "direct"}, "agents": {"Codex": {"*": "propose"}}}, []),
    ],
)
def test_no_rule_of_the_teams_is_loosened(solo, rules, direct):
    solo.commit("Our policy", {POLICY: json.dumps(rules)})
    solo.sdk.init(["codex"], workflow="direct")
    assert [
        kind for kind in ("note", "fix") if solo.sdk.policy().route("codex", [kind]) == "direct"
    ] == direct
    solo.sdk.uninstall()
    assert solo.git("diff") == ""


def test_a_local_ledger_leaves_no_trace_and_stays_private_until_it_is_shared(world, solo):
    origin = world.bare("origin.git")
    solo.git("push", "-q", origin.path, "main")
    clone = world.clone(origin, "clone", init=False)
    clone.git("config", "core.hooksPath", "githooks")
    clone.cli("init", "--local", "--agent", "claude-code")
    assert clone.ids() == []
    id_ = clone.decide("Mine")
    clone.sdk.init()
    assert clone.git("status", "--porcelain") == "" and all(step.ok for step in clone.sdk.doctor())
    clone.commit("No reason", {"a.py": "1"})
    clone.git("push", "-q")
    clone.sdk.sync("origin")
    assert "but it is local" in clone.try_git("push", "--mirror", status=1).stderr
    assert "private" in clone.cli("push", status=1).stderr
    for wish in ({"workflow": "direct"}, {"ci": "github"}, {"agents": ["codex"]}):
        with pytest.raises(InvalidInput):
            clone.sdk.init(**wish)
    clone.sdk.uninstall()
    clone.sdk.init()
    assert clone.git("status", "--porcelain") == "" and origin.git("for-each-ref", "refs/lifeline") == ""
    clone.git("config", "lifeline.ledger.public", "true")
    clone.sdk.init(workflow="direct")
    clone.sdk.push()
    assert origin.ids() == [id_] and origin.sdk.verify().ok
    assert "lifeline.guard" not in clone.git("config", "-l") and "LIFELINE.md" in clone.git("status")


def test_local_is_refused_where_it_cannot_hold(solo, laptop):
    with pytest.raises(InvalidInput, match="--workflow writes files"):
        solo.sdk.init(local=True, workflow="direct")
    with pytest.raises(InvalidInput, match="shares its ledger already"):
        laptop.sdk.init(local=True)
    solo.commit("Theirs", {"CLAUDE.local.md": "Text\n"})
    with pytest.raises(InvalidInput, match="this project tracks"):
        solo.sdk.init(["claude-code"], local=True)
    assert "lifeline" not in solo.git("config", "--local", "-l")


def test_it_says_how_to_share_an_agents_files_that_git_ignores(solo):
    solo.commit("Ignore", {".gitignore": ".claude\nCLAUDE.md\n"})
    said = solo.cli("init", "--agent", "claude-code").stdout
    assert "git add --force .claude/settings.json CLAUDE.md" in said
