"""`Lifeline`: importing a folder of decision records."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING

from git_lifeline.errors import InvalidInput
from git_lifeline.lifeline.handle import Handle

if TYPE_CHECKING:
    from git_lifeline.ops.adr.run import ImportedRecords


class Importing(Handle):
    def import_records(
        self, path: str | os.PathLike[str], *, strict: bool = False, allow_secret: bool = False
    ) -> ImportedRecords:
        """Import a folder of decision records, replacing the entries of those that have changed.

        Files that cannot be read are left out; with `strict`, one of them stops it all.
        """
        from git_lifeline.ops.adr.run import import_records

        if not Path(path).is_dir():
            raise InvalidInput(f"{path} is not a folder", hint="give the folder that holds the records")
        with self._ledger(write=True) as ledger:
            return import_records(ledger, Path(path), strict=strict, allow_secret=allow_secret)
