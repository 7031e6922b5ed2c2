"""Scoring documents against a query, and deciding whether the ledger has an answer at all."""

from collections import defaultdict
from math import log, prod

from git_lifeline.recall.query import Concept
from git_lifeline.recall.reader import Reader

# A document's evidence is the share of the query's weight that it has. A bare mention of a concept earns
# _MENTION, and its BM25F strength up to 1 more. So a document with every word is always enough.
_MENTION, _ENOUGH = 0.5, 0.41
_SUBJECT = 4  # No answer repeats all of a long question, so only its heaviest concepts set the bar.
# The words a document lacks say little while it is short and the ledger is small. These are the sizes, in
# words, at which either alone makes them count half.
_THOROUGH, _FLUENT = 120, 20_000
# With vectors, the cosine is the evidence, helped by the words. Cosines are blind to identifiers and hashes,
# so a document that mentions nearly all of the query needs none.
_HELP, _NEARLY_ALL = 0.3, 0.9
_UNRELATED = 0.2  # A document with none of the words and a lower cosine is no match.


def rank(concepts: list[Concept], reader: Reader, cosines: dict[str, float] | None) -> dict[str, float]:
    """Score every matching document from 0 to 1, or none if no document has enough evidence.

    A score is BM25F as a share of what a document that is all about the query would get. With `cosines`,
    it is the mean of both measures: unlike fused ranks, that can be compared between ledgers.
    """
    specific = [_weigh(concept, reader) for concept in concepts if not concept.vague]
    vague = [_weigh(concept, reader) for concept in concepts if concept.vague]
    bar = sum(sorted(stake for stake, _ in specific)[-_SUBJECT:])
    if not bar or not reader.documents:
        return {}

    mentioned: dict[str, float] = defaultdict(float)
    totals: dict[str, float] = defaultdict(float)
    for _, hits in specific:
        for id, (worth, strength) in hits.items():
            mentioned[id] += worth
            totals[id] += worth * strength
    evidence = {id: (_MENTION * mentioned[id] + total) / bar for id, total in totals.items()}
    for id in _on_subject(concepts, reader):
        lacking = max(0, 1 - mentioned[id] / bar)
        evidence[id] /= 1 - lacking * _excused(id, reader)
    if cosines is None:
        answers = any(amount >= _ENOUGH for amount in evidence.values())
    else:
        near = _near(reader.documents)
        answers = any(worth >= _NEARLY_ALL * bar for worth in mentioned.values()) or any(
            cosine + _HELP * evidence.get(id, 0) >= near for id, cosine in cosines.items()
        )
    if not answers:
        return {}

    for _, hits in vague:
        for id in hits.keys() & totals.keys():
            totals[id] += prod(hits[id])
    perfect = sum(stake for stake, _ in specific + vague)
    if cosines is None:
        return {id: total / perfect for id, total in totals.items()}
    return {
        id: (totals.get(id, 0) / perfect + cosine) / 2
        for id, cosine in cosines.items()
        if id in totals or cosine >= _UNRELATED
    }


def _on_subject(concepts: list[Concept], reader: Reader) -> set[str]:
    """Return the documents that share more with the query than everyday words and doubtful guesses."""
    forms = (form for concept in concepts if not concept.vague for form in concept.telling)
    return {id for form in forms for id in reader.strengths(*form)}


def _excused(id: str, reader: Reader) -> float:
    """Return the share of the words it lacks that is not held against a document on the subject."""
    return 1 / (1 + (reader.lengths[id] / _THOROUGH) ** 2) / (1 + reader.words / _FLUENT)


def _near(documents: int) -> float:
    """Return the cosine that is enough. The more documents there are, the nearer one comes by chance."""
    return min(0.3 + 0.025 * log(documents), 0.425)


def _weigh(concept: Concept, reader: Reader) -> tuple[float, dict[str, tuple[float, float]]]:
    """Return the concept's weight, and the weight and strength of its best form in each document."""
    found = {form: strengths for form in concept.forms if (strengths := reader.strengths(*form))}
    if not found:
        return concept.weight * reader.idf(0), {}
    idf = reader.idf(len(reader.strengths(concept.term)) or max(map(len, found.values())))
    hits: dict[str, tuple[float, float]] = {}
    for form, strengths in found.items():
        # A rare stand-in must not outrank the word that was asked for.
        worth = concept.weight * concept.forms[form] * min(idf, reader.idf(len(strengths)))
        hits |= {
            id: (worth, strength)
            for id, strength in strengths.items()
            if id not in hits or worth * strength > prod(hits[id])
        }
    return concept.weight * idf, hits
