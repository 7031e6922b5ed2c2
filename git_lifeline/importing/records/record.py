"""A decision record's title, date and status, wherever its dialect keeps them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from itertools import pairwise
from pathlib import PurePosixPath

from git_lifeline.importing.records import status as statuses
from git_lifeline.importing.records import words
from git_lifeline.importing.records.dates import DATE, readings
from git_lifeline.importing.records.outline import FRONT_MATTER, LINK, STRUCK, TextLine, outline
from git_lifeline.importing.records.status import RecordStatus
from git_lifeline.importing.records.words import RETIRED, UNCLEAR, UNMARKED
from git_lifeline.model.prose import labels
from git_lifeline.model.prose.labels import is_named
from git_lifeline.model.prose.sentences import terms
from git_lifeline.model.prose.statements import Part, part_named
from git_lifeline.model.text import clip, one_line

_MAX_SECTION = 200
_NEXT_LABEL = re.compile(
    rf"(?i)(?:[|·•;,.] *| )(?=(?:status|{labels.DATE}|deciders|authors?|owners?|{labels.CREATED}"
    rf"|{labels.UPDATED}) ?:)"
)
# Folders with these names hold a kind of document, whatever its status.
_KINDS = ("rfc", "proposal", "review", "discussion", "open", "idea")
_NOTICE = re.compile(
    r"(?i)\W*(?:\w+\W+)?(?:this (?:adr|decision|record|document|proposal) |super[sc]eded by\b)"
    r"|\W*deprecated\W*\Z"
)
_NUMBERED = re.compile(r"(?i)(?:[a-z]{1,4}[ _-]?|decision[ _-]?)??(\d{1,14})(?![^\W_])")
_TITLE_NUMBER = re.compile(
    r"(?i)\[?(?:(?:m?adr|decision(?: record)?|architecture decision record)[ _#:-]*\d[\d.-]*\]?"
    r"(?:[ :|–—-]+|\Z)"
    r"|adr ?: ?|0\d+\]?[ .:–—-]+|\d+(?:\]|[.:)]| [-–—]) )"
)


@dataclass(frozen=True, slots=True)
class DecisionRecord:
    name: str
    """Its path within the folder."""
    text: str
    title: str
    date: datetime | None
    verdict: RecordStatus
    claims: Sequence[str]
    """The phrases that name what it says it supersedes."""
    structured: bool
    """Whether it has a status, or any of a record's usual sections."""
    doubts: Sequence[str]
    serial: int | None
    own_words: Sequence[str] = ()
    """The team's own words in its status."""
    part: str = ""
    """In a file of many decisions, its number or title."""
    whole: str = ""
    """The text of that file."""
    unread: Sequence[str] = ()
    """The headings in that file whose text is in no record."""

    @property
    def key(self) -> str:
        return f"{self.name}#{self.part}" if self.part else self.name


def slug(name: str) -> str:
    """A record's file name without its extension; or its folder's name, where each record has a folder."""
    path = PurePosixPath(name)
    own_folder = path.stem.lower() in ("readme", "index") and _NUMBERED.match(path.parent.name)
    return path.parent.name if own_folder else path.stem


def number(name: str) -> int | None:
    found = _NUMBERED.match(slug(name))
    return int(found[1]) if found else None


def read(
    name: str, text: str, metadata: str = "", shelf: str = "", own_words: Mapping[str, str] | None = None
) -> DecisionRecord:
    """`text` is Markdown, `metadata` the YAML beside it, and `shelf` the folder that `name` is in."""
    own_words = own_words or {}
    lines = outline(text, metadata)
    heading = _title_heading(lines)
    is_alone = [line for line in lines if line.level == 1] == [heading] and not (heading and heading.under)
    # The title, and whatever heading stands above it, begins no section.
    top = {heading.text, *heading.under} if heading else set()
    lines = [
        TextLine(part, [above for above in line.under if above not in top], line.level)
        for line in lines
        if line is not heading
        for part in _labels_apart(line)
    ]
    opening = [
        line
        for line in lines
        if all(is_named(f"{FRONT_MATTER}|{labels.ABOUT}", above) for above in line.under)
    ]
    facts = opening + [
        line for line in lines if line.under and is_named(f"{labels.STATUS}|{labels.DATE}", line.under[0])
    ]
    links = [
        line.text
        for line in facts + [line for line in lines if line.under and is_named(labels.LINKS, line.under[-1])]
    ]

    written = _stated(lines, facts, own_words)
    if statuses.verdict([line for place in written for line in place]).status == UNMARKED:
        places = written + (_shelved(f"{shelf}/{name}", own_words) or _logged(lines, own_words))
    else:
        places = written
    stated = [[words.translated(line, own_words)[0] for line in place] for place in places]
    used = [word for place in places for line in place if (word := words.translated(line, own_words)[1])]
    verdict = statuses.verdict([line for place in stated for line in place] + _banners(lines, links))
    date, doubts = _date(name, lines, facts, stated)
    if len(said := {statuses.verdict(place).status for place in stated} - {UNMARKED, UNCLEAR}) > 1:
        doubts.append(f"its statuses disagree ({', '.join(sorted(said))}), and it counts as {verdict.status}")
    if verdict.status == UNCLEAR:
        doubts.append(_not_understood(plain(verdict.said)))
    return DecisionRecord(
        name,
        text,
        _title(name, heading, lines, opening, is_alone=is_alone),
        date,
        verdict,
        statuses.claims([*links, *(line for place in stated for line in place)]),
        bool(written) or any(is_named(labels.PARTS, line.text) for line in lines),
        doubts + ([verdict.doubt] if verdict.doubt else []),
        number(name),
        used,
    )


