import json
import os
import shutil
import sys
from pathlib import Path

import pytest

from git_lifeline import Entry, InvalidInput
from git_lifeline.checks import changes
from git_lifeline.checks.matching import MAX_FILE
from tests.checks.conftest import REDIS, places
from tests.server.clients import InProcess
from tests.world import in_memory, run

BAD = "import json\nimport redis\n\nQUEUE = []\n"
FOUND = [("src/jobs.py", 2, "forbid")]
SARIF_SCHEMA = Path(__file__).parents[2] / ".tools/node_modules/@microsoft/jest-sarif/lib/schemas"


def test_a_forbidden_line_is_named_with_its_reason_and_the_ways_out(decided):
    assert decided.cli("check").stdout == ""
    decided.write("src/jobs.py", BAD)
    said, id_ = decided.cli("check", status=2).stdout.splitlines(), decided.rule[:8]
    assert said[:3] == [
        f"src/jobs.py:2: forbidden [{id_}] Queue in Postgres",
        "    import redis",
        "    > Redis lost jobs in a failover.",
    ]
    assert f"lifeline-allow {id_}: REASON" in said[3] and f"--replaces {id_}" in said[3]
    [found] = decided.json("check", status=2)
    about = {"file": "src/jobs.py", "line": 2, "type": "forbid", "id": decided.rule, "pattern": REDIS}
    assert found.items() >= (about | {"summary": "Queue in Postgres", "waived": False}).items()
    assert said[0] in InProcess(decided.sdk).call("check")
    decided.write("src/jobs.py", BAD.replace("redis", f"redis  # lifeline-allow {id_}: for sessions"))
    assert "waived: for sessions" in decided.cli("check").stdout


def test_the_work_tree_the_index_and_a_range(decided):
    decided.git("switch", "-qc", "topic")
    decided.commit("One", {"one.py": "import redis\n"})
    decided.write("two.py", "import redis\n")
    decided.git("add", "two.py")
    decided.write("three é.py", "import redis\n")
    decided.write(".git/info/exclude", "ignored.py\n")
    decided.write("ignored.py", "import redis\n")
    assert [file for file, _, _ in places(decided)] == ["one.py", "three é.py", "two.py"]
    assert places(decided, staged=True) == [("two.py", 1, "forbid")]
    assert places(decided, range="main...topic") == [("one.py", 1, "forbid")]
    assert places(decided, range="topic...main") == []


def test_old_violations_renames_and_merges_pass(decided):
    decided.git("switch", "-qc", "topic")
    decided.git("switch", "-q", "main")
    decided.commit("Old", {"old.py": "import redis\n" + "".join(f"x{n} = 1\n" for n in range(20))})
    decided.git("switch", "-q", "topic")
    decided.commit("Other", {"other.py": "1\n"})
    decided.git("merge", "-q", "--no-commit", "main")
    assert places(decided) == places(decided, staged=True) == []
    decided.commit("Merge")
    (decided.path / "old.py").rename(moved := decided.path / "src/moved.py")
    assert places(decided) == []
    moved.write_text(moved.read_text().replace("redis", "redis as r"))
    decided.git("add", "-A")
    assert places(decided) == places(decided, staged=True) == []


def test_ordinary_kinds_of_file(decided, world):
    inner = world.repo("solo/vendor")
    inner.commit("Theirs", {"a.py": "import redis\n"})
    decided.write("binary.py", b"\0\nimport redis\n")
    decided.write("latin.py", b"\xef\xbb\xbfimport redis\r\n# caf\xe9\r\n")
    decided.write("huge.py", "import redis\n" + "x" * MAX_FILE)
    decided.write("wide.py", "import redis\n".encode("utf-16"))
    decided.write("notes.md", "import redis\n")
    (decided.path / "link.py").symlink_to("latin.py")
    os.mkfifo(decided.path / "pipe.py")
    for options in {}, {"staged": True}:
        decided.notices.messages.clear()
        assert places(decided, **options) == [("latin.py", 1, "forbid")]
        assert "huge.py, wide.py" in decided.notices
        (decided.path / "pipe.py").unlink(missing_ok=True)
        decided.git("add", "-A")


def test_a_repository_with_no_commit(world):
    clone = world.repo("new")
    assert clone.json("log", "--kind=decision", "--summary=No", "--body=Why.", f"--forbid={REDIS}")["trials"]
    clone.write("a.py", "import redis\n")
    assert places(clone) == [("a.py", 1, "forbid")] and places(clone, staged=True) == []


