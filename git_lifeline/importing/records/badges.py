"""The status that a badge shows, read from its address."""

import re
from urllib.parse import unquote

from git_lifeline.importing.records.words import status_named
from git_lifeline.model.prose import labels

_SUBJECT = rf"{labels.STATUS}|state|stage|adr|rfc|decision"


def status_in(address: str) -> str | None:
    """Badge services take `/badge/LABEL/MESSAGE/COLOUR`, `/badge/LABEL-MESSAGE-COLOUR` or a query."""
    path, _, query = unquote(address).partition("?")
    given = dict(pair.partition("=")[::2] for pair in query.replace("+", " ").split("&"))
    if "message" in given:
        label, message = given.get("label", ""), given["message"]
    elif found := re.search(r"(?i)/badges?/(.+?)(?:\.svg|\.png)?\Z", path):
        parts = found[1].split("/") if "/" in found[1] else re.split(r"(?<!-)-(?!-)", found[1])
        has_label = len(parts) > 2 or (len(parts) == 2 and labels.is_named(_SUBJECT, parts[0]))
        label, message = parts[:2] if has_label else ("", parts[0])
    else:
        return None
    message = " ".join(message.replace("--", "-").replace("_", " ").split())
    is_status = labels.is_named(_SUBJECT, label) if label else status_named(message)
    return message if is_status else None
