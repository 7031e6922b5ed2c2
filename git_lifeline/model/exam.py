"""What `exam` gives back."""

from collections.abc import Sequence
from dataclasses import dataclass

_GRADES = {"A": 90, "B": 75, "C": 60, "D": 40, "F": 0}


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