def test_our_files_and_the_records_never_fire(solo):
    record = "# Postgres\n\nStatus: Accepted\n\n## Decision\n\nWe use Postgres.\n"
    solo.commit("Record", {"adr/0001-queue.md": record})
    solo.sdk.import_records(solo.path / "adr")
    solo.decide("No redis", forbid=[{"pattern": "redis", "in": ["**"]}])
    solo.write("adr/0002-other.md", "redis\n")
    solo.write("guide.md", "redis\n")
    assert places(solo) == [("guide.md", 1, "forbid")]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--forbid", "a("], "does not compile"),
        (["--forbid", "(?<=a)b"], "look-around"),
        (["--remind", "x*"], "matches an empty line"),
        (["--forbid", ""], "matches an empty line"),
        (["--forbid", r"a\nb"], "spans lines"),
        (["--forbid", "x" * 501], "500 characters"),
        (["--forbid", r"\pL{999}\pL{999}"], "too large"),
        (["--forbid", "x", "--in", "../out"], "outside the repository"),
        (["--forbid", "x", "--in", "*.{js,ts}"], "repeat --in"),
        (["--in", "src"], "--forbid"),
        (["--forbid", "x", "--kind", "open"], "cannot have patterns"),
    ],
)
def test_bad_input_names_its_cause_and_stores_nothing(solo, options, cause):
    done = solo.cli("log", "--kind=decision", "--summary=No", "--body=Why.", *options, status=None)
    assert done.returncode and cause in done.stderr and solo.ids() == []


def test_a_bad_pattern_from_another_clone_is_reported_and_stops_nothing(solo):
    listed = [{"pattern": "a("}, {"pattern": "x*"}, {"pattern": 7}, 7, {"pattern": "QUEUE"}]
    body = f"lifeline: {json.dumps({'forbid': listed, 'remind': 'x'})}\n\nWhy."
    entry = Entry(kind="decision", author="them", summary="Theirs", body=body)
    with pytest.raises(InvalidInput):
        solo.sdk.append(entry)
    ledger = in_memory(solo, [entry])
    ledger.reporter = solo.notices
    solo.write("a.py", "QUEUE\n")
    assert [one.pattern for one in changes.check(ledger, staged=False)] == ["QUEUE"]
    assert "`a(` does not compile" in solo.notices


def test_globs_are_typed_from_the_current_folder(decided):
    options = ["--forbid=QUEUE", "--in=*.py", "--in=:!old", "--path=*.py"]
    log = ["git", "lifeline", "log", "--kind=decision", "--summary=No", "--body=Why.", *options]
    assert "src/old matches no tracked file" in run(log, decided.path / "src").stderr
    [state, _] = decided.sdk.history(kind="decision")
    assert state.forbid == [{"pattern": "QUEUE", "in": ["src/**/*.py", ":!src/old"]}]
    assert "linked to src/**/*.py" in decided.sdk.context(paths=["src/deep/new.py"]).text
    assert state.entry.id[:8] in decided.cli("why", "src/jobs.py").stdout
    assert decided.sdk.context(paths=["src/a.js"]).text == "" and not state.code_gone


def test_amending_keeps_changes_and_clears_patterns(decided):
    def now():
        state = decided.sdk.history(kind="decision")[0]
        return [(one["pattern"], *one["in"]) for one in (*state.forbid, *state.remind)]

    first = decided.rule[:8]
    for options, expected in [
        (["--summary", "Jobs in Postgres"], [(REDIS,)]),
        (["--in", "src"], [(REDIS, "src")]),
        (["--remind", "QUEUE"], [(REDIS, "src"), ("QUEUE", "src")]),
        (["--forbid", "redis", "--in", "."], [("redis", "."), ("QUEUE", "src")]),
    ]:
        decided.cli("amend", first, *options)
        assert now() == expected
    assert decided.json("amend", first, "--remind=QUEUE", "--in=src")["status"] == "duplicate"
    decided.write("a.py", f"import redis  # lifeline-allow {first}: an earlier id\n")
    assert places(decided) == [("a.py", 1, "waived")]
    decided.cli("amend", first, "--no-patterns")
    assert now() == places(decided) == []


def test_patterns_end_with_their_decision(decided):
    decided.write("src/jobs.py", BAD)
    assert places(decided) == FOUND
    decided.decide("Back to Redis", replaces=decided.rule)
    assert places(decided) == []


