"""The marks `code reverted` and `code gone`."""

import json
import shutil

import pytest

from git_lifeline.model import when
from tests.code.test_why import add, clock, move, text  # noqa: F401

REVERTED, GONE = "(code reverted)", "(code gone)"


def marks(clone):
    """The brief's marks, by summary."""
    section = clone.sdk.context().volatile.partition("## Code reverted or gone\n")[2].partition("\n\n")[0]
    items = (line.split("] ", 1)[1].partition(") ") for line in section.splitlines() if line[0] == "-")
    return {summary: f"{mark})" for mark, _, summary in items}


def settled(clone):
    """The marks, which must be the same without their cache."""
    found = marks(clone)
    shutil.rmtree(clone.cache / "lines/ledger/undone-2")
    assert marks(clone) == found
    return found


def edit(clone, name, *lines):
    """Add lines to a file."""
    clone.write(name, (clone.path / name).read_text() + "".join(f"{line}\n" for line in lines))


def change(clone, name, line):
    edit(clone, name, line)
    return clone.commit(f"Put {line} in {name}")


def revert(clone, *arguments):
    clone.git("revert", "--no-edit", *arguments)
    return clone.git("rev-parse", "HEAD")


def revert_unnamed(clone, *commits):
    """As a revert's pull request looks when it is squashed."""
    clone.git("revert", "--no-commit", *commits)
    return clone.commit('Revert "Some work (#1)" (#2)')


@pytest.fixture
def project(solo):
    solo.git("config", "lifeline.view", "manual")
    add(solo, "a.py", "b.py", "c.py")
    return solo


def test_a_revert_shows_everywhere_but_in_the_stable_half_and_the_score(project):
    commit = change(project, "a.py", "queue")
    id_ = project.decide("Queue jobs", paths=["a.py"])
    stable, score = project.sdk.context().stable, project.sdk.exam().score
    undoing = revert(project, commit)

    assert project.sdk.context().stable == stable
    for budget in range(800, 2000, 200):
        brief = project.sdk.context(budget).text
        assert f"[{id_[:8]}] (code reverted) Queue jobs" in brief and len(brief) <= budget
    assert "(decision, code reverted) Queue jobs" in project.cli("why", "a.py").stdout
    (reason,) = project.json("why", commit)["decisions"]
    assert (reason["code_reverted"], reason["code_gone"], reason["superseded"]) == (undoing, None, False)
    call = {"session_id": "s", "cwd": str(project.path), "tool_name": "Read"}
    call["tool_input"] = {"file_path": "a.py"}
    assert REVERTED in project.cli("hook", "tool", "--agent", "claude-code", stdin=json.dumps(call)).stdout
    exam = project.sdk.exam()
    (gap,) = [gap for one in exam.dimensions for gap in one.gaps if undoing[:8] in gap.message]
    assert (gap.ids, exam.score) == ([id_], score)

    project.sdk.retract(id_, "It was reverted.")
    assert settled(project) == {}


def test_only_the_entries_that_explain_the_commit_are_marked(project):
    edit(project, "a.py", "first")
    project.decide("For the earlier commit")
    project.commit("First")
    edit(project, "a.py", "second")
    project.decide("Before it")
    commit = project.commit("Second")
    project.decide("After it")
    project.decide("On another file", paths=["c.py"])
    project.git("switch", "-qc", "fresh")
    project.decide("First on a branch")
    edit(project, "c.py", "aside")
    project.decide("For that branch's commit")
    project.commit("Aside")
    project.git("switch", "-q", "main")
    edit(project, "b.py", "third")
    project.decide("For the later commit")
    project.commit("Third")
    revert(project, change(project, "c.py", "hotfix"))
    revert(project, "--reference", commit)
    assert marks(project) == {"Before it": REVERTED, "After it": REVERTED}
    project.decide("Named later", commit=commit)
    assert settled(project).keys() == {"Before it", "After it", "Named later"}


