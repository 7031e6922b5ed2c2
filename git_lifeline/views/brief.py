"""The brief that a reader starts from: a stable half that can be cached, and a volatile half."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from git_lifeline.model.checkpoint import Checkpoint
from git_lifeline.model.row import Row
from git_lifeline.views.budget import Item, Measure, Section, fit, share
from git_lifeline.views.text import clip, one_line

_TITLE = "# Project context\n"
_EMPTY = (
    "Nothing is decided here yet. Record what the project is, then each decision with its reason:\n"
    '`git lifeline log --kind bootstrap|decision --summary "..." --body "why"`\n'
)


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


class Budget(NamedTuple):
    limit: int
    measure: Measure = len
    chars_per_unit: int = 1

    @property
    def most_items(self) -> int:
        """More than could ever fit, so that reads can stop there."""
        return self.limit * self.chars_per_unit // 14 + 16


class Material(NamedTuple):
    identity: Row | None
    scope: str | None
    decisions: Section
    volatile: Sequence[Section]
    footer: str


def compose(material: Material, budget: Budget) -> Brief:
    limit, measure = budget.limit, budget.measure
    # The volatile half's share is fixed, or a new checkpoint would change which decisions fit.
    room = limit - limit // 4 - min(limit // 5, 300 // budget.chars_per_unit)
    head = _head(material, room // 3, room, measure)
    slack = 0
    while True:  # A real tokenizer can count joined lines as more than their sum.
        decisions = fit(material.decisions, room - measure(head) - slack, measure)
        stable = head + decisions.text
        if (over := measure(stable) - max(room, measure(head))) <= 0:
            break
        slack += over
    slack = 0
    while True:
        left = limit - measure(stable) - slack
        footer = f"\n{material.footer}\n" if material.footer else ""
        footer = footer if measure(footer) <= left else ""
        fitted = share(material.volatile, max(0, left - measure(footer)), measure)
        volatile = "".join(part.text for part in fitted) + footer
        if (over := measure(stable + volatile) - limit) <= 0 or not volatile:
            break
        slack += over
    sections = zip([material.decisions, *material.volatile], [decisions, *fitted], strict=True)
    shown = {section.title: part.shown for section, part in sections if part.shown}
    return Brief(
        stable, volatile.removeprefix("\n"), sum(part.omitted for part in [decisions, *fitted]), shown
    )


def _head(material: Material, fair: int, room: int, measure: Measure) -> str:
    def head(title: int, detail: int) -> str:
        what = (
            entry_item(material.identity).text(title, detail).removeprefix("- ") if material.identity else ""
        )
        scope = f"Thread: {clip(one_line(material.scope), title)}\n" if material.scope else ""
        return _TITLE + what + scope

    if not (material.identity or material.decisions.items) and measure(head(60, 0) + _EMPTY) <= room:
        return head(60, 0) + _EMPTY
    forms = [head(title, detail) for title, detail in ((200, 320), (200, 120), (200, 0), (100, 0), (60, 0))]
    modest = (form for form in forms if measure(form) <= fair)
    bare = (form for form in (head(60, 0), head(30, 0), _TITLE) if measure(form) <= room)
    return next(modest, None) or next(bare, "")


def entry_item(row: Row, *, tags: Sequence[str] = (), why: str | None = None, **placing: Any) -> Item:
    """Marks go before the user's text, so that no text can forge one."""
    marks = f"({', '.join(tags)}) " if tags else ""
    reason = row.excerpt if why is None else why

    def text(title: int, detail: int) -> str:
        quote = f"  > {clip(one_line(reason), detail)}\n" if detail and reason.strip() else ""
        return f"- [{row.id[:8]}] {marks}{clip(one_line(row.summary), title)}\n{quote}"

    return Item(row.id, text, **placing)


def checkpoint_item(row: Row, load: Callable[[], Checkpoint], *, favoured: bool) -> Item:
    """Most of these are never shown, so none is loaded until its text is asked for."""
    loaded: list[Checkpoint] = []
    texts: dict[tuple[int, int], str] = {}

    def text(title: int, detail: int) -> str:
        if (title, detail) not in texts:
            loaded[:] = loaded or [load()]
            texts[title, detail] = _checkpoint_text(row, loaded[0], title, detail)
        return texts[title, detail]

    return Item(row.id, text, favoured=favoured)


def _checkpoint_text(row: Row, state: Checkpoint, title: int, detail: int) -> str:
    start = f"- [{row.id[:8]}] {'(concurrent) ' if state.concurrent else ''}"
    label = clip(one_line(state.label), title if detail else title // 3)
    if not detail:
        headline = state.progress.headline() or row.summary
        return f"{start}{label}: {clip(one_line(headline[: title * 2]), title - len(label))}\n"
    lines = [
        f"  {name}: {_listing(items, detail * 2, latest=name in ('done', 'tried'))}\n"
        for name, items in state.progress.sections().items()
        if items
    ]
    free_text = f"  > {clip(one_line(f'{row.summary} {row.excerpt}'), detail * 2)}\n"
    return (
        f"{start}{label} ({clip(one_line(row.agent), 24)}, {row.ts:%Y-%m-%d})\n{''.join(lines) or free_text}"
    )


def _listing(items: Sequence[str], width: int, *, latest: bool) -> str:
    """As many of the first (or the latest) items as `width` holds, and a count of the others."""
    kept: list[str] = []
    for item in reversed(items) if latest else items:
        if kept and len(item) > width:
            break
        kept.append(clip(one_line(item[: width * 2]), width))
        width -= len(kept[-1]) + 2
    others = len(items) - len(kept)
    return "; ".join(kept[::-1] if latest else kept) + (f" (+{others} more)" if others else "")