def test_a_records_patterns_follow_its_versions(solo):
    record = "# Postgres\n\nStatus: {}\n\n## Decision\n\nWe use Postgres{}.\n"
    solo.commit("Record", {"adr/0001-queue.md": record.format("Accepted", "")})
    solo.sdk.import_records(solo.path / "adr")
    [first] = solo.ids()
    assert solo.sdk.amend(first, forbid=REDIS).trials[0].fired == 0
    solo.commit("Edit", {"adr/0001-queue.md": record.format("Accepted", " for jobs")})
    solo.write("a.py", f"import redis\nimport redis.x  # lifeline-allow {first[:8]}: old id\n")
    assert places(solo) == [("a.py", 1, "forbid"), ("a.py", 2, "waived")]
    [latest] = {one.id for one in solo.sdk.check()}
    assert latest != first and "rules out" in solo.cli("show", latest).stdout
    solo.sdk.amend(latest, forbid=[], remind=[])
    assert places(solo) == []
    solo.sdk.amend(latest, remind="redis")
    assert places(solo)[0] == ("a.py", 1, "remind")
    solo.write("adr/0001-queue.md", record.format("Deprecated", ""))
    solo.git("commit", "-qam", "Retire")
    assert places(solo) == []


def test_a_lesson_and_an_unreviewed_decision_only_remind(solo):
    solo.sdk.log("fix", "Close the cursor", "It leaked.", forbid="cursor")
    solo.git("switch", "-qc", "topic")
    proposal = solo.sdk.acting_as("codex").log("decision", "No Redis", "Why.", forbid=REDIS)
    solo.write("a.py", "import redis\ncursor()\n")
    assert [(one.type, *one.marks) for one in solo.sdk.check()] == [
        ("remind", "unreviewed"),
        ("remind", "fix"),
    ]
    solo.sdk.approve(proposal.id)
    assert places(solo)[0] == ("a.py", 1, "forbid")
    solo.git("switch", "-q", "main")
    assert places(solo) == [("a.py", 2, "remind")]


def test_a_revert_of_the_decisions_code_is_only_reminded(solo):
    solo.commit("Redis", {"a.py": "import redis\nredis.put()\n"})
    solo.commit("Postgres", {"a.py": "import psycopg\npsycopg.put()\n"})
    solo.decide("No Redis", forbid=REDIS, commit="HEAD")
    solo.commit("Decide")
    solo.git("switch", "-qc", "topic")
    solo.git("revert", "--no-commit", "HEAD~")
    reminded = [("a.py", 1, "remind")]
    assert places(solo, staged=True) == reminded
    solo.git("commit", "-q", "--no-edit")
    assert places(solo) == reminded
    solo.git("switch", "-q", "main")
    assert places(solo, range="main...topic") == reminded


def test_the_lines_in_also_count_unless_they_are_private(laptop):
    theirs = laptop.sdk.on("org").log("decision", "No Redis", "Why.", forbid=REDIS).id
    laptop.git("config", "lifeline.also", "org")
    laptop.write("a.py", "import redis\n")
    assert places(laptop) == [] and "is private" in laptop.notices
    laptop.sdk.on("org").push()
    assert f"forbidden [org:{theirs[:8]}]" in laptop.cli("check", status=2).stdout
    assert laptop.sdk.check(allowed_lines=["ledger"]) == []


def test_every_reader_says_what_is_ruled_out(decided, tmp_path):
    decided.sdk.link(decided.rule, ["src"])
    for command in ["show", decided.rule], ["why", "src/jobs.py"], ["context"], ["context", "--path", "src"]:
        assert f"rules out: `{REDIS}`" in decided.cli(*command).stdout, command
    listed = [{"pattern": REDIS, "in": []}]
    assert (
        decided.json("show", decided.rule)["forbid"] == json.loads(next(decided.sdk.export_json()))["forbid"]
    )
    assert decided.json("show", decided.rule)["forbid"] == listed
    decided.sdk.export_site(tmp_path / "site")
    assert "Rules out" in (tmp_path / f"site/entries/{decided.rule}.html").read_text()
    reply = InProcess(decided.sdk).call(
        "append", kind="decision", summary="No", body="Why.", remind=["QUEUE"]
    )
    review = decided.cli("review").stdout
    assert "reminds at: `QUEUE`" in review and all(
        "fires on 1 of the last 3" in one for one in (reply, review)
    )


def test_a_pattern_is_replayed_over_history(solo):
    steps = ["import redis\n", "import redis\nx = 1\n", "x = 1\n# import redis\n", "import redis\r\n"]
    commits = [solo.commit("Step", {"a é.py": text, "notes.md": text}) for text in steps]
    solo.git("mv", "a é.py", "b.py")
    solo.commit("Move", {"c.py": "from redis import x\n" * 2})
    trial = solo.json("check", "--try", REDIS)
    assert (trial["commits"], trial["fired"], trial["matches"]) == (6, 3, 3)
    assert [(one["commit"], one["file"]) for one in trial["examples"][1:]] == [
        (commits[n], "a é.py") for n in (3, 0)
    ]
    assert solo.json("check", "--try", REDIS, "--in", "c.py")["fired"] == 1
    said = solo.cli("log", "--kind=decision", "--summary=No", "--body=Why.", f"--forbid={REDIS}").stderr
    assert "fires on 3 of the last 6 commits, and matches 3 lines today" in said and "over 3%" in said
    assert "does not compile" in solo.cli("check", "--try", "(", status=1).stderr


