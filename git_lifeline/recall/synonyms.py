"""Groups of words and phrases that mean the same, from a project's synonyms file or our own list."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

from git_lifeline.recall.analysis import tokens
from git_lifeline.recall.stemming import stem
from git_lifeline.report import Reporter

Phrase = tuple[str, ...]
Group = list[Phrase]


def load_synonyms(path: Path | None, reporter: Reporter) -> list[Group]:
    """Return the groups in `path`. A fault in the file is reported and stops no search."""
    try:
        text = path.read_text(encoding="utf-8-sig") if path else ""
    except FileNotFoundError:
        return []
    except (OSError, UnicodeError) as error:
        reporter.notice(f"ignoring {path}: {error}", hint="save it as a UTF-8 text file")
        return []
    groups = []
    for number, line in enumerate(text.splitlines(), 1):
        # A comment's # follows a space, unlike the one in C#.
        if content := f" {line}".expandtabs().partition(" #")[0].strip():
            group = [phrase for phrase in map(_phrase, re.split("[,;=]", content)) if phrase]
            if len(group) > 1:
                groups.append(group)
            else:
                reporter.notice(
                    f"ignoring line {number} of {path}: it needs two or more searchable words or phrases",
                    hint="separate them with commas, as in `k8s, kubernetes`",
                )
    return groups


@cache
def related_words() -> list[Group]:
    """Return groups of everyday and technical words. Each holds in only some of a word's senses."""
    return load_synonyms(Path(__file__).with_name("related_words.txt"), Reporter())


def _phrase(text: str) -> Phrase:
    return tuple(word for token in tokens(text) for word in token.words(split=False))


def equivalents(words: Sequence[str], groups: list[Group]) -> Iterator[tuple[str, Phrase]]:
    """Pair each of `words` that is part of a listed phrase with the terms of that phrase's synonyms."""
    terms = [stem(word) for word in words]
    initials = {word[:2] for word in words}  # Stemming every listed word would take longer than the search.
    for group in groups:
        for phrase in group:
            if phrase[0][:2] not in initials:
                continue
            wanted = [stem(word) for word in phrase]
            for start in range(len(terms)):
                if terms[start : start + len(wanted)] == wanted:
                    for word in words[start : start + len(wanted)]:
                        yield from ((word, tuple(map(stem, other))) for other in group if other != phrase)
