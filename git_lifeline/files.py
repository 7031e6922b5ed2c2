"""Writing files so that a crash or a second process cannot spoil them."""

import errno
import json
import os
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from git_lifeline import caches
from git_lifeline.errors import LedgerBusy, LifelineError

# Windows will not replace or delete a file that another process has open. A virus scanner soon lets go.
_PAUSES = (0, 0.01, 0.03, 0.1, 0.2, 0.4, 0.8)


class NotDeleted(LifelineError):
    code = "not-deleted"

    def __init__(self, errors: Sequence[OSError]) -> None:
        self.paths = ", ".join(f"{error.filename} ({error.strerror})" for error in errors)
        super().__init__(f"cannot delete {self.paths}", hint="close whatever has it open, then try again")


def replace(
    path: Path, data: bytes | Iterable[bytes], *, mode: int | None = None, via: Path | None = None
) -> None:
    """Give `path` new contents in one step, keeping its permissions unless `mode` is given.

    They are staged beside it, or at `via`: a path that the caller has to itself, where what a killed
    process leaves behind is out of the way of `git add`.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = via or path.with_name(f".lifeline-{os.urandom(6).hex()}.tmp")
    try:
        scratch.unlink(missing_ok=True)
        with scratch.open("xb") as file:
            file.writelines([data] if isinstance(data, bytes) else data)
            file.flush()
            os.fsync(file.fileno())
        if mode is not None or path.exists():
            scratch.chmod(path.stat().st_mode if mode is None else mode)
        try:
            _rename(scratch, path)
        except OSError as error:
            if not via or error.errno != errno.EXDEV:
                raise
            replace(path, scratch.read_bytes(), mode=mode)  # A rename cannot cross file systems.
    finally:
        scratch.unlink(missing_ok=True)


def _rename(source: Path, target: Path) -> None:
    for pause in _PAUSES:
        time.sleep(pause)
        with suppress(PermissionError):
            source.replace(target)
            return
    raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), str(target))


def remove(paths: Iterable[Path]) -> None:
    """Delete these files and folders, as far as they exist. NotDeleted names whatever had to stay."""
    paths = list(paths)
    for pause in _PAUSES:
        time.sleep(pause)
        if not (errors := [error for path in paths for error in _remove(path)]):
            return
    raise NotDeleted(errors)


def _remove(path: Path) -> list[OSError]:
    try:
        if path.is_dir() and not path.is_symlink():
            if errors := [error for child in path.iterdir() for error in _remove(child)]:
                return errors
            path.rmdir()
        else:
            if os.name == "nt":  # It will not delete a read-only file.
                path.chmod(0o600)
            path.unlink()
    except (FileNotFoundError, NotADirectoryError):
        pass
    except OSError as error:
        return [OSError(error.errno, error.strerror or str(error), str(path))]
    return []


@contextmanager
def locked(path: Path, *, timeout: float = 600) -> Iterator[None]:
    """Hold a kernel lock on `path`, so that writers queue and a killed one frees it."""
    import locket

    lock = locket.lock_file(path, timeout=timeout, retry_period=0.01)
    try:
        lock.acquire()
    except locket.LockError:
        raise LedgerBusy(str(path)) from None
    try:
        yield
    finally:
        lock.release()


def read_cache(path: Path, stamp: object) -> Any:
    """What `write_cache` left there under an equal `stamp`, or None. Stamps are compared as JSON."""
    with suppress(OSError):
        if caches.is_sealed(path):
            written, _, value = path.read_bytes().partition(b"\n")
            return json.loads(value) if written == json.dumps(stamp).encode() else None
    return None


def write_cache(path: Path, stamp: object, value: object) -> None:
    with suppress(OSError):
        replace(path, f"{json.dumps(stamp)}\n{json.dumps(value)}".encode())
        caches.seal(path)


def peek(path: Path) -> str:
    """A file's text, good for searching only. Empty if there is none to read."""
    try:
        return path.read_text("utf-8-sig", "replace")
    except OSError:
        return ""
