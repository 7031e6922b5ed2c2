from pathlib import Path

from git_lifeline.recall import query, ranking
from git_lifeline.recall.query import load_synonyms


def test_a_related_word_raises_an_entry_but_not_above_the_word_itself(shelf):
    texts = ["Wipe old invoices", "Delete old invoices", "Print old invoices"]
    found = shelf(*texts).matches("wipe invoices")
    assert shelf(*texts).ask("wipe invoices") == texts
    assert found[0].score > found[1].score > found[2].score


def test_a_related_word_alone_is_only_a_weak_match(shelf):
    ledger = shelf("Delete old invoices", "Print new labels")
    assert ledger.matches("wipe") == []
    (match,) = ledger.matches("wipe", weak=True)
    assert (match.id, match.weak) == (ledger.slots[0].id, True)


def test_a_confident_answer_is_not_padded_with_related_words(shelf):
    assert shelf("Wipe the disks", "Delete old invoices").ask("wipe") == ["Wipe the disks"]


def test_a_very_common_related_word_is_passed_over(shelf, monkeypatch):
    monkeypatch.setattr(ranking, "_COMMON", 1)
    ledger = shelf("Delete old invoices", "Delete new labels", "Erase the tapes")
    assert [match.id for match in ledger.matches("wipe", weak=True)] == [ledger.slots[2].id]


def test_every_line_of_the_list_is_a_group(shelf):
    reporter = shelf()
    groups = load_synonyms(Path(query.__file__).with_name("related_words.txt"), reporter)
    assert (groups, reporter.notices) == (query.related_words(), [])
    assert groups
