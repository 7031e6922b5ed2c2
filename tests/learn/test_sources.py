import json
import random
import textwrap

import pytest

from git_lifeline import InvalidInput
from git_lifeline.model.sources import holds
from tests.server.clients import InProcess
from tests.world import sync

RULE = "Tests must never sleep, because it makes them flaky."
GUIDE = f"# Rules\n\n{RULE}\n\nBe kind.\n"
CITED = {"source": "GUIDE.md", "quote": "must never sleep, because"}
LOG = "log", "--kind", "decision", "--summary", "No sleeping", "--body", "It made the suite flaky."


def rule(clone, source=CITED, **more):
    return clone.decide("No sleeping", sources=[source], forbid=[r"sleep\("], **more)


@pytest.fixture
def guided(solo):
    solo.commit("Write a guide", {"GUIDE.md": GUIDE, "src/a.py": "x = 1\n"})
    return solo


def test_a_quote_is_found_however_it_is_wrapped_and_commented():
    chance = random.Random(1)
    for _ in range(200):
        mark, end = (
            chance.choice(["# ", "//", "  /// ", " * ", "-- ", "> ", "\t", ";; "]),
            chance.choice(["\n", "\r\n"]),
        )
        text = end.join(mark + line for line in textwrap.wrap(RULE, chance.randrange(9, 60)))
        words = RULE.split()
        start = chance.randrange(len(words) - 2)
        part = words[start : chance.randrange(start + 3, len(words) + 1)]
        assert holds(text, " ".join(part)) and holds(RULE, text)
        assert not holds(text, " ".join([part[0], *part[2:]]))


def test_part_of_a_word_is_no_quote_and_chinese_wraps_anywhere():
    assert not holds("It is unsafe to call", "safe to call")
    assert holds("# 测试不能\n# 休眠。", "测试不能休眠")


def test_a_file_a_message_and_a_diff_can_be_cited(guided):
    fix = guided.commit("Fix the wait\n\nPolling is\nquicker.", {"src/a.py": "x = poll(\n    1)\n"})
    given = [
        "GUIDE.md:3: never sleep",
        f"{fix[:8]}: Polling is quicker",
        "HEAD: x = poll( 1)",
        "a.py: x = poll(",
    ]
    options = [part for one in given for part in ("--source", one)]
    guided.path /= "src"
    id_ = guided.json(*LOG, *options)["id"]
    names = [one["source"] for one in guided.json("show", id_)["sources"]]
    assert names == ["GUIDE.md", fix, fix, "src/a.py"]
    assert f"source: {fix[:12]}: Polling is quicker" in guided.cli("show", id_).stdout


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("GUIDE.md: Tests must always sleep", "does not have the quote"),
        ("HEAD: Tests must always sleep", "does not have the quote"),
        ("notes.txt: mine", "no tracked file and no commit"),
        ("../outside.txt: mine", "no tracked file and no commit"),
        ("link.txt: mine", "no tracked file and no commit"),
        ("src: x = 1", "no tracked file and no commit"),
        ("--all: Start", "no tracked file and no commit"),
        ("LIFELINE.md: Earlier", "the ledger's own file"),
        ("GUIDE.md", "needs a file or a commit, and a quote"),
        ("GUIDE.md: #", "needs a file or a commit, and a quote"),
        ("GUIDE.md: " + "a " * 600, "1,000 characters"),
    ],
)
def test_a_false_source_stores_nothing(guided, source, cause):
    earlier = guided.decide("Earlier")
    guided.write("../outside.txt", "mine")
    (guided.path / "link.txt").symlink_to("../outside.txt")
    guided.commit()
    guided.write("notes.txt", "mine")
    assert cause in guided.cli(*LOG, "--source", source, status=1).stderr
    assert cause in guided.cli("amend", earlier, "--source", source, status=1).stderr
    assert guided.ids() == [earlier]


def test_neither_the_body_nor_the_ledgers_commits_get_round_the_check(guided):
    false = json.dumps({"sources": [{"source": "GUIDE.md", "quote": "Sleep at will"}]})
    with pytest.raises(InvalidInput, match="does not have the quote"):
        guided.decide("Sleep", f"lifeline: {false}\n\nIt is simple.")
    guided.decide("Earlier")
    ledger = guided.git("for-each-ref", "--count=1", "--format=%(objectname)", "refs/lifeline/")
    with pytest.raises(InvalidInput, match="no tracked file and no commit"):
        rule(guided, f"{ledger}: Earlier")


def test_review_and_the_site_give_the_source(guided, tmp_path):
    given = {"kind": "decision", "summary": "No sleeping", "body": "It made the suite flaky."}
    assert "proposed" in InProcess(guided.sdk).call("append", **given, sources=[CITED])
    assert "source: GUIDE.md: must never sleep, because" in guided.cli("review").stdout
    guided.cli("approve", "all")
    guided.sdk.export_site(tmp_path / "site")
    assert "must never sleep, because</q>" in next((tmp_path / "site/entries").iterdir()).read_text()


def test_a_rule_whose_quote_is_gone_only_reminds_until_it_is_amended(guided):
    id_ = rule(guided)
    guided.commit("Reword", {"GUIDE.md": "Be kind.\n"})
    guided.write("src/b.py", "sleep(1)\n")
    [found] = guided.json("check")
    assert (found["type"], found["marks"]) == ("remind", ["source gone"])
    for command in ("context",), ("show", id_), ("recall", "sleeping"), ("history",), ("exam",):
        assert "source gone" in guided.cli(*command).stdout, command
    assert guided.json("learn")[0].items() >= {"type": "stale", "source": id_}.items()
    guided.sdk.amend(id_, gist="It still makes them flaky.")
    assert guided.json("check", status=2)[0]["type"] == "forbid"
    assert "source gone" not in guided.cli("context").stdout


