"""Finding the cycles that run through given edges, without recursion and without reading the whole graph."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice

Edge = tuple[str, str]
Neighbours = Callable[[str], Iterable[str]]

_FEW_EDGES = 16


def cycles_through(
    edges: Sequence[Edge], after: Neighbours, before: Neighbours, counts: Callable[[Edge], bool]
) -> Iterator[tuple[Edge, list[str]]]:
    """For each knot of cycles, the last of `edges` in it that `counts`, and its shortest cycle."""
    # Apart, an edge at either end of a long chain costs a step or two. Together, many cost one pass at most.
    batches = [[edge] for edge in reversed(edges)] if len(edges) <= _FEW_EDGES else [list(reversed(edges))]
    reported: set[str] = set()
    for batch in batches:
        knots = _knots_at(batch, after, before)
        for source, target in batch:
            knot = knots.get(source, frozenset())
            if target in knot and source not in reported and counts((source, target)):
                reported |= knot
                yield (source, target), [source, *_shortest_path(target, source, knot, before)]


def _knots_at(edges: Sequence[Edge], after: Neighbours, before: Neighbours) -> dict[str, frozenset[str]]:
    """Searches upstream and downstream by turns. Either finds them all, so the smaller side sets the cost."""
    searches = (_Search([edge[0] for edge in edges], before), _Search([edge[1] for edge in edges], after))
    while True:
        for search in searches:
            if search.advance(2 * len(edges)):
                return search.knots


class _Search:
    """Tarjan's strongly connected components of what the roots reach, a few nodes at a time."""

    def __init__(self, roots: list[str], neighbours: Neighbours) -> None:
        self.knots: dict[str, frozenset[str]] = {}
        self._neighbours = neighbours
        self._steps = self._walk(roots)

    def advance(self, steps: int) -> bool:
        """True once it is finished."""
        return len(list(islice(self._steps, steps))) < steps

    def _walk(self, roots: list[str]) -> Iterator[None]:
        rank: dict[str, int] = {}
        lowest: dict[str, int] = {}
        """Only for the nodes whose component is still open, which it keeps in order of discovery."""
        path: list[tuple[str, Iterator[str]]] = []
        loops: set[str] = set()
        pending = iter(roots)
        while True:
            node = next(path[-1][1] if path else pending, None)
            if node is None and not path:
                return
            if node is None:
                node = path.pop()[0]
                if lowest[node] == rank[node]:
                    self._close(node, lowest, node in loops)
            elif node not in rank:
                rank[node] = lowest[node] = len(rank)
                path.append((node, iter(self._neighbours(node))))
                yield
                continue
            if node in lowest:
                parent = path[-1][0]
                lowest[parent] = min(lowest[parent], lowest[node])
                if parent == node:
                    loops.add(node)

    def _close(self, root: str, open_nodes: dict[str, int], has_loop: bool) -> None:
        members = [open_nodes.popitem()[0]]
        while members[-1] != root:
            members.append(open_nodes.popitem()[0])
        if len(members) > 1 or has_loop:
            self.knots.update(dict.fromkeys(members, frozenset(members)))


def _shortest_path(start: str, goal: str, knot: frozenset[str], before: Neighbours) -> list[str]:
    following = {goal: goal}
    frontier = [goal]
    for node in frontier:
        if start in following:
            break
        for earlier in before(node):
            if earlier in knot and earlier not in following:
                following[earlier] = node
                frontier.append(earlier)
    path = [start]
    while path[-1] != goal:
        path.append(following[path[-1]])
    return path
