"""Stating relations between entries, and reading them back as a graph."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from itertools import product

from git_lifeline.errors import InvalidInput
from git_lifeline.graph.edges import Edge, Graph, Node, check_relation, cycles, drift, edge_of, reach
from git_lifeline.ledger.write import Writer
from git_lifeline.lines.overview import copies
from git_lifeline.model import body as bodies
from git_lifeline.model.draft import Outcome, tidy_body
from git_lifeline.model.origin import origins
from git_lifeline.store.catalog import Catalog
from git_lifeline.store.scan import mentioning


def relate(writer: Writer, source: str, target: str, rel: str, why: str) -> Outcome:
    rel = check_relation(rel)
    with writer.ledger.writing():
        catalog = writer.ledger.catalog
        source, target = _standing(catalog, source), _standing(catalog, target)
        if source == target:
            raise InvalidInput(f"{source[:8]} cannot be related to itself", hint="name two different entries")
        for row in catalog.children(source):
            stated = row.kind == "relation" and row.standing and edge_of(row.id, catalog.entry(row.id).body)
            if stated == Edge(row.id, rel, source, target):
                return Outcome("duplicate", row.id, row.kind, row.summary)
        body = bodies.compose({"rel": rel, "from": source, "to": target}, tidy_body(why))
        entry = writer.entry("relation", f"{rel}: {source[:8]} → {target[:8]}", body, [source, target])
        outcome = writer.submit(entry)
    if rel == "supersedes":
        hint = f"to take it out of force, run `git lifeline retract {target[:8]}`"
        writer.ledger.reporter.notice(f"a relation changes no standing: {target[:8]} still stands", hint=hint)
    return outcome


def _standing(catalog: Catalog, prefix: str) -> str:
    row = catalog.row(catalog.resolve(prefix))
    if row.superseded:
        heirs = catalog.successors(row.id)
        hint = f"use its replacement, {heirs[0][:8]}" if heirs else "relate entries that stand"
        raise InvalidInput(f"{row.id[:8]} is superseded, so the relation would not count", hint=hint)
    return row.id


def graph(catalog: Catalog, prefix: str | None, direction: str, depth: int, rels: Sequence[str]) -> Graph:
    """Around one entry; or with no `prefix` every relation, and whatever has drifted."""

    @cache
    def node(id_: str) -> Node:
        row = catalog.row(id_)
        heirs = catalog.successors(id_) if row.superseded else ()
        return Node(id_, row.kind, row.summary, row.superseded, heirs, drift(catalog.entry(id_).body))

    def now(id_: str) -> Sequence[str]:
        return node(id_).replaced_by if node(id_).superseded else [id_]

    wanted = set(map(check_relation, rels))
    stated = {
        (edge.rel, edge.source, edge.target): edge
        for edge in _stated(catalog)
        if not wanted or edge.rel in wanted
    }
    edges, lapsed = [], []
    for edge in stated.values():
        if not (node(edge.source).superseded or node(edge.target).superseded):
            edges.append(edge)
        elif pairs := [pair for pair in product(now(edge.source), now(edge.target)) if len({*pair}) == 2]:
            lapsed += [] if any((edge.rel, *pair) in stated for pair in pairs) else [edge]

    if root := None if prefix is None else catalog.resolve(prefix):
        edges = reach(edges, root, direction, depth)
        near = (
            {root, *(end for edge in edges for end in (edge.source, edge.target))} if depth != 1 else {root}
        )
        lapsed = [
            edge
            for edge in lapsed
            if (direction != "in" and near & {edge.source, *now(edge.source)})
            or (direction != "out" and near & {edge.target, *now(edge.target)})
        ]
        loose = [root]
    else:
        specified = () if rels else (node(entry.id) for entry in mentioning(catalog, "spec:"))
        loose = [found.id for found in specified if found.drift and not found.superseded]
    ids = [*(end for edge in edges + lapsed for end in (edge.source, edge.target)), *loose]
    return Graph(root, {id_: node(id_) for id_ in ids}, edges, lapsed, cycles(edges))


def _stated(catalog: Catalog) -> list[Edge]:
    """The standing relations between entries of this line. A promoted one joins the copies of its ends."""

    @cache
    def copied() -> dict[str, str]:
        return {origin.id: copy.id for copy in copies(catalog) for origin in origins(copy.body)}

    def here(id_: str) -> str | None:
        return id_ if catalog.find(id_) else copied().get(id_)

    found = (edge_of(row.id, catalog.entry(row.id).body) for row in catalog.in_force("relation"))
    return [
        replace(edge, source=source, target=target)
        for edge in found
        if edge and (source := here(edge.source)) and (target := here(edge.target))
    ]