def test_the_mark_follows_restoring_reverting_again_and_switching_branches(project):
    commit = change(project, "a.py", "queue")
    project.decide("Queue jobs")
    undoing = revert(project, commit)
    assert marks(project)
    redoing = revert(project, undoing)
    assert not settled(project)
    revert(project, redoing)
    assert settled(project)
    change(project, "a.py", "queue")
    change(project, "a.py", "more")
    assert not settled(project)
    for at, is_marked in ((undoing, True), (commit, False)):
        project.git("switch", "-q", "--detach", at)
        assert bool(marks(project)) == is_marked


def test_a_line_that_only_gets_its_newline_back_restores_nothing(project):
    project.commit("Begin", {"a.py": "one"})
    project.commit("Queue", {"a.py": "one\nqueue"})
    project.decide("Queue jobs")
    revert(project, "HEAD")
    project.commit("Other work", {"a.py": "one\nother"})
    assert marks(project) == {"Queue jobs": REVERTED}


def test_a_revert_that_lost_its_name_is_known_by_its_diff(project):
    commit = change(project, "a.py", "queue")
    project.decide("Queue jobs")
    change(project, "b.py", "other")
    revert_unnamed(project, commit)
    assert marks(project) == {"Queue jobs": REVERTED}


def test_commits_of_one_second_are_told_apart(project):
    date = f"--date={when.now().isoformat()}"
    for line in ("one", "two"):
        edit(project, "a.py", line)
        project.git("commit", "-qam", "Work", date)
        project.decide(line)
    revert(project, "HEAD")
    assert marks(project) == {"two": REVERTED}


def test_a_message_alone_is_no_evidence(project):
    edit(project, "a.py", "one", "two", "three")
    commit = project.commit("Count")
    project.decide("Count")
    edit(project, "b.py", "other")
    project.commit(f'Revert "Count"\n\nThis reverts commit {commit}.')
    project.commit("Tidy up", {"a.py": text("a.py")})
    assert not marks(project)


@pytest.mark.parametrize("how", ["merge", "rebase", "squash"])
def test_a_merged_branch_is_reverted_in_a_clone_that_never_saw_it(world, project, how):
    project.git("switch", "-qc", "work")
    edit(project, "a.py", "draft")
    project.decide("Before a commit")
    project.commit("Draft")
    project.commit("Finish", {"a.py": text("a.py") + "final\n", "b.py": "final\n"})
    project.decide("After a commit")
    project.commit("Decide")
    project.git("switch", "-q", "main")
    base = change(project, "c.py", "unrelated")
    project.decide("Unrelated")
    if how == "rebase":
        project.git("cherry-pick", "main..work")
    else:
        project.git("merge", "-q", "--no-commit", "--squash" if how == "squash" else "--no-ff", "work")
        project.commit("Some work (#1)\n\n* Draft\n* Finish")
    assert marks(project) == {}
    if how == "merge":
        revert(project, "-m1", "HEAD")
    else:
        revert_unnamed(project, f"{base}..main")
    project.git("branch", "-qD", "work")
    other = world.clone(project, "other", "--no-local")
    other.sdk.pull()
    assert marks(project) == marks(other) == {"Before a commit": REVERTED, "After a commit": REVERTED}


@pytest.mark.parametrize("how", ["merge", "rebase", "squash"])
def test_a_revert_marks_the_decisions_whose_tickets_it_removes(project, how):
    project.git("switch", "-qc", "work")
    for name in ("x", "y"):
        project.decide(f"For {name}")
        project.commit(f"Add {name}", {f"{name}.py": text(name)})
    project.git("switch", "-q", "main")
    change(project, "c.py", "unrelated")
    if how == "rebase":
        project.git("cherry-pick", "main..work")
    else:
        project.git("merge", "-q", "--no-commit", "--squash" if how == "squash" else "--no-ff", "work")
        project.commit("Some work")
    assert marks(project) == {}
    revert(project, *(["-m1"] if how == "merge" else []), "HEAD")
    assert settled(project).keys() == ({"For y"} if how == "rebase" else {"For x", "For y"})


