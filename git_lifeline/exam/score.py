"""Scoring a line: could a newcomer learn from it what this is, why, and what comes next?"""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from datetime import timedelta
from typing import Any

from git_lifeline.brief.build import OPEN, PENDING, RECENT, STALE, UNDONE, brief, budget_of
from git_lifeline.brief.changed import TITLE as CHANGED
from git_lifeline.exam.reach import Reach
from git_lifeline.git import worktree
from git_lifeline.ledger.marks import Marker
from git_lifeline.ledger.open import Ledger
from git_lifeline.ledger.verify import verify
from git_lifeline.model import body as bodies
from git_lifeline.model import text, when
from git_lifeline.model.prose import substance
from git_lifeline.model.row import Row
from git_lifeline.model.sources import name_of
from git_lifeline.store import patterns, waiting

_GRADES = {"A": 90, "B": 75, "C": 60, "D": 40, "F": 0}
_FRESHNESS = {7: 10, 30: 7, 90: 3}
_STALE_OPEN = 45
_STALE_PENDING = 30
_MAX_GAPS = 10
_RECENT = 200


@dataclass(frozen=True, slots=True)
class Gap:
    message: str
    command: str
    """What mends it. Words in quotes are for the reader to fill in."""
    ids: Sequence[str] = ()


@dataclass(frozen=True, slots=True)
class Dimension:
    name: str
    points: int
    max: int
    detail: str
    gaps: Sequence[Gap] = ()


@dataclass(frozen=True, slots=True)
class Exam:
    dimensions: Sequence[Dimension]
    failed: bool
    """The ledger does not verify, so nothing earns points."""

    @property
    def score(self) -> int:
        return sum(dimension.points for dimension in self.dimensions)

    @property
    def grade(self) -> str:
        return next(grade for grade, floor in _GRADES.items() if self.score >= floor)


def exam_json(exam: Exam) -> dict[str, Any]:
    gaps = [(dimension.name, gap) for dimension in exam.dimensions for gap in dimension.gaps]
    keys = "name", "points", "max", "detail"
    return {
        "score": exam.score,
        "grade": exam.grade,
        "failed": exam.failed,
        "dimensions": [{key: getattr(one, key) for key in keys} for one in exam.dimensions],
        "suggestions": [f"{gap.message}: {gap.command}" for _, gap in gaps],
        "gaps": [{"dimension": name, **asdict(gap)} for name, gap in gaps],
    }


def exam_lines(exam: Exam) -> Iterator[str]:
    yield f"Score {exam.score}/100, grade {exam.grade}"
    for dimension in exam.dimensions:
        yield f"  {dimension.name:12}{dimension.points:3}/{dimension.max}  {text.one_line(dimension.detail)}"
    if gaps := [gap for dimension in exam.dimensions for gap in dimension.gaps]:
        yield from ("", "Gaps:")
        for gap in gaps:
            yield f"  {text.one_line(gap.message)}"
            yield f"    {gap.command}"


def exam(ledger: Ledger, budget: int) -> Exam:
    limit = budget_of(budget, None, None)
    integrity = _integrity(ledger)
    decisions = ledger.catalog.in_force("decision", newest_first=True)
    faults = _unreasoned(ledger, decisions)
    founding = ledger.catalog.in_force("bootstrap", 1, newest_first=True)
    identity = _identity(ledger, founding)
    shown = brief(ledger, limit)
    listed = {
        id_
        for title, ids in shown.shown.items()
        if title not in (UNDONE, STALE, PENDING, CHANGED)
        for id_ in ids
    }
    listed |= {row.id for row in founding}
    news = [row for row in ledger.catalog.news(RECENT) if row.id in listed and row.id not in faults]
    answers = {
        "what": bool(identity.points) and text.one_line(founding[0].summary)[:20] in shown.stable,
        "why": _gives_reasons(shown.text, [row for row in decisions if row.id in listed], faults),
        "next": any(_has_substance(row) for row in map(ledger.catalog.row, shown.shown.get(OPEN, ()))),
        "recent": any(map(_has_substance, news)),
    }
    dimensions = [integrity, identity, _why_density(ledger, decisions, faults), _direction(ledger)]
    dimensions += [
        _freshness(ledger, faults),
        _probe(ledger, answers, budget),
        _reach(ledger, decisions, faults),
    ]
    if integrity.points:
        return Exam(dimensions, failed=False)
    return Exam([replace(dimension, points=0) for dimension in dimensions], failed=True)


