"""Points in time: now, as people type them, and as commits have them."""

import re
from datetime import UTC, datetime, timedelta

from git_lifeline.errors import InvalidInput

_UNITS = {"m": "minutes", "h": "hours", "d": "days", "w": "weeks"}


def parse_since(text: str | datetime) -> datetime:
    """An age such as `3d`, or an ISO date or time, which is UTC unless it says otherwise."""
    try:
        if isinstance(text, datetime):
            moment = text
        elif age := re.fullmatch(r"(\d+) ?([mhdw])", text.strip().lower()):
            moment = now() - timedelta(**{_UNITS[age[2]]: int(age[1])})
        else:
            moment = datetime.fromisoformat(text.strip().upper())
    except (ValueError, OverflowError):
        hint = "give an age (30m, 12h, 3d, 2w) or an ISO date (2026-01-31, 2026-01-31T09:00+01:00)"
        raise InvalidInput(f"'{text}' is not a time", hint=hint) from None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def now() -> datetime:
    return datetime.now(UTC)


def horizon() -> datetime:
    """A time after this comes from a wrong clock. A wrong time zone is not that far out."""
    return now() + timedelta(hours=26)


def of_commit(seconds: int) -> datetime:
    """Git allows dates that Python does not."""
    return datetime.fromtimestamp(min(seconds, 1 << 36), UTC)
