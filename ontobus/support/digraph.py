"""Walks over a directed graph given as each node's successors. None recurses, so depth is no limit."""

from collections import deque
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import TypeVar

Node = TypeVar("Node", bound=Hashable)


def reached_from(edges: Mapping[Node, Sequence[Node]], starts: Iterable[Node]) -> dict[Node, Node | None]:
    """Return each node that can be reached, nearest first, with the one before it on a shortest way."""
    before: dict[Node, Node | None] = dict.fromkeys(starts)
    pending = deque(before)
    while pending:
        node = pending.popleft()
        for successor in edges.get(node, ()):
            if successor not in before:
                before[successor] = node
                pending.append(successor)
    return before


def way_to(last: Node, before: Mapping[Node, Node | None]) -> list[Node]:
    """Return the way from a start to `last`. `before` is what `reached_from` gave."""
    way = [last]
    while (earlier := before[way[-1]]) is not None:
        way.append(earlier)
    return way[::-1]


def reversed_edges(edges: Mapping[Node, Sequence[Node]]) -> dict[Node, list[Node]]:
    backwards: dict[Node, list[Node]] = {}
    for node, successors in edges.items():
        for successor in successors:
            backwards.setdefault(successor, []).append(node)
    return backwards


def strong_components(edges: Mapping[Node, Sequence[Node]]) -> list[list[Node]]:
    """Return the groups of nodes that can all reach each other, by Kosaraju's algorithm."""
    backwards = reversed_edges(edges)
    placed: set[Node] = set()
    components = []
    for start in reversed(_finishing_order(edges)):
        if start in placed:
            continue
        placed.add(start)
        component = [start]
        for node in component:
            fresh = [other for other in dict.fromkeys(backwards.get(node, ())) if other not in placed]
            placed.update(fresh)
            component += fresh
        components.append(component)
    return components


def _finishing_order(edges: Mapping[Node, Sequence[Node]]) -> list[Node]:
    """Return the nodes in the order in which a depth-first search is done with them."""
    seen: set[Node] = set()
    finished = []
    pending = [(node, False) for node in edges]
    while pending:
        node, is_done = pending.pop()
        if is_done:
            finished.append(node)
        elif node not in seen:
            seen.add(node)
            pending.append((node, True))
            pending += ((successor, False) for successor in edges.get(node, ()))
    return finished
