"""Fitting sections of items into a budget: detail shrinks first, and what is dropped is counted."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

Measure = Callable[[str], int]

_DETAILS = (320, 240, 180, 140, 110, 88, 70, 56, 44, 0)
_TITLE = 200
_SHORT_TITLES = (110, 80, 56, 40, 28, 16)
_MAX_IDS = 8


class Item(NamedTuple):
    id: str
    text: Callable[[int, int], str]
    """Its lines, each ending in a newline, given the widths of its title and of its detail."""
    position: Any = 0
    """Where it is shown. Items are chosen in the order given, and shown in this one."""
    favoured: bool = False
    """It keeps some detail while others are dropped."""


class Section(NamedTuple):
    title: str
    items: Sequence[Item]
    """The most deserving first. It need not go far past what could fit."""
    total: int
    command: str | None = None
    """Lists all of them. A section without one is a sample, and does not count its omissions."""
    weight: int = 1


class Fitted(NamedTuple):
    text: str = ""
    shown: Sequence[str] = ()
    omitted: int = 0


def fit(section: Section, room: int, measure: Measure) -> Fitted:
    """As much of `section` as fits `room`; nothing, if even its heading and count do not."""
    items = section.items
    if not items:
        return Fitted()
    heading = f"\n## {section.title}\n"
    room -= measure(heading)

    def fits(chosen: Sequence[Item], limit: float, favour: int, detail: int) -> bool:
        for item in chosen:
            limit -= measure(_text(item, favour if item.favoured else detail))
            if limit < 0:
                return False
        return True

    favourites = [item for item in items if item.favoured]
    favour = next((width for width in _DETAILS if fits(favourites, room * 0.6, width, 0)), 0)
    attempts = [(max(favour, width), width) for width in _DETAILS] + [(w, 0) for w in _DETAILS if w < favour]
    if section.total <= len(items) and fits(items, room, *attempts[-1]):
        top, rest = attempts[bisect_left(attempts[:-1], True, key=lambda widths: fits(items, room, *widths))]
        return _assemble(
            heading, [(item, _text(item, top if item.favoured else rest)) for item in items], "", 0
        )

    # Something has to go. Ids for `show` get at most a fifth of the room.
    ids = next((n for n in range(_MAX_IDS, 0, -1) if measure(" 0123abcd" * n) <= room / 5), 0)
    room -= measure(_omission(section, section.total, []))
    if room < 0:
        return Fitted(omitted=section.total if section.command else 0)
    kept, spent = _take(items, room - measure(", such as" + " 0123abcd" * ids) * bool(ids), favour, measure)
    if not kept and not section.command:
        return Fitted()
    omitted = section.total - len(kept)
    spare = room - spent + measure(_omission(section, section.total, []))
    examples = [item.id for item in items[len(kept) :][:_MAX_IDS]]
    while examples and measure(_omission(section, omitted, examples)) > spare:
        examples.pop()
    return _assemble(heading, kept, _omission(section, omitted, examples), omitted if section.command else 0)


def _text(item: Item, detail: int) -> str:
    return item.text(_TITLE if detail else _SHORT_TITLES[0], detail)


def _take(
    items: Sequence[Item], room: int, favour: int, measure: Measure
) -> tuple[list[tuple[Item, str]], int]:
    kept: list[tuple[Item, str]] = []
    spent = 0
    for item in items:
        # The first item and the favoured ones would rather be clipped hard than dropped.
        titles = _SHORT_TITLES if item.favoured or not kept else ()
        forms = [_text(item, favour if item.favoured else 0), *(item.text(width, 0) for width in titles)]
        text = next((form for form in forms if spent + measure(form) <= room), None)
        if text is None:
            break
        kept.append((item, text))
        spent += measure(text)
    return kept, spent


def _omission(section: Section, count: int, examples: Sequence[str]) -> str:
    if not section.command or not count:
        return ""
    such_as = f", such as {' '.join(id_[:8] for id_ in examples)}" if examples else ""
    return f"({count} more{such_as}: `{section.command}`)\n"


def _assemble(heading: str, kept: Sequence[tuple[Item, str]], omission: str, omitted: int) -> Fitted:
    in_place = sorted(kept, key=lambda pair: pair[0].position)
    return Fitted(
        heading + "".join(text for _, text in in_place) + omission, [i.id for i, _ in in_place], omitted
    )


def share(sections: Sequence[Section], room: int, measure: Measure) -> list[Fitted]:
    """Divide `room` so that no section starves another. When that is too little, the first is served."""
    floors: list[int] = []
    for index, section in enumerate(sections):
        floor = _floor(section, measure, with_item=index == 0)
        floors.append(floor if floor <= room - sum(floors) else room if index == 0 else 0)
    spare = room - sum(floors)
    wants = [measure(fit(section, room, measure).text) for section in sections]
    weight = sum(section.weight for section in sections)
    fitted = [Fitted()] * len(sections)
    # Modest sections go first, so that what they leave of their share passes to the hungry ones.
    for index in sorted(range(len(sections)), key=lambda i: (wants[i] - floors[i]) / sections[i].weight):
        section = sections[index]
        fitted[index] = fit(section, floors[index] + spare * section.weight // weight, measure)
        spare -= measure(fitted[index].text) - floors[index]
        weight -= section.weight
    return fitted


def _floor(section: Section, measure: Measure, *, with_item: bool) -> int:
    """The least that says what there is: a heading and a count, and for the first section one item."""
    if not section.items or not section.command:
        return 0
    first = section.items[0].text(_SHORT_TITLES[3], 0) if with_item else ""
    omission = "" if with_item and section.total == 1 else _omission(section, section.total, [])
    return measure(f"\n## {section.title}\n{first}{omission}")