def _not_understood(said: str) -> str:
    doubt = f"the status '{clip(said, 60) or '(struck out)'}' is not understood, so it is left open"
    found = re.search(r"[^\W\d_]+(?:[ _-][^\W\d_]+){0,3}", said) or re.match(r"[^\s'\"]+", said)
    if not found or statuses.verdict([found[0]]).status not in (UNCLEAR, UNMARKED):
        return doubt
    return f"{doubt}; settle it with {words.option(found[0])}"


def _logged(lines: Sequence[TextLine], own_words: Mapping[str, str]) -> list[list[str]]:
    """The items of a change log that give only a status and a date."""
    items = [
        item
        for item in map(plain, _section(labels.HISTORY, lines))
        if words.status_named(words.translated(DATE.sub("", item), own_words)[0].strip(" ()[]:.,-–—"))
    ]
    return [items] if items else []


def _shelved(path: str, own_words: Mapping[str, str]) -> list[list[str]]:
    """The status that one of the two nearest folders is named for."""
    for folder in PurePosixPath(path.lower()).parent.parts[:-3:-1]:
        word = re.sub(r"[_-]", " ", folder).strip(" 0123456789.")
        word = {"archive": "archived", "drafts": "draft"}.get(word, word)
        if folder in own_words or (words.status_named(word) and word not in _KINDS):
            return [[folder if folder in own_words else word]]
    return []


@lru_cache(maxsize=1)  # Each decision of a log asks about the same file.
def possible_titles(name: str, text: str) -> set[str]:
    """The titles that any release may have given a file."""
    headings = [line for line in outline(text) if line.level][:3]
    return {_title(name, one, [], [], is_alone=True) for one in (None, *headings)}


def plain(text: str) -> str:
    return one_line(LINK.sub(r"\2", text).replace(STRUCK, ""))


def _labels_apart(line: TextLine) -> list[str]:
    """`Status: accepted | Date: 2024-01-31` is two facts."""
    labelled = re.match(r"[^:：]{1,30}[:：]", line.text) if FRONT_MATTER not in line.under else None
    if not labelled:
        return [line.text]
    first, *others = _NEXT_LABEL.split(line.text[labelled.end() :])
    return [labelled[0] + first, *others]


def _labelled(names: str, lines: Sequence[TextLine]) -> Iterator[tuple[TextLine, str]]:
    """The value of each `Name: value`. A name alone on its line labels the next one."""
    label = re.compile(rf"(?i)[\W_]*+(?:{names})(?: ?[:：=]| [-–—] |\Z|(?= (?:\W*\w+\W*\Z|\w+ by |\d)))(.*)")
    for position, line in enumerate(lines):
        if line.level and is_named(names, line.text):
            continue
        if (found := label.match(line.text)) and (value := found[1].strip()):
            yield line, value
        elif found and not line.level and FRONT_MATTER not in line.under:
            following = lines[position + 1 : position + 2]
            yield from (
                (line, one.text)
                for one in following
                if not re.match(r"[A-Za-z ]+:", one.text) and not one.level
            )


def _section(names: str, lines: Sequence[TextLine]) -> list[str]:
    """The lines directly under the first heading so named, unless that is about one of the options."""
    start = next(
        (n for n, line in enumerate(lines) if line.level and is_named(names, line.text) and _own(line)), None
    )
    rest = [] if start is None else lines[start + 1 : start + _MAX_SECTION]
    end = next(
        (n for n, line in enumerate(rest) if line.level and (n or line.under == lines[start or 0].under)),
        None,
    )
    return [line.text for line in rest[:end]]


def _own(line: TextLine) -> bool:
    return not re.search(r"(?i)option|alternativ|example|template", " ".join(line.under))