def _gives_reasons(brief: str, decisions: Sequence[Row], faults: dict[str, str]) -> bool:
    """Whether at least half of the decisions that `brief` lists have a real reason beneath them."""

    def is_explained(row: Row) -> bool:
        quote = re.search(rf"(?m)^- \[{row.id[:8]}\].*\n  > (.*)", brief)
        shown = quote[1] if quote else ""
        return row.id not in faults and substance.is_reason(shown, f"{row.summary} {row.gist.choice}")

    return bool(decisions) and 2 * sum(map(is_explained, decisions)) >= len(decisions)


def _log(ledger: Ledger, kind: str, summary: str, why: str, replaces: Row | None = None) -> str:
    old = f" --replaces {replaces.id[:8]}" if replaces else ""
    return ledger.command(f'log --kind {kind}{old} --summary "{summary}" --body "{why}"')


def _has_substance(row: Row) -> bool:
    if not substance.says_something(row.summary):
        return substance.is_reason(row.gist.text, row.summary)
    return not row.gist.text or substance.says_something(row.gist.text)


def _title(row: Row) -> str:
    return text.clip(text.one_line(row.summary), 60)


def _gaps(
    ledger: Ledger, ids: Sequence[str], gap: Callable[[Row], tuple[str, str]], rest: str
) -> Iterator[Gap]:
    """`gap` gives the fault and the command for each of the first few entries. One gap counts the rest."""
    for row in map(ledger.catalog.row, ids[:_MAX_GAPS]):
        fault, command = gap(row)
        kind = "open entry" if row.kind == "open" else row.kind
        yield Gap(f"{kind} {row.id[:8]} ({_title(row)}){fault}", command, [row.id])
    if others := ids[_MAX_GAPS:]:
        yield Gap(f"{len(others):,} more {rest}", ledger.command("exam --json"), others)


def _age(row: Row) -> int:
    return max(0, (when.now() - row.ts).days)


def _integrity(ledger: Ledger) -> Dimension:
    report = verify(ledger)
    if report.ok:
        return Dimension("integrity", 15, 15, f"{text.entries(report.entries)} verified")
    gaps = [Gap(damage, ledger.command("verify")) for damage in report.damage[:_MAX_GAPS]]
    detail = f"{text.count(len(report.damage), 'fault')}, so nothing counts"
    return Dimension("integrity", 0, 15, detail, gaps)


def _identity(ledger: Ledger, founding: Sequence[Row]) -> Dimension:
    row = next(iter(founding), None)
    if row and _has_substance(row):
        return Dimension("identity", 10, 10, _title(row))
    detail = f"the bootstrap entry {row.id[:8]} is filler" if row else "nothing says what this project is"
    mend = _log(ledger, "bootstrap", "what this is", "why it exists", row)
    return Dimension("identity", 0, 10, detail, [Gap(detail, mend, [row.id for row in founding])])