def test_a_decision_is_gone_when_its_last_path_is_deleted_under_any_name(project):
    add(project, "lib/x.py", "lib/y.py")
    project.decide("Two files", paths=["a.py", "b.py"])
    project.decide("A folder", paths=["lib"])
    project.decide("Not written yet", paths=["new.py"])
    move(project, "b.py", "d.py")
    move(project, "lib/x.py", "x.py")
    project.git("rm", "-q", "a.py")
    project.commit()
    assert marks(project) == {}
    project.git("rm", "-q", "d.py", "lib/y.py")
    assert marks(project) == {}
    project.commit()
    assert settled(project) == {"Two files": GONE, "A folder": GONE}
    assert GONE in project.sdk.context(paths=["a.py"]).text
    project.sdk.link(project.ids()[0], ["c.py"])
    assert marks(project) == {"A folder": GONE}
    add(project, "lib/z.py")
    assert settled(project) == {}


def test_what_is_not_gone(project):
    add(project, "lib/x.py")
    project.decide("Outside the sparse checkout", paths=["lib/x.py"])
    project.git("switch", "-qc", "unmerged")
    change(project, "c.py", "work")
    project.decide("On an unmerged branch", paths=["a.py"])
    project.commit()
    project.git("switch", "-q", "main")
    project.git("rm", "-q", "a.py", "b.py")
    project.decide("Delete them")
    project.commit()
    project.decide("They stay deleted", paths=["b.py"])
    project.git("sparse-checkout", "set", "other")
    assert marks(project) == {}
    project.git("merge", "-q", "unmerged")
    assert settled(project) == {"On an unmerged branch": GONE}


def test_other_kinds_of_clone(world, project):
    project.decide("Deleted", paths=["b.py"])
    commit = change(project, "a.py", "queue")
    project.decide("Reverted")
    project.git("rm", "-q", "b.py")
    project.commit()
    revert(project, commit)
    both = {"Deleted": GONE, "Reverted": REVERTED}
    project.git("config", "uploadpack.allowFilter", "true")
    bare = world.bare("bare.git")
    bare.git("fetch", "-q", project.path, "refs/*:refs/*")
    assert marks(bare) == both

    partial = world.clone(f"file://{project.path}", "partial", "--filter=blob:none")
    partial.sdk.pull()
    packs = set((partial.path / ".git/objects/pack").iterdir())
    assert marks(partial) == both and packs == set((partial.path / ".git/objects/pack").iterdir())

    shallow = world.clone(f"file://{project.path}", "shallow", "--depth=1")
    shallow.sdk.pull()
    assert marks(shallow) == {}
    shallow.git("fetch", "-q", "--unshallow")
    assert marks(shallow) == both


def test_current_marks_cost_no_call_to_git(project, git_calls):
    project.decide("Deleted", paths=["b.py"])
    project.git("rm", "-q", "b.py")
    project.commit()
    assert marks(project)
    git_calls.clear()
    assert marks(project)
    assert not {"rev-list", "log", "ls-tree", "diff-tree"} & {word for call in git_calls for word in call}


def test_an_old_record_does_not_send_the_search_for_reverts_back_to_its_date(project, git_calls):
    project.commit("Record", {"adr/0001-cents.md": "# Cents\n\nStatus: Accepted\nDate: 2009-01-01\n\nWhy.\n"})
    project.sdk.import_records(project.path / "adr")
    commit = change(project, "a.py", "queue")
    project.decide("Reverted")
    revert(project, commit)
    assert marks(project) == {"Reverted": REVERTED}
    searches = (call for call in git_calls if "--regexp-ignore-case" in call)
    limits = [int(word.partition("=")[2]) for call in searches for word in call if "--max-age" in word]
    assert limits and min(limits) > when.now().timestamp() - 100 * 24 * 3600