def test_a_quote_that_moves_or_comes_back_is_not_gone(guided):
    id_ = rule(guided)
    steps = [
        ({"GUIDE.md": "", "src/a.py": "# Tests must never\r\n# sleep, because of CI\r\n"}, False),
        ({"src/a.py": ""}, True),
        ({"other.txt": "more"}, True),
        ({"docs/new.md": GUIDE}, False),
    ]
    for files, is_gone in steps:
        guided.commit("Move", files)
        assert bool(guided.sdk.show(id_).source_gone) == is_gone


def test_only_the_default_branch_counts(laptop, desktop):
    laptop.commit("Write a guide", {"GUIDE.md": GUIDE})
    id_ = rule(laptop)
    laptop.commit()
    laptop.git("push", "-q", "--no-verify")
    laptop.git("switch", "-qc", "topic")
    laptop.commit("Reword", {"GUIDE.md": "Never print in a library.\n"})
    new = laptop.decide("No printing", sources=["GUIDE.md: Never print"])
    assert not laptop.sdk.show(id_).source_gone and not laptop.sdk.show(new).source_gone
    assert "removes the quote that it rests on" in laptop.cli("why", "--range", "main..topic").stdout
    laptop.git("push", "-q", "--no-verify", "origin", "topic:main")
    sync(laptop, desktop)
    desktop.git("fetch", "-q")
    assert desktop.sdk.show(id_).source_gone == [CITED]


def test_a_shallow_clone_sees_it_too(world, origin, laptop):
    laptop.commit("Write a guide", {"GUIDE.md": GUIDE})
    id_ = rule(laptop)
    laptop.commit("Reword", {"GUIDE.md": "Be kind.\n"})
    laptop.git("push", "-q", "--no-verify")
    sync(laptop)
    assert world.clone(origin, "shallow", "--depth=1", "--no-local").sdk.show(id_).source_gone


def test_an_agent_gives_a_record_a_gist_paths_patterns_and_proof_as_one_proposal(laptop, desktop):
    record = (
        "# 1. Poll in tests\n\n## Status\n\nAccepted\n\n## Decision\n\nWe poll, because sleeping is flaky.\n"
    )
    laptop.commit("Decide", {"adr/0001-poll.md": record, "GUIDE.md": GUIDE, "src/a.py": "", "old/a.py": ""})
    laptop.cli("migrate", "--from", "adr")
    [id_] = laptop.ids()
    laptop.sdk.link(id_, ["old"])
    given = {"gist": "Sleeping is flaky.", "paths": ["src"], "forbid": [r"sleep\("], "sources": [CITED]}
    assert InProcess(laptop.sdk).call("amend", id=id_[:8], **given).startswith("proposed")
    sync(laptop, desktop)
    [proposal] = desktop.sdk.review()
    desktop.sdk.approve(proposal.entry.id)
    state = desktop.sdk.show(id_)
    assert (state.gist, state.sources, len(state.forbid)) == ("Sleeping is flaky.", [CITED], 1)
    assert "Poll in tests" in desktop.sdk.context(paths=["src/a.py"]).text
    assert "Poll in tests" not in desktop.sdk.context(paths=["old/a.py"]).text
    desktop.cli("amend", id_, "--no-sources")
    assert not desktop.sdk.show(id_).sources and desktop.sdk.show(id_).forbid


def test_a_proposed_amendment_that_keeps_a_pin_reaches_other_clones(laptop, desktop):
    id_ = laptop.decide("No sleeping")
    laptop.sdk.pin(id_)
    new = laptop.sdk.acting_as("codex").amend(id_, gist="It is flaky.").id
    sync(laptop, desktop)
    desktop.sdk.approve(new)
    assert desktop.sdk.show(new).pinned


def test_a_quote_that_was_never_committed_counts_only_while_the_work_tree_has_it(guided):
    guided.write("GUIDE.md", "Invented words.\n")
    id_ = rule(guided, "GUIDE.md: Invented words")
    draft = guided.sdk.log("decision", "Other", RULE, sources=["GUIDE.md: Invented"], propose=True).id
    assert not guided.sdk.show(id_).source_gone and "source gone" not in guided.cli("review").stdout
    guided.git("checkout", "GUIDE.md")
    assert guided.sdk.show(id_).source_gone and "source gone" in guided.cli("review", draft).stdout


def test_emphasis_is_no_change_and_an_export_is_no_source(guided):
    id_ = rule(guided, 'GUIDE.md: "must never sleep"')
    guided.sdk.export_site(guided.path / "site")
    guided.commit("Stress it", {"GUIDE.md": GUIDE.replace("never", "**never**")})
    assert not guided.sdk.show(id_).source_gone
    guided.commit("Reword", {"GUIDE.md": "Be kind.\n"})
    assert guided.sdk.show(id_).source_gone


def test_a_push_cannot_switch_off_the_rule_that_it_breaks(laptop):
    laptop.commit("Write a guide", {"GUIDE.md": GUIDE})
    rule(laptop)
    laptop.git("push", "-q", "--no-verify")
    laptop.commit("Wait\n\nLifeline: it is simpler", {"GUIDE.md": "Be kind.\n", "src/b.py": "sleep(1)\n"})
    result = laptop.try_git("push")
    assert result.returncode and "src/b.py" in result.stderr
