import errno
import multiprocessing
import os
import random
import shutil
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import pytest

from git_lifeline import files
from git_lifeline.recall import analysis, index

WORDS = ["queue", "cache", "retry", "vendor", "token", "cluster", "maxRetry", "migration", "迁移", "café"]
QUERIES = ["queue", "vendor retries", "clustr token", "migr", "max_retry 迁移"]


def texts(count):
    pick = random.Random(count)
    return [
        f"{pick.choice(WORDS)} {n}\n{' '.join(pick.choices(WORDS, k=pick.randrange(60)))}"
        for n in range(count)
    ]


def answers(ledger, folder=None):
    searcher = ledger.searcher(folder)
    found = [list(searcher.search(query)) for query in QUERIES]
    assert all(found)
    return found


def segments(folder):
    return sorted((folder / "index").iterdir())


@pytest.mark.parametrize("seed", range(3))
def test_answers_do_not_depend_on_how_the_index_grew(shelf, tmp_path, monkeypatch, seed):
    expected = answers(shelf(*texts(80)))
    monkeypatch.setattr(index, "_LARGEST", 7 + 40 * seed)
    pick = random.Random(seed)
    ledger = shelf()
    for text in pick.sample([*texts(80), None, None, None], 83):
        ledger.add(text)
        if pick.random() < 0.2:
            ledger.matches("queue", tmp_path)
    assert answers(ledger, tmp_path) == expected


def test_scores_are_whooshs_bm25f(shelf):
    from git_lifeline.recall import library  # noqa: F401, I001  (it filters Whoosh's warnings)
    from whoosh import fields, query
    from whoosh.filedb.filestore import RamStorage

    # Under eleven words, Whoosh does not round lengths. With one term and one field, IDF is a common factor.
    ledger = shelf(
        *(f"Entry\n{'queue ' * hits}{'filler ' * rest}" for hits in (1, 2, 4) for rest in (0, 3, 6))
    )
    stock = RamStorage().create_index(fields.Schema(id=fields.STORED, body=fields.TEXT), f"t{os.getpid()}")
    with stock.writer() as writer:
        for document in ledger.slots:
            writer.add_document(id=document.id, body=document.body)
    with stock.searcher() as searcher:
        theirs = {hit["id"]: hit.score for hit in searcher.search(query.Term("body", "queue"))}
    ratios = [match.score / theirs[match.id] for match in ledger.matches("queue")]
    assert ratios == pytest.approx([ratios[0]] * 9)


def test_only_new_documents_are_read(shelf, tmp_path):
    ledger = shelf(*texts(50))
    answers(ledger, tmp_path)
    ledger.add("Zookeeper is gone")
    assert ledger.ask("zookeeper", folder=tmp_path) == ["Zookeeper is gone"]
    answers(ledger, tmp_path)
    assert ledger.read == 51


def test_single_appends_leave_few_segments(shelf, tmp_path):
    ledger = shelf()
    searcher = ledger.searcher(tmp_path)
    for text in texts(100):
        ledger.add(text)
        list(searcher.search("queue"))
    assert len(segments(tmp_path)) <= 7
    assert ledger.read < 1000


def test_a_new_epoch_starts_again(shelf, tmp_path):
    ledger = shelf("Old queue")
    searcher = ledger.searcher(tmp_path)
    assert list(searcher.search("old"))
    ledger.epoch, ledger.slots = "second", shelf("New queue").slots
    assert not list(searcher.search("old"))
    assert ledger.ask("queue", folder=tmp_path) == ["New queue"]
    assert len(segments(tmp_path)) == 1


def flip(data):
    middle = len(data) // 2
    return data[:middle] + bytes([data[middle] ^ 1]) + data[middle + 1 :]


@pytest.mark.parametrize(
    "damage", [flip, lambda data: data[:-1], lambda data: b"", lambda data: bytes(len(data))]
)
def test_only_a_damaged_segment_is_rebuilt(shelf, tmp_path, monkeypatch, damage):
    monkeypatch.setattr(index, "_LARGEST", 10)
    ledger = shelf(*texts(30))
    expected = answers(ledger, tmp_path)
    path = segments(tmp_path)[1]
    before = path.stat()
    path.write_bytes(damage(path.read_bytes()))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert answers(ledger, tmp_path) == answers(ledger, tmp_path) == expected
    assert ledger.read == 40


def test_a_segment_under_another_name_is_not_trusted(shelf, tmp_path, monkeypatch):
    monkeypatch.setattr(index, "_LARGEST", 10)
    ledger = shelf(*texts(20))
    expected = answers(ledger, tmp_path)
    shutil.copy(*segments(tmp_path))
    assert answers(ledger, tmp_path) == expected


@pytest.mark.parametrize("maker", [(analysis, "VERSION"), (sys.implementation, "cache_tag")])
def test_another_makers_index_is_replaced(shelf, tmp_path, monkeypatch, maker):
    ledger = shelf(*texts(20))
    with monkeypatch.context() as patch:
        patch.setattr(*maker, "other")
        expected = answers(ledger, tmp_path)
    assert answers(ledger, tmp_path) == expected
    assert (ledger.read, len(segments(tmp_path))) == (40, 1)


def test_locks_and_leftovers_stop_nothing(shelf, tmp_path):
    ledger = shelf(*texts(20))
    (tmp_path / "index").mkdir()
    (tmp_path / "index" / ".lifeline-0.tmp").write_bytes(b"from a killed process")
    with files.locked(tmp_path / "index" / "MAIN_WRITELOCK"):
        assert answers(ledger, tmp_path) == answers(ledger)
    assert not list(tmp_path.rglob("*.tmp"))


def test_an_unwritable_folder_still_serves_what_it_has(shelf, tmp_path, monkeypatch):
    def refuse(*_):
        raise OSError(errno.EROFS, "Read-only file system")

    ledger = shelf(*texts(50)[:45])
    answers(ledger, tmp_path)
    stored = segments(tmp_path)
    monkeypatch.setattr(files, "replace", refuse)
    ledger.add(*texts(50)[45:])
    assert answers(ledger, tmp_path) == answers(shelf(*texts(50)))
    assert (ledger.read, segments(tmp_path)) == (50, stored)


def test_a_folder_that_cannot_exist(shelf, tmp_path):
    (tmp_path / "file").touch()
    assert answers(shelf(*texts(20)), tmp_path / "file") == answers(shelf(*texts(20)))


def test_reindex_reads_everything_again_with_progress(shelf, tmp_path):
    ledger = shelf(*texts(20), None)
    expected = answers(ledger, tmp_path)
    assert ledger.searcher(tmp_path).reindex() == 20
    assert answers(ledger, tmp_path) == expected
    assert ledger.tracked == [("Indexing", 21)] * 2


def test_threads_share_a_searcher(shelf, tmp_path):
    ledger = shelf(*texts(200))
    searcher = ledger.searcher(tmp_path)
    with ThreadPoolExecutor(8) as pool:
        found = list(pool.map(lambda query: list(searcher.search(query)), QUERIES * 8))
    assert ledger.read == 200
    assert found == answers(ledger) * 8


def test_processes_at_different_positions_share_a_folder(shelf, tmp_path):
    if "fork" not in multiprocessing.get_all_start_methods():
        pytest.skip("the workers inherit this module")
    ledgers = [shelf(*texts(60)[:count]) for count in random.Random(0).choices(range(20, 61), k=24)]
    with ProcessPoolExecutor(4, multiprocessing.get_context("fork")) as pool:
        found = list(pool.map(answers, ledgers, [tmp_path] * len(ledgers)))
    assert found == [answers(ledger) for ledger in ledgers]
