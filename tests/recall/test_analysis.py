import hashlib
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from git_lifeline.recall import analysis
from git_lifeline.recall.analysis import stem, words
from git_lifeline.recall.word_lists import MORE_GRAMMAR, STOP

CUTS = {
    "The Café, STRAẞE and Łódź": "cafe strasse lodz",
    "cafe\u0301 ｆｕｌｌ ﬁle": "cafe full file",
    "src/auth.py": "src auth py",
    "max_retry_count": "maxretrycount max retry count",
    "HTTPServer continueOnError": "httpserver http server continueonerror continue error",
    "URLs S3 utf8": "urls s3 utf8 utf 8",
    "C++17, C# and issue#12": "c++ 17 c# issue 12",
    "v3.11.4 isn’t Git's": "3.11.4 git",
    "用Redis缓存": "用 redis 缓 存 缓存",
    "データ 한글": "デ ー タ デー ータ 한 글 한글",
    "हिन्दी Привет": "हिन्दी привет",
    "não é a migração": "nao e migracao",
    "x" * 100: "x" * 64,
}


@pytest.mark.parametrize(("text", "expected"), CUTS.items())
def test_text_is_cut_and_folded(text, expected):
    assert list(words(text)) == expected.split()


@pytest.mark.parametrize("pair", ["cache caches", "migrate migrating", "fila filas"])
def test_inflections_share_a_term(pair):
    assert len({stem(word) for word in pair.split()}) == 1


@pytest.mark.parametrize("word", ["dns", "tls", "https", "css", "js", "k8s", "sms", "sys"])
def test_a_final_s_is_not_always_a_plural(word):
    assert stem(word) != stem(word[:-1])


def test_a_word_starts_as_the_beginning_of_its_stem_says():
    text = "".join(path.read_text("utf-8") for path in (Path(__file__).parents[2] / "docs").glob("*.md"))
    for word in {*words(text), "dying", "skies", "idly", "ability", "sensibility", "relational"}:
        assert word.startswith(analysis.beginnings([stem(word)]))


def test_the_version_rises_when_analysis_changes():
    """Otherwise old indexes would be read with new rules."""
    output = repr(
        (sorted(STOP.union(*MORE_GRAMMAR.values())), [[stem(word) for word in words(text)] for text in CUTS])
    )
    assert (analysis.VERSION, hashlib.sha256(output.encode()).hexdigest()[:8]) == (6, "998c5a05")


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.text(st.characters(exclude_categories=())))
def test_any_text_gives_terms_that_can_be_stored(text):
    assert all(0 < len(stem(word).encode()) <= 256 for word in words(text))