def _unreasoned(ledger: Ledger, decisions: Sequence[Row]) -> dict[str, str]:
    """What is wrong with each decision that lacks a reason of its own."""
    faults, prints = {}, {}
    for row in ledger.reporter.track(decisions, "Reading decisions", len(decisions)):
        why = bodies.prose(ledger.catalog.entry(row.id).body)
        if row.gist.reason and substance.is_reason(row.gist.text, row.summary):
            prints[row.id] = substance.fingerprint(why, row.summary)
        else:
            faults[row.id] = "has filler for a reason" if row.gist.reason else "has no reason"
    # Two decisions may well share a reason, unless they are all there is.
    copies, too_many = Counter(prints.values()), 2 if len(decisions) == 2 else 3
    for id_, print_ in prints.items():
        if copies[print_] >= too_many:
            faults[id_] = f"has the same text as {text.count(copies[print_] - 1, 'other')}"
    return faults


def _why_density(ledger: Ledger, decisions: Sequence[Row], faults: dict[str, str]) -> Dimension:
    if not decisions:
        gap = Gap("no decision is in force", _log(ledger, "decision", "what", "why"))
        return Dimension("why-density", 0, 20, gap.message, [gap])

    def unreasoned(row: Row) -> tuple[str, str]:
        return f" {faults[row.id]}", _log(ledger, "decision", "what", "why", row)

    lacking = [row.id for row in decisions if row.id in faults]
    gaps = list(_gaps(ledger, lacking, unreasoned, "lack a reason of their own"))
    contested = {tuple(sorted([id_, *others])) for id_, others in ledger.catalog.contested().items()}
    for rivals in sorted(contested):
        mend = ledger.command(f'retract {rivals[0][:8]} --body "why"')
        gaps.append(Gap(f"{' and '.join(id_[:8] for id_ in rivals)} replace the same entry", mend, rivals))
    good = len(decisions) - len(lacking)
    detail = f"{good:,} of {text.count(len(decisions), 'decision')} in force with a reason"
    return Dimension("why-density", round(20 * good / len(decisions)), 20, detail, gaps)


def _direction(ledger: Ledger) -> Dimension:
    catalog = ledger.catalog
    opens = catalog.in_force("open", _RECENT, newest_first=True)
    real = [row for row in opens if _has_substance(row)]
    if not real:
        detail = "the open entries are filler" if opens else "nothing is open"
        mend = _log(ledger, "open", "what comes next", "why it matters", next(iter(opens), None))
        return Dimension("direction", 0, 10, detail, [Gap(detail, mend, [row.id for row in opens])])
    # Work in an open entry's thread keeps it fresh.
    newest = {row.id: next((one.newest for one in catalog.threads(row.id)), row.id) for row in real}
    idle = {id_: _age(catalog.row(last)) for id_, last in newest.items()}

    def stale(row: Row) -> tuple[str, str]:
        return f" is {idle[row.id]} days idle", ledger.command(f'close {row.id[:8]} --body "why"')

    gaps = list(_gaps(ledger, [id_ for id_ in idle if idle[id_] > _STALE_OPEN], stale, "are idle"))
    days = min(idle.values())
    detail = f"{catalog.count('open', standing=True):,} open, last touched {text.count(days, 'day')} ago"
    return Dimension("direction", 10 if days <= _STALE_OPEN else 5, 10, detail, gaps)


def _freshness(ledger: Ledger, faults: dict[str, str]) -> Dimension:
    rows = (row for row in ledger.catalog.history(limit=_RECENT) if row.id not in faults)
    days = next((_age(row) for row in rows if _has_substance(row)), None)
    points = next((earned for most, earned in _FRESHNESS.items() if days is not None and days <= most), 0)
    detail = "nothing of substance is recorded"
    if days is not None:
        detail = f"last written {text.count(days, 'day')} ago"
    gaps = [Gap(detail, ledger.command("capture"))] if points < 10 else []
    if proposals := [record.id for record in ledger.catalog.pending()]:
        message = f"{text.count(len(proposals), 'proposal')} awaiting review"
        gaps.append(Gap(message, ledger.command("review"), proposals))
    return Dimension("freshness", points, 10, detail, [*gaps, *_undone(ledger), *_long_pending(ledger)])