def _stated(
    lines: Sequence[TextLine], facts: Sequence[TextLine], own_words: Mapping[str, str]
) -> list[list[str]]:
    """What each place that gives a status says."""
    section = _section(labels.STATUS, lines)
    places = [
        [value] for line, value in _labelled(f"{labels.STATUS}|state", facts) if line.text not in section
    ]
    if section:
        places.append([re.sub(rf"(?i)^\W*(?:{labels.STATUS}) ?[:：] *", "", line) for line in section])
    if places:
        return places
    # Further down, a label may be about anything, so it must be the only one and make sense.
    examples = [line for above, line in pairwise(lines) if not above.level and above.text.endswith(":")]
    elsewhere = [
        [value]
        for line, value in _labelled("status", lines)
        if _own(line) and line not in examples and Part.CONTEXT not in map(part_named, line.under)
    ]
    said = [words.translated(value, own_words)[0] for (value,) in elsewhere]
    return elsewhere if len(said) == 1 and statuses.verdict(said).status != UNCLEAR else []


def _banners(lines: Sequence[TextLine], links: Sequence[str]) -> list[str]:
    """Notices outside the status, such as `> This ADR is deprecated` or a `superseded_by` field."""
    listed = [f"superseded by: {line}" for line in _section("super[sc]eded by", lines)[:5]]
    ends = {line for above, line in pairwise(links) if line.islower() and re.search(r"( \w+){3},?\Z", above)}
    links = [
        line for line in links if line not in ends or " by" in line
    ]  # Less the end of a wrapped sentence.
    texts = (re.sub(r"(?i)(?<=ded)[_-]?(?=by\b)", " ", text) for text in [*links, *listed])
    return [
        text
        for text in texts
        if _NOTICE.match(text)
        and any(one.status in RETIRED or one.partly for one in statuses.statements([text]))
    ]


def _date(
    name: str, lines: Sequence[TextLine], facts: Sequence[TextLine], stated: Sequence[Sequence[str]]
) -> tuple[datetime | None, list[str]]:
    labelled = [value for _, value in _labelled(labels.DATE, facts)] + _section(labels.DATE, lines)[:1]
    labelled = [value for value in labelled if re.search(r"\d", value)]
    candidates = [
        *labelled,
        *([slug(name)] if DATE.match(slug(name)) else []),
        *(value for names in (labels.CREATED, labels.UPDATED) for _, value in _labelled(names, facts)),
        *(line.text for line in facts if DATE.fullmatch(line.text)),
        *(LINK.sub("", line) for place in stated for line in place),
        *_section(labels.HISTORY, lines),
        *(value for line, value in _labelled("date", lines) if _own(line)),
    ]
    doubts: list[str] = []
    for candidate in candidates:
        moments = readings(candidate)
        if len(moments) == 1:
            return moments[0], doubts
        if not doubts and (moments or candidate in labelled):
            fault = (
                f"could be {' or '.join(f'{one:%Y-%m-%d}' for one in moments)}"
                if moments
                else "is not understood"
            )
            doubts.append(f"the date '{clip(plain(candidate), 40)}' {fault}; write it as YYYY-MM-DD")
    return None, doubts


def _title_heading(lines: Sequence[TextLine]) -> TextLine | None:
    """The first heading that says anything of its own, unless the record's sections have begun."""
    sections = (labels.STATUS, labels.DATE, labels.PARTS, labels.HISTORY, labels.ABOUT, labels.OPENINGS)
    for line in (line for line in lines if line.level):
        if is_named("|".join(sections), line.text) or re.match(r"(?i)status ?:", line.text):
            return None
        if not is_named(rf"adr|(?:architectur\w+ )?decision record(?: \(adr)?|{labels.CONTENTS}", line.text):
            return line
    return None


def _title(
    name: str,
    heading: TextLine | None,
    lines: Sequence[TextLine],
    opening: Sequence[TextLine],
    *,
    is_alone: bool,
) -> str:
    """A heading beats a title field if it says much the same, or `is_alone` at the top level."""
    fields = [value for _, value in _labelled(labels.TITLE, opening)]
    headings = [heading.text] if heading else []
    if headings and fields:
        ours, theirs = terms(headings[0]), terms(fields[0])
        is_alike = 2 * len(ours & theirs) > min(len(ours), len(theirs))
        if not is_alike and (not is_alone or is_named(labels.DETAILS, headings[0])):
            headings.insert(0, fields[0])
    from_name = re.sub(
        r"[_-]+", " ", re.sub(r"(?i)^(?:adr[ _-]?)?\d[\d_-]*(?![^\W_])|^\d{4}-\d\d-\d\d", "", slug(name))
    )
    from_name = from_name.strip()
    candidates = [
        *headings,
        *fields,
        *_section(labels.TITLE, lines)[:1],
        from_name[:1].upper() + from_name[1:],
    ]
    titles = (plain(candidate) for candidate in candidates)
    bare = (title[found.end() :] if (found := _TITLE_NUMBER.match(title)) else title for title in titles)
    return clip(next((title.strip() for title in bare if title.strip()), one_line(name)), 200)
