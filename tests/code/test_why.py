from datetime import UTC, datetime, timedelta
from itertools import count

import pytest

from git_lifeline.code.why.result import why_lines
from git_lifeline.errors import InvalidInput
from git_lifeline.model import when
from git_lifeline.model.entry import Entry
from git_lifeline.view import grammar


@pytest.fixture(autouse=True)
def clock(isolated, monkeypatch):
    """A minute passes at every commit and entry, as it does when people work."""
    from tests.world import Clone

    start, minutes = datetime.now(UTC) - timedelta(hours=12), count()

    def tick():
        now = start + timedelta(minutes=next(minutes))
        for name in ("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"):
            monkeypatch.setenv(name, f"{int(now.timestamp())} +0000")
        return now

    git = Clone.git
    monkeypatch.setattr(when, "now", tick)
    monkeypatch.setattr(Clone, "git", lambda *args, **options: tick() and git(*args, **options))
    return minutes


def text(name):
    return "".join(f"{name}, line {number}\n" for number in range(10))


def add(clone, *names):
    return clone.commit(f"Add {names[0]}", {name: text(name) for name in names})


def move(clone, old, new):
    (clone.path / new).parent.mkdir(parents=True, exist_ok=True)
    clone.git("mv", old, new)
    clone.commit(f"Move {old}")


def found(clone, target, **options):
    result = clone.sdk.why(target, **options)
    return {reason.state.entry.summary: reason.link.how for reason in (*result.decisions, *result.history)}


def test_each_kind_of_link_leads_from_a_file_to_its_entries(solo):
    solo.write("src/auth.py")
    solo.decide("While editing")
    solo.commit()
    solo.decide("Afterwards")
    solo.decide("Folder", paths=["src"])
    solo.decide("File", paths=["src/auth.py"])
    solo.decide("Neighbour", paths=["src/auth.pyi", "src/auth"])
    expected = {"File": "path", "Folder": "path", "While editing": "changed", "Afterwards": "written"}
    assert list(found(solo, "src/auth.py").items()) == list(expected.items())
    assert found(solo, "src/").keys() == found(solo, ".").keys() == {*expected, "Neighbour"}
    assert found(solo, "README.md") == {}


def test_what_was_only_written_nearby_is_counted_but_not_listed(solo, clock):
    add(solo, "a.py")
    solo.sdk.checkpoint(next=["Go on"])
    solo.decide("Elsewhere", paths=["README.md"])
    for number in range(6):
        solo.decide(f"Decision {number}")
    solo.write("b.py")
    solo.decide("About b")
    assert found(solo, "a.py").keys() == found(solo, "HEAD").keys() == {f"Decision {n}" for n in range(3)}
    assert solo.sdk.why("a.py").omitted == 6
    assert len(found(solo, "a.py", everything=True)) == 9

    add(solo, "c.py")
    solo.git("config", "user.email", "teammate@example.org")
    solo.decide("A teammate's")
    solo.git("config", "user.email", "solo@example.org")
    for _ in range(25 * 60):
        next(clock)
    solo.decide("The next day")
    assert found(solo, "c.py") == {}


def test_a_long_answer_is_cut_and_says_so(solo):
    for number in range(12):
        solo.sdk.log("note", f"Note {number}", paths=["README.md"])
    result = solo.sdk.why("README.md")
    assert [reason.state.entry.summary for reason in result.history] == [
        f"Note {n}" for n in range(11, 1, -1)
    ]
    assert "2 more" in list(why_lines(result))[-1]


def test_a_replacement_is_shown_wherever_it_was_written(solo):
    first = solo.decide("MySQL", paths=["db.py"])
    add(solo, "other.py")
    last = solo.decide("Postgres", replaces=solo.decide("SQLite", replaces=first))
    assert found(solo, "db.py") == {"Postgres": "replaces", "MySQL": "path"}
    assert f"[{first[:8]}] (decision, superseded, replaced by {last[:8]}) MySQL" in why_lines(
        solo.sdk.why("db.py")
    )


