"""Which of a folder's files are records, and which record supersedes which."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from git_lifeline.importing.records.dates import DATE
from git_lifeline.importing.records.outline import LINK
from git_lifeline.importing.records.record import DecisionRecord, number, plain, slug
from git_lifeline.importing.records.source import SUFFIXES
from git_lifeline.importing.records.words import ACCEPTED, RETIRED, SUPERSEDED, UNCLEAR, UNMARKED
from git_lifeline.model.text import clip

_GUIDE = re.compile("readme|index|toc|summary|contributing|changelog|license|sidebar|agents|claude")
_GENERIC = re.compile("m?adrs?|architectur(?:e|al)|decisions?|records?|log|proposal|rfc")
_MENTION = re.compile(
    r"(?i)(?:(?<![a-z])(?:by|durch|p[ao]r|[a-z]{0,2}dr|and|decision|dec|d|rfc|[a-z][ei]p)|\A|[,:&])"
    r"[ :#_\[-]*(\d{1,8})(?![a-z\d]|\.\d)"
)


def why_not_a_record(record: DecisionRecord, *, among_numbered: bool) -> str | None:
    path, serial = PurePosixPath(record.name.lower()), number(record.name)
    words = {
        word for word in re.findall(r"[^\W\d_]+", slug(record.name).lower()) if not _GENERIC.fullmatch(word)
    }
    undecided = record.verdict.status in (UNMARKED, UNCLEAR)
    if (
        {"template", "templates"} & {part.strip("_") for part in path.parent.parts}
        or re.match(r"(adr[_-]?)?(n{3,}|x{3,}|yyyy)", path.name)
        or (words == {"template"} and (not serial or serial in (999, 9999) or undecided))
        or ("template" in words and not serial and undecided)
    ):
        return "a template"
    if not serial and words and all(map(_GUIDE.fullmatch, words)):
        return "an index or a guide"
    if serial is None and not (record.structured or record.part) and (among_numbered or not words):
        return "no number, status or decision"
    return None if record.text else "empty"


def _home(record: DecisionRecord) -> str:
    """The file or folder within which its number counts."""
    return record.name if record.part else posixpath.dirname(record.name)


class Folder:
    """Follows the records' references to each other, and collects what is in doubt."""

    def __init__(self, records: Sequence[DecisionRecord]) -> None:
        self._records = {record.key: record for record in records}
        self._by_slug: dict[str, list[str]] = defaultdict(list)
        self._by_number: dict[int | None, list[str]] = defaultdict(list)
        for key, record in self._records.items():
            self._by_slug[slug(record.name).lower()].append(key)
            self._by_number[record.serial].append(key)
        self._claimants: dict[str, list[DecisionRecord]] = defaultdict(list)
        for record in records:
            for name in self._certain(record, record.claims):
                self._claimants[name].append(record)

    def _references(self, record: DecisionRecord, phrases: Sequence[str]) -> Iterator[list[str]]:
        """For each reference, the records that it could mean."""
        here = posixpath.dirname(record.name)
        for phrase in phrases:
            # What follows is about something else: "Superseded by 7. Supersedes 2", "by 7 (see also 9)".
            phrase = re.split(r"(?i)[,;.(] ?(?:super[sc]ede[sd]|amend|see also|relat)(?![^⟨]*⟩)", phrase)[0]
            files = [found[1] for found in LINK.finditer(phrase)]
            files = files or [word for word in re.findall(r"[\w./-]*\w", phrase) if self._is_file(word)]
            for file in files:
                exact = posixpath.normpath(posixpath.join(here, file))
                renamed = [] if "://" in file or ".." in file else self._numbered(number(file), record)
                yield [exact] if exact in self._records else self._by_slug.get(slug(file).lower(), renamed)
            numbers = [] if files else _MENTION.findall(DATE.sub("", phrase))
            yield from (self._numbered(int(digits), record) for digits in numbers)
            if record.part and not (files or numbers):
                others = (one for one in self._records.values() if one.name == record.name)
                yield from ([one.key] for one in others if one.title.lower() in phrase.lower())

    def _is_file(self, word: str) -> bool:
        name = posixpath.basename(word.lower())
        return name.endswith(SUFFIXES) or ("-" in name and name in self._by_slug)

    def _numbered(self, serial: int | None, near: DecisionRecord) -> list[str]:
        keys = [] if serial is None else self._by_number.get(serial, [])
        return [key for key in keys if _home(self._records[key]) == _home(near)] or keys

    def _certain(self, record: DecisionRecord, phrases: Sequence[str]) -> list[str]:
        found = (names[0] for names in self._references(record, phrases) if len(names) == 1)
        return [name for name in dict.fromkeys(found) if name != record.key]

    def successors(self, record: DecisionRecord) -> list[str]:
        """What a retired record names; or if it names nothing, the accepted records that claim it."""
        if any(True for _ in self._references(record, record.verdict.successors)):
            return self._certain(record, record.verdict.successors)
        claimants = self._claimants[record.key] if record.verdict.status in RETIRED else []
        return [other.key for other in claimants if other.verdict.status in (ACCEPTED, UNMARKED, SUPERSEDED)]

    def doubts(self, record: DecisionRecord) -> Iterator[str]:
        verdict, successors = record.verdict, self.successors(record)
        for names in self._references(record, verdict.successors):
            if len(names) > 1:
                yield f"its successor could be {' or '.join(names)}, so none is linked"
                break
        else:
            named = [
                phrase
                for phrase in verdict.successors
                if re.search(r"(?i)\bby\W+\w", phrase) or list(self._references(record, [phrase]))
            ]
            if verdict.status == SUPERSEDED and named and not successors:
                said = clip(plain(named[0]), 60)
                if len(self._records) == 1:
                    yield f"'{said}' names another record; import their folder to link the two"
                else:
                    yield f"'{said}' names no record here, so no successor is linked"
        if len(successors) > 1:
            yield f"it has several successors ({', '.join(successors)}), so none is linked"
        for other in (
            self._claimants[record.key] if verdict.status not in RETIRED and not verdict.doubt else ()
        ):
            yield f"{other.key} ({other.verdict.status}) claims to supersede it; its own status is followed"
        twins = self._numbered(record.serial, record)
        # Records named by date may well share one.
        if len(twins) > 1 and twins[0] == record.key and not DATE.match(slug(record.name)):
            yield f"its number is also that of {', '.join(twins[1:])}; each is imported"
