"""What is searched."""

import re
from collections.abc import Iterator
from typing import NamedTuple, Protocol

PASSAGES_VERSION = 1  # Raise it when the passages change, or which entries get any.

_WIDTH = 600  # Characters, or about 128 tokens, which is what sentence models are trained on.
_MOST = 64  # Bounds the time that a pasted log can take. Its words are still all searched.
# A sentence, a line, or as much of either as fits.
_SENTENCE = rf"(?m)\S.{{0,{_WIDTH}}}?(?:[.!?](?=\s)|[。！？]|$)|\S.{{0,{_WIDTH}}}(?=\s)|\S{{1,{_WIDTH}}}"


class Document(NamedTuple):
    """A text that never changes for its `id`, which is 64 hex digits."""

    id: str
    summary: str
    body: str

    def passages(self) -> list[str]:
        """Return runs of whole sentences, each led by the summary, and short enough for one vector."""
        runs = [""]
        for sentence in re.findall(_SENTENCE, self.body[: _MOST * _WIDTH]):
            if runs[-1] and len(runs[-1]) + len(sentence) > _WIDTH:
                runs.append("")
            runs[-1] += f" {sentence}"
        return [f"{self.summary}\n{runs[0]}", *(f"{self.summary[:200]}\n{run}" for run in runs[1:])]


class Corpus(Protocol):
    def position(self) -> tuple[str, int]:
        """Return an epoch and a count. Within an epoch, documents are only appended."""

    def documents(self, after: int, until: int) -> Iterator[Document]:
        """Yield the documents at positions `after + 1` to `until`. A position may hold none."""
