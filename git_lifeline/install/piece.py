"""What every installable thing has in common."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass

from git_lifeline.errors import LifelineError


@dataclass(frozen=True)
class Outcome:
    """How a piece stands. `mend` is the next step when it is not `ok`, and may span lines."""

    name: str
    ok: bool
    changed: bool
    detail: str
    mend: str | None = None


class Piece(ABC):
    """One thing we install. An expected failure is an outcome, so that it stops no other piece."""

    name: str

    def install(self) -> Outcome:
        """Put the piece in place, or bring it up to date."""
        return self._attempt(self._install)

    def check(self) -> Outcome:
        """Say whether the piece will work, and change nothing."""
        return self._attempt(self._check)

    def remove(self) -> Outcome:
        """Undo `install`."""
        return self._attempt(self._remove)

    @abstractmethod
    def _install(self) -> Outcome: ...

    @abstractmethod
    def _check(self) -> Outcome: ...

    @abstractmethod
    def _remove(self) -> Outcome: ...

    def _ok(self, detail: str, *, changed: bool = False) -> Outcome:
        return Outcome(self.name, True, changed, detail)

    def _attempt(self, step: Callable[[], Outcome]) -> Outcome:
        try:
            return step()
        except LifelineError as error:
            return Outcome(self.name, False, False, str(error), error.hint)
        except OSError as error:
            return Outcome(self.name, False, False, str(error), "check that path and its permissions")