def test_a_chain_of_renames_is_followed_both_ways_and_past_a_deletion(solo):
    solo.decide("First", paths=["a.py"])
    add(solo, "a.py")
    move(solo, "a.py", "lib/b.py")
    solo.decide("Second", paths=["lib/b.py"])
    move(solo, "lib/b.py", "c.py")
    solo.git("mv", "c.py", "staged.py")
    assert solo.sdk.why("staged.py").subject.former_names == ["c.py", "lib/b.py", "a.py"]
    assert solo.sdk.why("a.py").subject.name == "staged.py"
    solo.commit()
    solo.git("rm", "-q", "staged.py")
    solo.commit()
    for name in ("a.py", "lib/b.py", "staged.py"):
        assert found(solo, name) == {"First": "path", "Second": "path"}


def test_a_renamed_folder_keeps_its_decisions_even_for_new_files(solo):
    add(solo, "src/auth/login.py", "src/auth/token.py", "src/main.py")
    solo.decide("Auth", paths=["src/auth"])
    solo.decide("Token", paths=["src/auth/token.py"])
    move(solo, "src/auth", "src/identity")
    move(solo, "src", "lib")
    add(solo, "lib/identity/new.py")
    assert found(solo, "lib/identity").keys() == found(solo, "src/auth").keys() == {"Auth", "Token"}
    assert (
        found(solo, "lib/identity/new.py").keys() == found(solo, "lib/identity/login.py").keys() == {"Auth"}
    )
    assert found(solo, "lib/main.py") == {}


def test_a_file_that_leaves_a_folder_leaves_its_rules(solo):
    add(solo, "old/a.py", "old/b.py")
    solo.decide("Old rules", paths=["old"])
    solo.decide("About b", paths=["old/b.py"])
    move(solo, "old/a.py", "new/a.py")
    assert found(solo, "new/a.py") == found(solo, "new") == {}


def test_a_name_used_again_is_another_file(solo):
    add(solo, "a.py")
    solo.decide("The old one", paths=["a.py"])
    move(solo, "a.py", "b.py")
    solo.commit("Again", {"a.py": "Something else.\n"})
    solo.decide("The new one", paths=["a.py"])
    assert found(solo, "a.py").keys() == {"The new one"}
    assert found(solo, "b.py").keys() == {"The old one"}


def work_on_a_branch(clone):
    """Two commits to one file, each with an entry before it and one after."""
    clone.git("switch", "-qc", "topic")
    for step in ("one", "two"):
        clone.write("a.py", text("one") + text(step))
        clone.decide(f"Before {step}")
        clone.git("add", "a.py")
        clone.git("commit", "-qm", step)
        clone.decide(f"After {step}")
    clone.sdk.land(branch="topic")
    clone.git("clean", "-fdq")
    clone.git("switch", "-q", "main")
    add(clone, "main.py")


def test_each_commit_has_its_own_entries_before_and_after_a_rebase(solo):
    work_on_a_branch(solo)
    solo.git("switch", "-q", "topic")
    old = solo.git("rev-parse", "HEAD")
    assert found(solo, "HEAD") == {"Before two": "written", "After two": "written"}
    assert found(solo, "HEAD~") == {"Before one": "written", "After one": "written"}
    solo.git("rebase", "-q", "main")
    solo.git("reflog", "expire", "--expire=now", "--all")
    solo.git("gc", "-q", "--prune=now")
    assert found(solo, "HEAD") == {"Before two": "written", "After two": "written"}
    assert found(solo, "HEAD~") == {"Before one": "written", "After one": "written"}
    assert found(solo, "main") == {}
    assert found(solo, old[:10]) == {"After two": "written"}


def test_what_was_amended_into_a_commit_belongs_to_it(solo):
    add(solo, "a.py")
    solo.decide("After")
    solo.write("a.py", "Better.\n")
    solo.decide("While amending")
    solo.git("commit", "-qa", "--amend", "-m", "Reworded")
    assert found(solo, "HEAD") == {"While amending": "written", "After": "written"}


EVERY_STEP = {"Before one", "After one", "Before two", "After two"}


