"""Records in other markup and languages, and logs of many decisions."""

import pytest

from git_lifeline.importing.records.files import decoded, records_in
from git_lifeline.importing.records.folder import Folder
from git_lifeline.model.gist import gist

WHY = "Jobs get lost in a restart."
RST = f"\n\n.. contents::\n\nRationale\n*********\n\n{WHY}\n\n.. mystery:: x\n\nSee :term:`queue`.\n"
ADOC = f"\n\n// A comment\n[[why]]\n== Rationale\n\n{WHY}\n\n[source]\n----\nStatus: rejected\n----\n"
RECORDS = [
    ("rst", f"PEP: 7\nTitle: Use a queue\nAuthor: A,\n  B\nStatus: Draft\nCreated: 14-Mar-2024{RST}"),
    ("rst", f"Use a queue\n###########\n\n:Status: Draft\n:Date: 2024-03-14{RST}"),
    ("rst", f"7. Use a queue\n##############\n\nStatus\n******\n\n**Provisional** *2024-03-14*{RST}"),
    (
        "rst",
        "Use a queue\n###########\n\n.. list-table::\n\n   * - Last Modified\n     - 2025-01-01\n"
        f"   * - Status\n     - Draft\n   * - Created\n     - 2024-03-14{RST}",
    ),
    ("adoc", f"= Use a queue\n:toc:\n:status: Draft\n:revdate: 2024-03-14{ADOC}"),
    ("adoc", f"= Use a queue\nAn Author\nv1.0, 2024-03-14\n\nStatus:: *Draft*{ADOC}"),
    ("adoc", f'== Use a queue\n\n[cols="1h,3"]\n|===\n|Datum\n|14.03.2024\n|Status\na|Entwurf\n|==={ADOC}'),
    ("adoc", f"= Use a queue\n\n|===\n|Date |Status\n\n|2024-03-14\n|Draft\n|==={ADOC}"),
    ("md", f"---\ntitle: Use a queue\nstatus: Last Call\ncreated: 2024-03-14\n---\n## Abstract\n\n{WHY}"),
    (
        "md",
        f"# Use a queue ![](https://b.example/badge/status-draft-red)\n\nDate: 2024-03-14\n\n## Why\n{WHY}",
    ),
    ("md", f"# Use a queue\n\n状态：提议中\n日期：2024 年 3 月 14 日\n\n## 背景\n\n{WHY}"),
    ("md", f"# Use a queue\n\nДата: 14 марта 2024\n\n## Статус\n\nПредложено\n\n## Контекст\n\n{WHY}"),
    ("md", f"# Use a queue\n\nDate : 14 mars 2024\n\n## Statut\n\nProposée\n\n## Contexte\n\n{WHY}"),
]
QUEUE, CACHE = "Use a queue", "Cache pages"
LOGS = [
    f"## D-1: {QUEUE} (2024-03-14)\n- **Decision**: Postgres.\n- **Why**: {WHY}\n\n"
    f"## D-2: {CACHE} [rejected]\nNo.",
    f"## How to use\nAppend.\n## Back end\n### {QUEUE}\nDate: 2024-03-14\n\n{WHY}\n"
    f"## Rejected\n### {CACHE}\nNo.",
    f"## 2024-03-14\n- {QUEUE}. {WHY}\n## 2024-04-01\n- {CACHE} (rejected)",
    f"## 2024-03-14\n### Decision: {QUEUE}\n* Reasoning: {WHY}\n### Decision: {CACHE}\n* Status: rejected",
    f"- 2024-03-14: **{QUEUE}** — {WHY}\n- 2024-04-01: {CACHE}\n  - Status: rejected",
    f"|#|Date|Decision|Why|Status|\n|-|-|-|-|-|\n|1|2024-03-14|{QUEUE}|{WHY}||\n|2||{CACHE}||Rejected|",
    f"2024-03-14 09:00:00 - Log of updates made.\n\n*\n\n## Decision\n\n* [2024-03-14 10:00:00] - {QUEUE}\n\n"
    f"## Rationale\n\n* {WHY}\n\n---\n## Decision\n\n* {CACHE}\n\nStatus: rejected",
    f"### Decision (Code)\n[2024-03-14 10:00:00] - {QUEUE}\n\n**Rationale:**\n{WHY}\n\n"
    f"[2024-04-01 10:00:00] - {CACHE} (rejected)\n\n## [YYYY-MM-DD] - [Title]\nDecision: ...",
    f"[2024-01-01 09:00:00] - Created the log file\n\n## Design decisions\n\n"
    f"1. [2024-03-14] **{QUEUE}**\n   - Why: {WHY}\n2. [2024-04-01] **{CACHE}** (rejected)",
    f"What we chose.\n2024-01-01 09:00:00 - Tidied up.\n\n## {QUEUE}\nDate: 2024-03-14\n\n{WHY}\n"
    f"## {CACHE}\nStatus: rejected",
    f"* Notes\n[2024-03-14 10:00:00] - What changed:\n\n## Decision:\n- {QUEUE}\n\n## Rationale:\n- {WHY}\n"
    f"[2024-04-01 10:00:00] - {CACHE} (rejected)",
    f"## 2024-03-14\n- **{QUEUE}.** {WHY}\n## 2024-04-01\n### {CACHE} (rejected)\nNo.",
    f"## Next up\n- Rest\n## Decisions\n- **{QUEUE}**: {WHY}\n  Date: 2024-03-14\n## Rejected\n- {CACHE}",
    f"Append only.\n# Decision 1\nTitle\n\n{QUEUE}\n\nDate: 2024-03-14\n\nWhy: {WHY}\n"
    f"# ~~Decision 2: {CACHE}~~ (rejected)\nNo.\n# ADR-NNN: Name\nStatus: Proposed | Accepted",
    f"## Decisions\n|#|Title|\n|-|-|\n|1|Queue|\n## D-1: {QUEUE} (2024-03-14)\n{WHY}\n## Rejected\n- {CACHE}",
]