def _undone(ledger: Ledger) -> Iterator[Gap]:
    """These cost no points, so that the score is the same on every branch."""
    marker = Marker(ledger)

    def undone(row: Row) -> tuple[str, str]:
        marks, link = marker.marks(row), ledger.command(f'link {row.id[:8]} "path"')
        gone = f": code gone, {marks.code_cause}. If it applies elsewhere, run `{link}`; if not"
        fault = f": code {marks.code_cause}" if marks.code_reverted else gone
        return fault, ledger.command(f'retract {row.id[:8]} --body "why"')

    return _gaps(ledger, marker.undone.decisions, undone, "have code reverted or gone")


def _long_pending(ledger: Ledger) -> Iterator[Gap]:
    def pending(row: Row) -> tuple[str, str]:
        drop, land = ledger.command(f"land --drop {row.id[:8]}"), ledger.command(f"land {row.id[:8]}")
        fault = f" has been pending on {row.pending} for {_age(row)} days."
        return f"{fault} If that was abandoned, run `{drop}`; if it was merged", land

    catalog, limit = ledger.catalog, when.now() - timedelta(days=_STALE_PENDING)
    needed = waiting.needing_entries(catalog, waiting.keys(catalog))
    old = [value.id for value, _ in needed if value.ts < limit]
    # The correction that retires a replaced decision lands with the new one.
    riders = {rider for id_ in old for rider in catalog.replacing(id_)}
    return _gaps(ledger, [id_ for id_ in old if id_ not in riders], pending, "have been pending as long")


def _probe(ledger: Ledger, answers: dict[str, bool], budget: int) -> Dimension:
    """Time to context: which of a newcomer's four questions the brief answers within `budget`."""
    known = [question for question, answered in answers.items() if answered]
    missing = ", ".join(question for question in answers if question not in known)
    message = f"a brief of {budget:,} characters does not answer: {missing}"
    gaps = [Gap(message, ledger.command(f"context --budget {budget}"))] if missing else []
    detail = f"the brief answers: {', '.join(known) or 'nothing'}"
    return Dimension("ttc-probe", round(15 * len(known) / len(answers)), 15, detail, gaps)


def _reach(ledger: Ledger, decisions: Sequence[Row], faults: dict[str, str]) -> Dimension:
    """Many decisions show in no file, so half of them earn all the points."""
    reach, gone = Reach(ledger, worktree.tracked_files(ledger.repo)), Marker(ledger).gone_sources
    silent = [row.id for row in decisions if row.id not in reach.reaching]
    good = len(decisions) - len(silent)
    earning = sum(row.id in reach.reaching and row.id not in faults for row in decisions)
    points = min(20, 40 * earning // max(len(decisions), 1))
    detail = f"{good:,} of {text.count(len(decisions), 'decision')} in force can reach an edit"
    gaps = [Gap(detail, ledger.command("learn"), silent)] if 2 * good < max(len(decisions), 1) else []

    def amend(row: Row, options: str) -> str:
        return ledger.command(f"amend {row.id[:8]} {options}")

    def dead(row: Row) -> tuple[str, str]:
        option = "--in" if patterns.of(ledger.catalog, row.id).patterns else "--path"
        return f": no file matches {text.first_few(reach.dead[row.id], 3)}", amend(row, f'{option} "glob"')

    def unproven(row: Row) -> tuple[str, str]:
        fault = f": source gone from {name_of(gone[row.id][0])}. Retract it or, if it still holds"
        return fault, amend(row, '--source "file: quote"')

    def waived(row: Row) -> tuple[str, str]:
        return f" is waived {text.count(reach.waivers[row.id], 'time')}", amend(row, '--in "glob"')

    gaps += _gaps(ledger, list(reach.dead), dead, "have globs that match nothing")
    gaps += _gaps(ledger, list(gone), unproven, "have a source gone")
    gaps += _gaps(ledger, [id_ for id_, _ in reach.waivers.most_common(3)], waived, "")
    return Dimension("reach", points, 20, detail, gaps)
