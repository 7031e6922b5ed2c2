"""The words of the indexed documents, unstemmed, for guesses and for inflections in other languages.

Index terms are stemmed as English, whatever their language. A search adds each word's inflections in the
ledger's other languages, so that these also reach entries too short to tell their language.
"""

from bisect import bisect_left
from collections.abc import Iterable, Iterator

from git_lifeline.recall.analysis import fold
from git_lifeline.recall.languages import ENGLISH, UNKNOWN, by_script
from git_lifeline.recall.stemming import stem_in

# By language, sorted. Each item is a folded word, followed by a space and its spelling if that has accents.
WordLists = dict[str, list[str]]

_SHORTEST_STEM = 3
_SHORTEST_START, _LONGEST_ENDING = 4, 3


def listed(words: Iterable[str], spellings: dict[str, str]) -> Iterable[str]:
    """Return `words` as items of a word list."""
    return (f"{word} {spellings[word]}" if word in spellings else word for word in words)


class Vocabulary:
    def __init__(self, segments: Iterable[WordLists]) -> None:
        self._lists = [pair for segment in segments for pair in segment.items()]
        self.languages = sorted({language for language, _ in self._lists} - {ENGLISH, UNKNOWN})

    def starting(self, prefix: str) -> list[str]:
        """Return the words that start with `prefix`, sorted."""
        return sorted({item.partition(" ")[0] for item in self._items(prefix)})

    def inflections(self, word: str, spelling: str, asked_in: list[str]) -> Iterator[str]:
        """Yield the words that share a stem with `word` in a language other than English."""
        for language, among in self._languages_of(word, asked_in):
            # Whoever leaves out accents means the word as the ledger spells it.
            spellings = {spelling, word, *(item.partition(" ")[2] for item in self._items(f"{word} "))}
            for root in {fold(stem_in(language, each)) for each in spellings}:
                if len(root) < _SHORTEST_STEM:
                    continue
                # A stem's last letter may not be the word's: "journaux" gives "journal".
                for item in set(self._items(root[: max(_SHORTEST_STEM, len(root) - 1)], among)):
                    if fold(stem_in(language, item.rpartition(" ")[2])) == root:
                        yield item.partition(" ")[0]

    def with_other_endings(self, word: str, asked_in: list[str]) -> set[str]:
        """Return the words, outside English, that differ from `word` only in their last letters.

        Snowball leaves many plurals apart, such as "transação" and "transações".
        """
        if len(word) <= _SHORTEST_START:
            return set()
        start = word[: max(_SHORTEST_START, len(word) - _LONGEST_ENDING)]
        lists = (among for _, among in self._languages_of(word, asked_in))
        others = (item.partition(" ")[0] for among in lists for item in self._items(start, among))
        return {other for other in others if word.startswith(other[:-_LONGEST_ENDING])}

    def _languages_of(self, word: str, asked_in: list[str]) -> list[tuple[str, tuple[str, ...] | None]]:
        """Return each language but English that `word` may be in, with the lists to look in."""
        if not word[0].isalpha():
            return []
        if script := by_script(word):
            return [(script, None)]
        unknown = () if asked_in == [ENGLISH] else (UNKNOWN,)
        others = sorted({*self.languages, *asked_in} - {ENGLISH, UNKNOWN})
        return [(language, (language, *unknown)) for language in others]

    def _items(self, prefix: str, among: tuple[str, ...] | None = None) -> Iterator[str]:
        for language, items in self._lists:
            if among is None or language in among:
                yield from items[bisect_left(items, prefix) : bisect_left(items, prefix + "\U0010ffff")]
