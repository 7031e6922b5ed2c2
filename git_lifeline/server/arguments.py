"""Arguments as models send them: with null for what they left out, and under names that are nearly right."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from git_lifeline.credentials import redact
from git_lifeline.model.text import clip, first_few, one_line

_SYNONYMS = {
    "line": ("linename", "ledger", "ledgername"),
    "paths": ("file", "filepath"),
    "replaces": ("supersedes", "replacesid"),
    "body": ("why", "reason", "rationale"),
    "next": ("nextsteps",),
    "blocked": ("blockers",),
    "target": ("path", "file", "commit"),
    "k": ("limit",),
}
# Switches that hold a write back when they are on, and those that do when they are off.
_HOLDS_BACK = r"(?:is)?(?:private|secret|confidential|sensitive|local|draft|dryrun|preview|simulate)(?:only)?"
_LETS_GO = r"(?:is)?(?:public|shared?|publish|push|sync|write|save|persist|commit)"
_MOST_NAMED = 20


class Fitted(NamedTuple):
    taken: dict[str, Any]
    """The arguments to call the tool with."""
    notes: list[str]
    """What to tell the caller about the others."""
    held_back: bool
    """Whether one that is not used asked for privacy, for another line or for no write."""


def fit(given: Mapping[str, Any], schemas: Mapping[str, Mapping[str, Any]]) -> Fitted:
    given = {name: _without_nulls(value) for name, value in given.items()}
    given = {name: value for name, value in given.items() if value not in (None, [])}
    meanings = {_plain(word): name for name in schemas for word in (name, *_SYNONYMS.get(name, ()))}
    taken = {name: value for name, value in given.items() if name in schemas}
    notes, ignored = [], []
    for name in (name for name in given if name not in schemas):
        meant = meanings.get(_plain(name))
        if meant and meant not in taken:
            taken[meant] = given[name]
            notes.append(f"{_quoted(name)} was taken for `{meant}`.")
        else:
            ignored.append(name)
    for name, value in list(taken.items()):
        if schemas[name].get("type") == "string":
            taken[name] = value[0] if isinstance(value, list) and len(value) == 1 else value
        elif isinstance(value, str) and value.strip() == "null":  # The SDK would read it as JSON.
            del taken[name]
            notes.append(f'`{name}` was "null", and was taken as not given.')
    if ignored:
        usable = ", ".join(name for name in schemas if name != "agent")
        notes.append(f"Not used: {first_few(ignored, _MOST_NAMED, _quoted)}. This tool takes {usable}.")
    other_lines = [given[name] for name in ignored if meanings.get(_plain(name)) == "line"]
    elsewhere = any(line not in ("", taken["line"]) for line in other_lines)
    return Fitted(taken, notes, elsewhere or any(_holds_back(name, given[name]) for name in ignored))


def _without_nulls(value: Any) -> Any:
    return [item for item in value if item is not None] if isinstance(value, list) else value


def _holds_back(name: str, value: Any) -> bool:
    """As `dry_run: true`, `public: false` and `visibility: "private"` do."""
    name, said = _plain(name), str(value).casefold()
    if said in ("false", "no", "0", ""):
        return bool(said and re.fullmatch(_LETS_GO, name))
    return any(re.fullmatch(_HOLDS_BACK, word) for word in (name, _plain(said)))


def _plain(name: str) -> str:
    """The same for `nextSteps`, `next-steps` and `next_step`."""
    return re.sub(r"[\W_]", "", name.casefold()).removesuffix("s")


def _quoted(name: str) -> str:
    return f"`{clip(one_line(redact(name)), 60)}`"