def test_a_squash_keeps_its_entries_in_a_clone_that_never_had_the_commits(world, solo):
    work_on_a_branch(solo)
    solo.git("merge", "-q", "--squash", "topic")
    solo.git("commit", "-qm", "Both")
    solo.commit("Later", {"a.py": "Other work.\n"})
    other = world.clone(f"file://{solo.path}", "other", "--single-branch", init=False)
    other.git("fetch", "-q", "origin", "refs/lifeline/*:refs/lifeline/*")
    assert other.try_git("cat-file", "-e", solo.git("rev-parse", "topic")).returncode
    for clone in (solo, other):
        assert found(clone, "HEAD~").keys() == found(clone, "a.py").keys() == EVERY_STEP
        assert found(clone, "HEAD") == found(clone, "HEAD~2") == {}


def test_a_squash_by_rebase_keeps_its_entries(solo):
    work_on_a_branch(solo)
    solo.git("-c", "sequence.editor=sed -i.bak 2s/pick/fixup/", "rebase", "-qi", "main", "topic")
    assert found(solo, "HEAD").keys() == EVERY_STEP


def test_a_merge_stands_for_what_it_brings_in(solo):
    work_on_a_branch(solo)
    solo.git("merge", "-q", "--no-edit", "topic")
    assert found(solo, "HEAD").keys() == EVERY_STEP


def test_an_unmerged_branch_is_not_taken_for_a_squash(solo):
    work_on_a_branch(solo)
    solo.commit("Other work", {"a.py": "Something else.\n"})
    assert found(solo, "HEAD").keys().isdisjoint({"After one", "Before two", "After two"})


def test_a_bare_repository_answers(world, solo):
    add(solo, "a.py")
    solo.decide("Kept")
    move(solo, "a.py", "b.py")
    bare = world.bare("bare.git")
    solo.git("push", "-q", "--mirror", bare.path)
    assert found(bare, "b.py") == found(bare, ".") == found(bare, "main~") == {"Kept": "written"}
    assert bare.json("why", "b.py")["former_names"] == ["a.py"]


def test_a_repository_with_no_commit_answers(world):
    new = world.repo("new")
    new.write("a.py")
    new.decide("First")
    assert found(new, "a.py") == {"First": "changed"}
    new.commit()
    new.commit("Next", {"a.py": "More.\n"})
    assert (found(new, "HEAD~"), found(new, "HEAD")) == ({"First": "written"}, {})


def test_a_name_that_is_both_says_how_to_choose(solo):
    add(solo, "main")
    with pytest.raises(InvalidInput, match="both") as raised:
        solo.sdk.why("main")
    assert "./main" in raised.value.hint and "main^0" in raised.value.hint
    assert [solo.sdk.why(name).subject.type for name in ("./main", "main^0")] == ["path", "commit"]


@pytest.mark.parametrize(
    "name", ["nope", "", "*.md", ":(glob)*", "--all", "--output=x", "^HEAD", "a\nb", "a\0", "%"]
)
def test_a_name_is_never_an_option_or_a_pattern(solo, name):
    solo.decide("Readme", paths=["README.md"])
    with pytest.raises(InvalidInput, match="neither"):
        solo.sdk.why(name)


@pytest.mark.parametrize("name", ["--all", "[a].py", "a b/日本.py"])
def test_odd_names_are_followed_through_a_rename(solo, name):
    add(solo, "a.py", name)
    solo.decide("Odd", paths=[name])
    solo.decide("Plain", paths=["a.py"])
    move(solo, f"./{name}", "new.py")
    assert found(solo, "new.py") == found(solo, name) == {"Odd": "path"}


def test_the_command_starts_from_the_current_folder(solo):
    add(solo, "src/a.py")
    id_ = solo.decide("Red \x1b[31m", "Why.\nHistory:", paths=["src/a.py"])
    shown = solo.git("-C", "src", "lifeline", "why", "a.py")
    assert shown.startswith("Path src/a.py\n") and f"[{id_[:8]}]" in shown and "linked to src/a.py" in shown
    assert "\x1b" not in shown and "\nHistory" not in shown
    (decision,) = solo.json("why", "HEAD")["decisions"]
    assert (decision["id"], decision["link"]) == (
        id_,
        {"how": "written", "name": solo.git("rev-parse", "HEAD"), "incidental": False},
    )
    assert "outside the repository" in solo.cli("why", "..", status=1).stderr
    assert solo.packages_imported_by("why", "src").isdisjoint({"pygit2", "pydantic", "whoosh"})


