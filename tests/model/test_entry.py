import pytest
from hypothesis import given

from git_lifeline import Entry, LifelineError, estimate_tokens
from git_lifeline.model import blob
from git_lifeline.model import body as bodies
from git_lifeline.model.secrets import SecretFound, refuse_secrets
from git_lifeline.store.schema import check
from tests.strategies import entries

ID = "ab" * 32


def test_ids_match_lifeline_context():
    first = Entry(kind="decision", author="me", summary="DB: PostgreSQL", body="ACID for audit.")
    second = Entry(kind="note", author="zé", summary="日本", body="  a\r\nb \n", parents=["f" * 64, first.id])
    assert first.id == "4be2d4c408f5573eca8b3e40c8fba0355148d1196187af4d5abb9618db96e8a4"
    assert second.id == "8528e00222f4af0c7bda86c7d9cbb8ce14ec0a72a8e4a5a788e981e5ea450d61"
    assert not Entry(kind="note", author="me", summary="s", id=first.id).verify()


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"kind": "decison"}, "not a kind"),
        ({"summary": "x" * 1001}, "1,000 characters"),
        ({"body": "é" * (1 << 19) + "x"}, "1 MiB"),
        ({"parents": [f"{n:064x}" for n in range(1001)]}, "1,000"),
        ({"parents": ["abcd"]}, "full ids"),
        ({"summary": 7}, "must be text"),
        ({"body": "\udc80"}, "UTF-8"),
    ],
)
def test_invalid_fields_are_refused_with_the_cause(fields, cause):
    with pytest.raises(LifelineError, match=cause):
        Entry(**{"kind": "note", "author": "me", "summary": "s"} | fields)


@given(entries)
def test_any_entry_survives_its_blob(entry):
    assert check(blob.encode(entry), is_record=False).value == entry == blob.decode(blob.encode(entry))


@pytest.mark.parametrize(
    ("body", "thread"),
    [
        ("thread: auth\n\nWhy.", "auth"),
        ("thread: auth\r\ngoal:\r\n  - x", "auth"),
        (f"pin: {ID}\nthread: a/b", "a/b"),
        ("Why.\n\nlabels:\n  thread: 日本", "日本"),
        ("thread: one\n\nthread: two", "one"),
        ("paths:\n  - a.py\n\nthread: blocked", "main"),
        ("The worker hung.\nthread: blocked", "main"),
        ("pin: GPIO4 floating\nthread: blocked", "main"),
        ("thread: two words", "main"),
    ],
)
def test_a_thread_is_declared_only_in_the_leading_block_or_labels(body, thread):
    assert bodies.thread_of("note", body) == thread


def test_lists_continue_over_indented_lines():
    assert bodies.items("next:\n  - one\n    more\n\n  - two\nProse.\n  - not this", "next") == [
        "one more",
        "two",
    ]


@pytest.mark.parametrize(
    "secret",
    [
        "AKIA" + "A1" * 8,
        "ghp_" + "a1" * 18,
        "-----BEGIN OPENSSH " + "PRIVATE KEY-----",
        "sk-ant-" + "a1-" * 15,
    ],
)
def test_credentials_are_spotted(secret):
    with pytest.raises(SecretFound):
        refuse_secrets(f"key={secret}\n")


def test_ordinary_text_is_no_credential():
    assert (
        refuse_secrets(f"risk-{ID} task-proj-{'x' * 40} in ASIA; ghp_ tokens; -----BEGIN CERTIFICATE") is None
    )


def test_the_token_estimate_matches_lifeline_context():
    assert estimate_tokens("Hello, world!") == 6
    assert estimate_tokens("decisão 2026 日本語 snake_case_name") == 12
