"""What a parsed sentence is made of, and how it is evaluated."""

from collections.abc import Iterator, Sequence
from typing import Any, Protocol

from ontobus.rules.spelling import kind_of
from ontobus.rules.values import equal, order

# The ways in which two values can stand to each other. An operator is the set of those that it accepts.
LESS, EQUAL, MORE, UNORDERED, ABSENT = "less", "equal", "more", "unordered", "absent"
Operator = frozenset[str]
OPERATORS: dict[str, Operator] = {
    "==": frozenset({EQUAL}),
    "!=": frozenset({LESS, MORE, UNORDERED}),
    "<": frozenset({LESS}),
    "<=": frozenset({LESS, EQUAL}),
    ">": frozenset({MORE}),
    ">=": frozenset({MORE, EQUAL}),
}


def standing(left: Any, right: Any) -> str:
    """Return how one value stands to another: LESS, EQUAL, MORE, UNORDERED or ABSENT."""
    if left is None or right is None:
        return ABSENT
    if type(left) is str and left == right:
        return EQUAL
    sign = order(left, right)
    if sign is None:
        return EQUAL if equal(left, right) else UNORDERED
    return (LESS, EQUAL, MORE)[sign + 1]


def is_blank(value: Any) -> bool:
    """Return whether a value is null, only spaces, or an empty list or object. Zero and false are not."""
    if isinstance(value, str):
        return not value.strip()
    return value is None or (isinstance(value, list | dict) and not value)


class Subject(Protocol):
    """The entity that a rule is asked about."""

    def value(self, field: str) -> Any:
        """None if it is absent."""

    def present(self, field: str) -> bool: ...

    def links(self, type: str | None, rel: str | None, enough: int) -> int:
        """How many distinct entities are linked to it, in either direction. None stands for any.

        It may stop counting at `enough`.
        """

    def unique(self, field: str) -> bool: ...

    def type_exists(self) -> bool: ...


class Node:
    """A part of a sentence: either a join of `parts`, or a leaf that asks about `fields`."""

    parts: Sequence["Node"] = ()
    fields: tuple[str, ...] = ()

    def holds(self, subject: Subject) -> bool:
        raise NotImplementedError

    def leaves(self) -> Iterator["Node"]:
        if not self.parts:
            yield self
        for part in self.parts:
            yield from part.leaves()


class AllOf(Node):
    """Every part holds."""

    def __init__(self, parts: Sequence[Node]) -> None:
        self.parts = parts

    def holds(self, subject: Subject) -> bool:
        return all(part.holds(subject) for part in self.parts)


class AnyOf(Node):
    """At least one part holds."""

    def __init__(self, parts: Sequence[Node]) -> None:
        self.parts = parts

    def holds(self, subject: Subject) -> bool:
        return any(part.holds(subject) for part in self.parts)


class Not(Node):
    """Its one part does not hold."""

    def __init__(self, part: Node) -> None:
        self.parts = (part,)

    def holds(self, subject: Subject) -> bool:
        return not self.parts[0].holds(subject)


class Present(Node):
    """The property has a value that says something."""

    def __init__(self, field: str) -> None:
        self.fields = (field,)

    def holds(self, subject: Subject) -> bool:
        return subject.present(self.fields[0])


class Unique(Node):
    """No other entity of the type has the property's value."""

    def __init__(self, field: str) -> None:
        self.fields = (field,)

    def holds(self, subject: Subject) -> bool:
        return subject.unique(self.fields[0])


class Compare(Node):
    """A property against a constant."""

    def __init__(self, field: str, operator: str, value: Any) -> None:
        self.fields = (field,)
        self.accepts = OPERATORS[operator]
        self.value = value

    def holds(self, subject: Subject) -> bool:
        return standing(subject.value(self.fields[0]), self.value) in self.accepts


class CompareFields(Node):
    """One property against another."""

    def __init__(self, left: str, operator: str, right: str) -> None:
        self.fields = (left, right)
        self.accepts = OPERATORS[operator]

    def holds(self, subject: Subject) -> bool:
        return standing(*map(subject.value, self.fields)) in self.accepts


class Linked(Node):
    """The number of linked entities against a count. None stands for any type, or any relation."""

    def __init__(self, types: Sequence[str | None], rel: str | None, operator: str, count: int) -> None:
        self.types = types
        self.rel = rel
        self.accepts = OPERATORS[operator]
        self.count = count

    def holds(self, subject: Subject) -> bool:
        # Every number past the count stands to it alike.
        found = sum(subject.links(name, self.rel, self.count + 1) for name in self.types)
        return standing(found, self.count) in self.accepts


class TypeExists(Node):
    """The type has at least one entity."""

    def holds(self, subject: Subject) -> bool:
        return subject.type_exists()


def all_of(parts: Sequence[Node]) -> Node:
    return parts[0] if len(parts) == 1 else AllOf(parts)


def any_of(parts: Sequence[Node]) -> Node:
    return parts[0] if len(parts) == 1 else AnyOf(parts)


def conjuncts(node: Node) -> list[Node]:
    """Return the parts that a node's outermost `and` joins."""
    return [leaf for part in node.parts for leaf in conjuncts(part)] if isinstance(node, AllOf) else [node]


def distinct_types(names: Sequence[str]) -> tuple[str, ...]:
    """Each type once, as it was first spelled."""
    found: dict[str, str] = {}
    for name in names:
        found.setdefault(kind_of(name), name)
    return tuple(found.values())


class Rule:
    """One sentence about one type."""

    def __init__(self, text: str, type: str, root: Node, *, created_only: bool) -> None:
        leaves = list(root.leaves())
        targets = [name for leaf in leaves if isinstance(leaf, Linked) for name in leaf.types if name]
        self.text = text
        self.type = type
        self.root = root
        self.created_only = created_only
        self.types = distinct_types([type, *targets])
        """Its own type, then those that it wants links to."""
        self.fields = tuple(dict.fromkeys(field for leaf in leaves for field in leaf.fields))
        self.needs_subject = not all(isinstance(leaf, TypeExists) for leaf in leaves)
        """False if it only asks whether the type has any entity."""
        self.counts_links = any(isinstance(leaf, Linked) for leaf in leaves)

    def holds(self, subject: Subject) -> bool:
        return self.root.holds(subject)

    def demands(self) -> list["Rule"]:
        """The parts that its outermost `and` joins, each as a rule of its own."""
        parts = conjuncts(self.root)
        return [Rule(self.text, self.type, part, created_only=self.created_only) for part in parts]

    def __repr__(self) -> str:
        return f"Rule({self.text!r})"