def trailers(clone, target, **options):
    return [trailer.reason for trailer in clone.sdk.why(target, **options).trailers]


def test_a_trailer_is_shown_for_its_file_folder_and_commit(solo):
    solo.git("config", "grep.patternType", "fixed")
    message = "Lock\n\nlifeline: two workers\n  sent it twice\nSigned-off-by: A <a@b.c>"
    commit = solo.commit(message, {"src/lock.py": text("lock")})
    solo.commit("Lifeline: only a subject", {"other.py": ""})
    move(solo, "src/lock.py", "src/mutex.py")
    solo.commit("Another lock\n\nLifeline: files need one too", {"src/lock.py": "new"})
    for target in ("src/mutex.py", commit):
        assert trailers(solo, target) == ["two workers sent it twice"]
    assert trailers(solo, "src/lock.py") == ["files need one too"]
    assert len(trailers(solo, "src")) == len(trailers(solo, ".")) == 2 and not trailers(solo, "other.py")
    assert solo.json("why", commit)["trailers"][0]["commit"] == commit
    shown = solo.cli("why", "src/mutex.py").stdout
    assert "sent it twice" in shown and "Nothing" not in shown


def test_trailers_outlive_a_squash_and_only_the_latest_are_listed(solo):
    solo.git("switch", "-qc", "topic")
    for number in range(11):
        solo.commit(f"Step\n\nLifeline: reason {number}", {"a.py": str(number)})
    assert trailers(solo, "a.py")[0] == "reason 10" and solo.sdk.why("a.py").omitted == 1
    solo.git("switch", "-q", "main")
    solo.git("merge", "-q", "--squash", "topic")
    solo.git("commit", "-q", "--no-edit")
    assert len(trailers(solo, "a.py", everything=True)) == 11


def test_an_imported_entry_is_found_by_the_commit_that_added_it_to_the_view(world):
    clone, entries = world.repo("moved"), []

    def commit(files, *summaries):
        for summary in summaries:
            who = {"author": "Ann", "agent": "human", "provider": "none", "model": "human"}
            entries.append(Entry(kind="decision", summary=summary, body="It holds.", ts=when.now(), **who))
        view = b"".join(grammar.render(entries)).replace(b"\n", b"\r\n")
        return clone.commit("Work", {name: text(name) for name in files} | {"LIFELINE.md": view})

    commit(["app.py"], *(f"Backlog {number}" for number in range(11)))
    queue = commit(["jobs/queue.py"], "Queue in Postgres")
    mail = commit(["mail.py"])
    commit([], "Send in batches")
    entries.reverse()
    commit(["tidy.py"])
    move(clone, "jobs/queue.py", "jobs/work.py")
    clone.cli("init")
    clone.cli("migrate", "--from", "LIFELINE.md")
    for target in ("jobs/work.py", "jobs", queue):
        assert found(clone, target) == {"Queue in Postgres": "written"}
    assert found(clone, "mail.py") == found(clone, mail) == {"Send in batches": "written"}
    assert found(clone, "tidy.py") == found(clone, "app.py") == {}
    assert len(found(clone, "app.py", everything=True)) == 11


def test_a_partial_clone_that_is_offline_follows_a_file_that_moved_unchanged(world, solo):
    add(solo, "a.py", "gone.py")
    solo.git("mv", "a.py", "b.py")
    solo.git("rm", "-q", "gone.py")
    solo.commit("Move\n\nLifeline: it reads better", {"new.py": text("new")})
    solo.git("config", "uploadpack.allowFilter", "true")
    partial = world.clone(solo, "partial", "--filter=blob:none", "--no-local", init=False)
    partial.git("remote", "set-url", "origin", world.path / "nowhere")
    partial.decide("Keep it small", paths=["b.py"])
    found = partial.json("why", "b.py")
    assert "Keep it small" in str(found) and "it reads better" in str(found) and "a.py" in str(found)
    assert "Keep it small" in partial.cli("context", "--path", "b.py").stdout
