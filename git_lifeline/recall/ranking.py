"""Scoring documents against a query's concepts, and deciding whether there is an answer at all."""

from collections import defaultdict
from dataclasses import dataclass

from git_lifeline.recall.query import Concept
from git_lifeline.recall.reader import Reader
from git_lifeline.recall.synonyms import Phrase

_SUBJECT = 3  # A long question is answered by a document that covers its weight in this many concepts.
_FLUENT = 500  # A ledger of this many words lacks about half of the words that a fair question uses.
_ENOUGH = 0.2


@dataclass(frozen=True)
class Ranking:
    scores: dict[str, float]
    evidence: float  # That the ledger has an answer. 1 is just enough.


def lexical(concepts: list[Concept], reader: Reader) -> Ranking:
    """Score with BM25F, as a share of what a document that is all about the query would get."""
    totals: dict[str, float] = defaultdict(float)
    stakes = []
    for concept in (concept for concept in concepts if not concept.vague):
        stake, gains = _weigh(concept, reader)
        stakes.append(stake)
        for id, gain in gains.items():
            totals[id] += gain
    if not totals:
        return Ranking({}, 0)
    evidence = max(totals.values()) / sum(sorted(stakes)[-_SUBJECT:]) / _ENOUGH
    for concept in (concept for concept in concepts if concept.vague):
        stake, gains = _weigh(concept, reader)
        stakes.append(stake)
        for id in gains.keys() & totals.keys():
            totals[id] += gains[id]
    perfect = sum(stakes)
    return Ranking({id: total / perfect for id, total in totals.items()}, evidence)


def _weigh(concept: Concept, reader: Reader) -> tuple[float, dict[str, float]]:
    """Return the most that `concept` can add to a score, and what it adds for each document."""
    found = {form: strengths for form in concept.forms if (strengths := _strengths(form, reader))}
    if not found:
        # That a ledger never uses a word means more, the more it has said.
        return concept.weight * reader.idf(0) * reader.words / (reader.words + _FLUENT), {}
    idf = reader.idf(len(reader.strengths(concept.term)) or max(map(len, found.values())))
    gains: dict[str, float] = {}
    for form, strengths in found.items():
        # A rare stand-in must not outrank the word that was asked for.
        worth = concept.weight * concept.forms[form] * min(idf, reader.idf(len(strengths)))
        gains |= {
            id: gain for id, strength in strengths.items() if (gain := worth * strength) > gains.get(id, 0)
        }
    return concept.weight * idf, gains


def _strengths(form: Phrase, reader: Reader) -> dict[str, float]:
    found = reader.strengths(form[0])
    for other in map(reader.strengths, form[1:]):
        found = {id: min(found[id], other[id]) for id in found.keys() & other.keys()}
    return found