@pytest.mark.parametrize(("scope", "fired"), [("src", 1), ("src/**/*.py", 1), ("s*/*.py", 1), ("none", 0)])
def test_a_replay_within_a_folder_counts_every_commit_and_passes_a_move(solo, scope, fired):
    solo.commit("Outside", {"a.py": "import redis\n" + "x = 1\n" * 9})
    solo.commit("Inside", {"src/b.py": "import redis as b\n"})
    solo.git("mv", "a.py", "src/a.py")
    solo.commit("Move")
    assert solo.sdk.try_pattern(REDIS, [scope])[1:3] == (4, fired)


def test_a_replay_is_kept_until_there_is_a_new_commit(solo, git_calls):
    solo.commit("One", {"a.py": "import redis\n"})
    first = solo.sdk.try_pattern(REDIS)
    git_calls.clear()
    assert solo.sdk.try_pattern(REDIS) == first and not any("diff-tree" in call for call in git_calls)
    assert solo.sdk.try_pattern(REDIS, ["*.js"]).fired == 0
    solo.write("a.py", "import redis\n" * 2)
    assert solo.sdk.try_pattern(REDIS)[1:3] == (first.commits, 1) and solo.sdk.try_pattern(REDIS).matches == 2
    solo.commit("Two")
    assert solo.sdk.try_pattern(REDIS).fired == 2


def test_annotations_keep_text_as_text(solo):
    solo.decide("100% no\u202e", "One.\n::error::Two.", forbid="ghp_")
    solo.write("a,b:c.py", "t = 'ghp_" + "aB3" * 12 + "'\n")
    [line] = solo.cli("check", "--format=github", status=2).stdout.splitlines()
    assert line.startswith("::error file=a%2Cb%3Ac.py,line=1,") and "100%25 no\\u202e" in line
    assert "aB3" not in solo.cli("check", status=2).stdout


@pytest.mark.skipif(not SARIF_SCHEMA.exists(), reason="needs the SARIF schema, which .ci/run installs")
def test_sarif_follows_its_schema(decided, tmp_path):
    decided.decide("Mind the queue", remind="QUEUE")
    decided.write("a b.py", f"import redis\nQUEUE\nimport redis.x # lifeline-allow {decided.rule[:8]}: yes\n")
    (file := tmp_path / "out.sarif.json").write_text(decided.cli("check", "--format=sarif", status=2).stdout)
    [schema] = SARIF_SCHEMA.glob("sarif-2.1.0*.json")
    run(
        [sys.executable, "-m", "check_jsonschema", "--regex-variant=python", "--schemafile", schema, file],
        tmp_path,
    )
    results = json.loads(file.read_text())["runs"][0]["results"]
    assert [(one["level"], len(one["suppressions"])) for one in results] == [
        ("error", 0),
        ("note", 0),
        ("error", 1),
    ]


@pytest.mark.skipif(not shutil.which("pre-commit"), reason="needs pre-commit")
def test_the_manuals_recipe_for_pre_commit(decided):
    manual = (Path(__file__).parents[2] / "docs/checks.md").read_text("utf-8")
    decided.commit("Hook", {".pre-commit-config.yaml": manual.partition("```yaml\n")[2].partition("```")[0]})
    run(["pre-commit", "install"], decided.path)
    decided.write("src/jobs.py", BAD)
    assert "src/jobs.py:2: forbidden" in decided.try_git("commit", "-am", "Redis", status=1).stderr
    decided.write("src/jobs.py", "import psycopg\n")
    decided.git("commit", "-qam", "Postgres")


def test_a_trial_reads_crlf_and_says_when_it_matches_only_comments(solo):
    solo.commit("Add", {"a.py": "import q\r\n", "b.ts": "/**\n * @internal\n */\n"})
    assert solo.sdk.try_pattern("^import q$").fired == solo.sdk.try_pattern(r"\* @internal").fired == 1
    assert "only in comments, as in b.ts" in solo.cli("check", "--try", "@internal").stderr


def test_with_no_default_branch_it_says_what_it_left_out(decided):
    decided.git("switch", "-qc", "topic")
    decided.git("branch", "-m", "main", "elsewhere")
    assert "only uncommitted lines" in decided.cli("check").stderr
