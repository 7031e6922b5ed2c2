import pytest

VAGUE = "which zookeeper earns the highest salary in europe"


@pytest.fixture
def notes(solo):
    for number in range(5):
        solo.sdk.log("note", f"Meeting {number}", "We talked for a long time. " * 150 + "Zookeeper came up.")
    return solo


def test_the_command_says_that_it_is_unsure_and_labels_three(notes):
    first, *rest = notes.cli("recall", VAGUE).stdout.splitlines()
    assert first.startswith("Unsure") and "does not mean that nothing was decided" in first
    assert ["(weak match, note)" in line for line in rest if line.startswith("[")] == [True] * 3
    assert "weak" not in notes.cli("recall", "zookeeper").stdout


def test_programs_get_weak_matches_only_by_asking(notes):
    assert notes.json("recall", VAGUE) == notes.sdk.recall(VAGUE) == []
    assert [hit["weak"] for hit in notes.json("recall", VAGUE, "--weak")] == [True] * 3
    assert [hit.weak for hit in notes.sdk.recall(VAGUE, 2, weak=True)] == [True] * 2
    assert [hit.weak for hit in notes.sdk.recall("zookeeper", weak=True)] == [False] * 5
    assert "Relevant to" not in notes.sdk.context(query=VAGUE).text


@pytest.mark.parametrize("query", ["the best pizza in the world", "zookeepr salary europe tax rates"])
def test_without_a_shared_word_there_is_nothing(notes, query):
    assert notes.sdk.recall(query, weak=True) == []


def test_a_confident_line_hides_the_weak_matches_of_others(notes):
    notes.cli("log", "--line", "draft", "--kind", "note", "--summary", "Zookeeper", "--body", "Long. " * 900)
    assert [hit.weak for hit in notes.sdk.recall(VAGUE, all_lines=True, weak=True)] == [True] * 3
    notes.cli("log", "--line", "draft", "--kind", "note", "--summary", VAGUE, "--body", "Nobody knows.")
    assert {hit.line for hit in notes.sdk.recall(VAGUE, all_lines=True, weak=True)} == {"draft"}
