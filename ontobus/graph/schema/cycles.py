"""Finding the cycles that run through given edges, without reading the whole graph."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice

from ontobus.support.digraph import reached_from, strong_components, way_to

Edge = tuple[str, str]
Neighbours = Callable[[str], list[str]]

_FEW_EDGES = 16


def cycles_through(
    edges: Sequence[Edge], after: Neighbours, before: Neighbours, counts: Callable[[Edge], bool]
) -> Iterator[tuple[Edge, list[str]]]:
    """Yield, for each knot of cycles, the last of `edges` in it that `counts`, and its shortest cycle."""
    # Apart, an edge at either end of a long chain costs a step or two. Together, many cost one pass at most.
    batches = [[edge] for edge in reversed(edges)] if len(edges) <= _FEW_EDGES else [list(reversed(edges))]
    reported: set[str] = set()
    for batch in batches:
        knots = _knots(_smaller_side(batch, after, before))
        for source, target in batch:
            knot = knots.get(source, frozenset())
            if target in knot and source not in reported and counts((source, target)):
                reported |= knot
                upstream = reached_from({node: before(node) for node in knot}, [source])
                yield (source, target), [source, *reversed(way_to(target, upstream))]


def _knots(graph: dict[str, list[str]]) -> dict[str, frozenset[str]]:
    """Return each node that lies on a cycle, with all the nodes that share one with it."""
    knots: dict[str, frozenset[str]] = {}
    for nodes in strong_components(graph):
        if len(nodes) > 1 or nodes[0] in graph[nodes[0]]:
            knots.update(dict.fromkeys(nodes, frozenset(nodes)))
    return knots


def _smaller_side(edges: Sequence[Edge], after: Neighbours, before: Neighbours) -> dict[str, list[str]]:
    """Return all that lies upstream of the edges, or downstream: either holds their cycles."""
    sources, targets = zip(*edges, strict=True)
    walks = _walk(list(sources), before), _walk(list(targets), after)
    sides: list[dict[str, list[str]]] = [{}, {}]
    steps = 2 * len(edges)
    while True:
        for walk, side in zip(walks, sides, strict=True):
            found = dict(islice(walk, steps))
            side.update(found)
            if len(found) < steps:
                return side


def _walk(pending: list[str], neighbours: Neighbours) -> Iterator[tuple[str, list[str]]]:
    """Yield each node that can be reached from `pending`, with its neighbours."""
    seen = set()
    for node in pending:
        if node not in seen:
            seen.add(node)
            found = neighbours(node)
            pending += found
            yield node, found
