"""Dividing the budget between the stable half, which a provider can cache, and the volatile half."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from git_lifeline.brief import budget as fitting
from git_lifeline.brief.budget import BARE, SHORT, WHOLE, BriefItem, Budget, Fitted, Measure, Section

MORE_DECISIONS = "More decisions"


@dataclass(frozen=True, slots=True)
class Brief:
    stable: str
    """Depends only on the project's identity, its decisions and pins, and the budget."""
    volatile: str
    omitted: int = 0
    shown: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """The ids that made it in, by section title."""

    @property
    def text(self) -> str:
        return f"{self.stable}\n{self.volatile}" if self.volatile else self.stable


class Material(NamedTuple):
    heads: Sequence[str]
    """The title with the project's identity, from the fullest form to the least."""
    decisions: Section
    resume_point: Iterable[BriefItem]
    """The checkpoint to resume from, from the fullest form to the least. It opens the first section."""
    volatile: Sequence[Section]
    footer: str


def compose(material: Material, budget: Budget) -> Brief:
    limit, measure = budget.limit, budget.measure
    # The volatile half's share is fixed, or a new checkpoint would change which decisions fit.
    share = limit - _volatile_share(limit * budget.chars_per_unit) // budget.chars_per_unit
    decisions = material.decisions._replace(items=fitting.enough(material.decisions.items, limit, measure))
    forms = list(material.resume_point)

    room = share
    while True:  # A real tokenizer can count joined lines as more than their sum.
        head = _head(material.heads, room, measure)
        first = _stable(decisions, room - measure(head), limit - limit // 20 - measure(head), measure)
        stable = head + first.text
        if measure(stable) <= share:
            break
        room -= measure(stable) - share

    shown = set(first.shown)
    rest = [item for item in decisions.items if item.ids[0] not in shown]
    more = Section(
        MORE_DECISIONS if shown else decisions.title, rest, decisions.total - len(shown), decisions.command
    )
    room = limit - measure(stable)
    sections = [
        section._replace(items=fitting.enough(section.items, room, measure)) for section in material.volatile
    ]
    while True:
        fitted, footer = _volatile(forms, [*sections, more], material.footer, room, measure)
        volatile = "".join(part.text for part in fitted) + footer
        if measure(stable + volatile) <= limit or not volatile:
            break
        room -= measure(stable + volatile) - limit

    parts = list(zip([*sections, more], fitted, strict=True))
    omitted = sum(section.total - len(part.shown) for section, part in parts if section.total)
    listed = {section.title: part.shown for section, part in [(decisions, first), *parts] if part.shown}
    return Brief(stable, volatile.removeprefix("\n"), omitted, listed)


def _volatile_share(chars: int) -> int:
    """About a quarter. A small budget keeps more, for the resume point and the counts of what is left out."""
    return max(chars // 5 + min(chars // 4, 400), min(260, chars - 80))


def _head(heads: Sequence[str], room: int, measure: Measure) -> str:
    """The fullest form that takes a third of the room at most, or else any that fits."""
    modest = (head for head in heads[:-2] if measure(head) <= room // 3)
    return next(modest, None) or next((head for head in heads[-3:] if measure(head) <= room), "")


def _stable(decisions: Section, room: int, likely_room: int, measure: Measure) -> Fitted:
    """The first decisions. Where more will follow in the volatile half, forms are planned for both."""
    items, room = list(decisions.items), room - measure(decisions.heading)
    forms = fitting.plan(items, room, measure)
    placed = list(fitting.place(items, forms, room, measure))
    if BARE in forms or len(placed) < len(items):
        # A busy volatile half would leave less, so little is spent on making items whole.
        short = sum(measure(item.forms[WHOLE if item.essential else SHORT]) for item in items)
        forms = fitting.plan(
            items, min(likely_room - measure(decisions.heading), short + room // 20), measure
        )
        placed = list(fitting.place(items, forms, room, measure))
    return fitting.render(
        decisions, placed or fitting.fill(items, forms, room, measure, least=SHORT), counted=False
    )


def _volatile(
    resume_point: Sequence[BriefItem], sections: list[Section], footer: str, room: int, measure: Measure
) -> tuple[list[Fitted], str]:
    """The first section resumes, and the last has the decisions that are left."""
    *others, more = sections
    floors = [fitting.least(section, measure) for section in sections]
    if resume_point:
        resume = sections[0]
        frame = measure(resume.heading + resume.omission(1))
        point = _resume_point(resume_point, room - frame - sum(floors[1:]), measure)
        others[0] = resume._replace(items=[point, *resume.items])
        floors[0] = frame + measure(point.forms[WHOLE])
    # Too little room goes first to the count of decisions, then to the resume point, then to other counts.
    spare = room
    for index in sorted(range(-1, len(others)), key=lambda index: sections[index].expendable):
        floors[index] = floors[index] if floors[index] <= spare else spare if index == 0 else 0
        spare -= floors[index]
    footer = f"\n{footer}\n" if footer and measure(f"\n{footer}\n") <= spare else ""
    room -= measure(footer)
    pins = sum(measure(item.forms[WHOLE]) for item in more.items if item.essential)
    spare -= measure(footer)
    kept = floors[-1] + min(
        pins, spare // 2 if any(section.asked and section.items for section in others) else spare
    )

    # While decisions wait, the other sections need only say what there is.
    fullest = BARE if more.total else WHOLE
    fitted = fitting.share(others, floors[:-1], room - kept, measure, fullest=fullest)
    last = fitting.fit(more, room - _size(fitted, measure), measure, fullest=SHORT)
    if more.total and len(last.shown) == more.total:
        fullest = WHOLE
        # The decisions may have taken what a section left of its floor.
        used = [min(floor, measure(part.text)) for floor, part in zip(floors, fitted, strict=False)]
        fitted = fitting.share(others, used, room - measure(last.text), measure, fullest=fullest)
    # What several sections left of their shares may together hold one's next item.
    for index, section in enumerate(others):
        if len(fitted[index].shown) < section.total:
            spare = room - _size([*fitted, last], measure)
            fitted[index] = fitting.fit(
                section, measure(fitted[index].text) + spare, measure, fullest=fullest
            )
    return [*fitted, fitting.fit(more, room - _size(fitted, measure), measure)], footer


def _resume_point(forms: Sequence[BriefItem], room: int, measure: Measure) -> BriefItem:
    """The fullest form that fits. One that lists what was done must leave some room for other sections."""
    fits = (form for form in forms if measure(form.forms[WHOLE]) <= (room if form.essential else room * 0.6))
    return next(fits, forms[-1])._replace(essential=True)


def _size(fitted: Iterable[Fitted], measure: Measure) -> int:
    return sum(measure(part.text) for part in fitted)
