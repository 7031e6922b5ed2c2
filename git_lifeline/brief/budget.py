"""Fitting a section's items into a given room. Items get shorter before any is left out."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from typing import Any, NamedTuple

from git_lifeline.model.text import clip

Measure = Callable[[str], int]

BUDGET, PATH_BUDGET = 8000, 1500
WHOLE, SHORT, BARE = range(3)
_LEAST_WIDTH = 40


class Budget(NamedTuple):
    limit: int
    measure: Measure = len
    chars_per_unit: int = 1

    @property
    def most_items(self) -> int:
        """More than could ever fit, so that reads can stop there."""
        return self.limit * self.chars_per_unit // 14 + 16


class BriefItem(NamedTuple):
    ids: Sequence[str]
    """One entry's, or those of every side of a contest, which are shown together or not at all."""
    forms: Sequence[str]
    """Its lines when WHOLE, SHORT and BARE."""
    position: Any = 0
    """Where it is shown. Items are chosen in the order given, and shown in this one."""
    essential: bool = False
    """It stays whole while others shrink."""


class Section(NamedTuple):
    title: str
    items: Iterable[BriefItem]
    """The most deserving first. They are read only as far as could fit."""
    total: int = 0
    """How many entries it stands for. With none it is a sample, and counts no omission."""
    command: str = ""
    """Lists all of them."""
    weight: int = 1
    asked: bool = False
    """The reader asked for it, or must not miss it, so even pinned decisions leave it some room."""
    expendable: bool = False
    """Where there is no room for every section's count, this one's goes first."""

    @property
    def heading(self) -> str:
        return f"\n## {self.title}\n"

    def omission(self, shown: int) -> str:
        return f"({self.total - shown} more: `{self.command}`)\n" if shown < self.total else ""


class Placed(NamedTuple):
    item: BriefItem
    text: str


class Fitted(NamedTuple):
    text: str = ""
    shown: Sequence[str] = ()


def enough(items: Iterable[BriefItem], room: int, measure: Measure) -> list[BriefItem]:
    """The first of `items`, until they would overflow `room` even when bare."""
    taken: list[BriefItem] = []
    for item in items:
        taken.append(item)
        size = measure(item.forms[BARE])
        room -= size if len(item.ids) == 1 else min(size, _LEAST_WIDTH)  # A contest may be passed over.
        if room < 0:
            break
    return taken


def plan(items: Sequence[BriefItem], room: int, measure: Measure, *, fullest: int = WHOLE) -> list[int]:
    """A form for each item. They are short, and the first are whole if all then fit.

    The last are bare if that lets all fit, and leaves half the room to the others. Otherwise fewer items
    with a reason are worth more than all of them without.
    """
    forms = [WHOLE if item.essential else max(SHORT, fullest) for item in items]
    sizes = [measure(item.forms[form]) for item, form in zip(items, forms, strict=True)]
    spare = room - sum(sizes)
    if spare >= 0:
        for index, item in enumerate(items):
            if 0 <= (extra := measure(item.forms[fullest]) - sizes[index]) <= spare:
                forms[index], spare = fullest, spare - extra
        return forms
    bare = 0
    for index in reversed(range(len(items))):
        size = measure(items[index].forms[BARE])
        bare, spare = bare + size, spare + sizes[index] - size
        if items[index].essential or bare > (room - spare) // 2:
            break
        if spare >= 0:
            return forms[:index] + [BARE] * (len(items) - index)
    return forms


def place(items: Sequence[BriefItem], forms: Sequence[int], room: int, measure: Measure) -> Iterator[Placed]:
    """The first items in their planned forms, until one does not fit."""
    for item, form in zip(items, forms, strict=True):
        room -= measure(item.forms[form])
        if room < 0:
            return
        yield Placed(item, item.forms[form])


def fill(
    items: Sequence[BriefItem], forms: Sequence[int], room: int, measure: Measure, *, least: int = BARE
) -> Iterator[Placed]:
    """Like `place`, but an item that does not fit is made shorter, and only a contest is passed over."""
    for index, (item, form) in enumerate(zip(items, forms, strict=True)):
        texts = chain(
            item.forms[form : max(form, least) + 1], _clipped(item) if least == BARE and not index else ()
        )
        text = next((text for text in texts if measure(text) <= room), None)
        if text is not None:
            room -= measure(text)
            yield Placed(item, text)
        if len(item.ids) == 1 and text not in item.forms[form : max(form, SHORT) + 1]:
            return


def _clipped(item: BriefItem) -> Iterator[str]:
    """A first item that is essential would rather lose most of its words than be left out."""
    if item.essential and len(item.ids) == 1:
        line = item.forms[BARE].partition("\n")[0]
        yield from (f"{clip(line, width)}\n" for width in (200, 120, 80, 56, _LEAST_WIDTH))


def render(section: Section, placed: Iterable[Placed], *, counted: bool = True) -> Fitted:
    in_place = sorted(placed, key=lambda one: one.item.position)
    shown = [id_ for one in in_place for id_ in one.item.ids]
    body = "".join(one.text for one in in_place) + (section.omission(len(shown)) if counted else "")
    return Fitted(section.heading + body if body else "", shown)


def fit(section: Section, room: int, measure: Measure, *, fullest: int = WHOLE) -> Fitted:
    """As much of `section` as fits `room`; nothing, if even its heading and count do not."""
    room -= measure(section.heading)
    items = enough(section.items, room, measure)
    for left in (room, room - measure(section.omission(0))):
        placed = list(fill(items, plan(items, left, measure, fullest=fullest), left, measure))
        if left < 0:
            break
        if left < room or sum(len(one.item.ids) for one in placed) >= section.total:
            return render(section, placed)
    return Fitted()


def least(section: Section, measure: Measure) -> int:
    """The room that it takes to say how many entries a section has."""
    return measure(section.heading + section.omission(0)) if section.total else 0


def share(
    sections: Sequence[Section], floors: Sequence[int], room: int, measure: Measure, *, fullest: int
) -> list[Fitted]:
    """Give each section its floor, and divide the rest of `room` by weight, so that none starves another."""
    spare, weight = room - sum(floors), sum(section.weight for section in sections)
    wants = [
        fit(section, floor + spare, measure, fullest=fullest)
        for section, floor in zip(sections, floors, strict=True)
    ]
    fitted = list(wants)

    def appetite(index: int) -> float:
        return (measure(wants[index].text) - floors[index]) / sections[index].weight

    # Modest sections go first, so that what they leave of their share passes to the hungry ones.
    for index in sorted(range(len(sections)), key=appetite):
        section = sections[index]
        fair = floors[index] + spare * section.weight // weight
        if measure(wants[index].text) > fair:
            fitted[index] = fit(section, fair, measure, fullest=fullest)
        spare -= measure(fitted[index].text) - floors[index]
        weight -= section.weight
    return fitted