def facts(record):
    return record.title, record.verdict.status, record.date and record.date.date().isoformat()


@pytest.mark.parametrize(("suffix", "text"), RECORDS)
def test_a_record_gives_its_facts_and_its_reason(suffix, text, capsys):
    [record] = records_in(f"0007-x.{suffix}", text)
    assert facts(record) == (QUEUE, "proposed", "2024-03-14")
    assert gist(record.title, record.text).short == WHY and not capsys.readouterr().err


@pytest.mark.parametrize("text", LOGS)
def test_a_log_gives_each_decision(text):
    queue, cache = records_in("DECISIONS.md", f"# Decisions\n\n{text}")
    assert (facts(queue), facts(cache)[:2]) == ((QUEUE, "unmarked", "2024-03-14"), (CACHE, "rejected"))
    assert gist(queue.title, queue.text).reason == WHY
    saved = f"\ufeff\n# Decisions\n\n{text}\n\n".replace("\n", "\r\n").encode()
    assert records_in("decisions.MD", decoded(saved))[0].text == queue.text


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("0001-design-decisions.md", "# Design decisions\n## Status\nAccepted\n## Decision\nKeep them."),
        ("decision.md", "# Use a queue\n## Context\nLost jobs.\n## Decision\nPostgres."),
        ("queue.md", "# Queue\n## Option A\nDecision: no\n## Option B\nDecision: yes"),
        (
            "queue.md",
            "# Queue\nStatus: accepted\n## 2024-01-01: One\nDecision: a\n## 2024-01-02: Two\nDecision: b",
        ),
    ],
)
def test_a_single_record_is_not_split(name, text):
    assert [record.text for record in records_in(name, text)] == [text]


@pytest.mark.parametrize("title", ["DECISIONS.md", "Decision log - shop", "The shop"])
def test_a_logs_title_is_no_decision(title):
    [record] = records_in("DECISIONS.md", f"# {title}\n\nAppend only.\n\n# ADR-1: {QUEUE}\n\n{WHY}")
    assert (record.title, record.unread) == (QUEUE, [])


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("## Change Log\n- [pending](https://a.example) (2024-01-01)", "proposed"),
        ("## Change Log\n- approved (2024-03-01)\n- deprecated (2024-02-01)", "accepted"),
        ("## Change Log\n- approved (2024-01-01)\n- deprecated (2024-02-01)", "deprecated"),
        ("## Change Log\n- 2024-01-01: Rejected the second option", "unmarked"),
        ("Status: accepted\n## Change Log\n- deprecated (2024-02-01)", "accepted"),
        ("## Context\nA job fails.\n\nStatus: rejected", "unmarked"),
        ("## Decision\nA failed job shows:\n\nStatus: rejected", "unmarked"),
        ("Status: Draft (=> Accepted)", "proposed"),
        ("Status: Draft -> Accepted", "accepted"),
    ],
)
def test_a_status_is_the_records_own_and_its_present_one(text, status):
    assert records_in("1-a.md", f"# A\n{text}")[0].verdict.status == status


@pytest.mark.parametrize("date", ["14/03/2024", "14 de março de 2024"])
def test_a_portuguese_date_is_no_reason(date):
    assert (
        gist(QUEUE, f"# {QUEUE}\n\nData: {date}\n\n## Contexto\n\n{WHY}\n\n## Decisão\n\nFila.").reason == WHY
    )


def test_an_index_of_other_files_holds_no_decisions():
    assert records_in("decisions.md", "|ADR|Title|\n|-|-|\n|[1](0001-a.md)|A|") == []
    assert records_in("decisions.md", "# Decisions\n\n- [A](0001-a.md)") == []


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("1-a.rst", "A\n=\n\n:Status: Superseded by :doc:`2-b`"),
        ("1-a.adoc", "= A\n\n== Status\nSuperseded by xref:2-b.adoc[B]"),
        ("1-a.md", "# A\n\n状态：已被ADR-2取代"),
        ("1-a.md", "# A\n\nステータス: ADR-2により置き換え"),
    ],
)
def test_a_successor_is_found(name, text):
    [old], [new] = records_in(name, text), records_in(f"2-b{name[3:]}", "B")
    assert Folder([old, new]).successors(old) == [new.name]


@pytest.mark.parametrize(
    "prose",
    [
        "The feed is frozen and\ndeprecated.",
        "This endpoint is deprecated.",
        "Supersedes ADR-1 (now deprecated)",
    ],
)
def test_prose_about_something_else_retires_nothing(prose):
    assert records_in("2-b.md", f"# B\n## Status\nAccepted\n\n{prose}")[0].verdict.status == "accepted"


def test_restructuredtext_reads_no_other_file(tmp_path):
    (other := tmp_path / "other").write_text("Private words")
    directives = (
        f".. include:: {other}\n\n.. raw:: html\n   :file: {other}\n\n.. csv-table::\n   :file: {other}"
    )
    assert "Private" not in records_in("1-a.rst", f"A\n=\n\n{directives}")[0].text
