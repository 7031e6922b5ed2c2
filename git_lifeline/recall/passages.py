"""Cut an entry into passages, each short enough for one vector to say what it is about."""

import re

from git_lifeline.recall.corpus import Document

VERSION = 1  # Raise it when the passages change, or which entries get any, so that old vectors go unused.

_WIDTH = 600  # Characters, or about 128 tokens, which is what sentence models are trained on.
_MOST = 64  # Bounds the time that a pasted log can take. Its words are still all searched.
_SUMMARY_WIDTH = 200
# A sentence, a line, or as much of either as fits.
_SENTENCE = re.compile(
    rf"\S.{{0,{_WIDTH}}}?(?:[.!?](?=\s)|[。！？]|$)|\S.{{0,{_WIDTH}}}(?=\s)|\S{{1,{_WIDTH}}}", re.M
)


def passages(document: Document) -> list[str]:
    """Return runs of whole sentences, each led by the summary, which says what they are about."""
    runs = [""]
    for sentence in _SENTENCE.findall(document.body[: _MOST * _WIDTH]):
        if runs[-1] and len(runs[-1]) + len(sentence) > _WIDTH:
            runs.append("")
        runs[-1] += f" {sentence}"
    first, *rest = runs
    return [f"{document.summary}\n{first}", *(f"{document.summary[:_SUMMARY_WIDTH]}\n{run}" for run in rest)]
