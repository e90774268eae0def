"""Relations held to their definition: end types, cardinality and properties."""

from collections.abc import Iterator

from ontobus.graph.model import Direction, EntityData, RelationData, Triple, View, far_end, triple_of
from ontobus.graph.schema.definitions import RelationDefinition, required_names
from ontobus.graph.schema.property_checks import PropertyCheck
from ontobus.graph.schema.violation import MaySee, Violation, violation
from ontobus.graph.subject import is_one_of


class RelationCheck:
    """Checks the relations of one name in `view`."""

    def __init__(self, rel: str, definition: RelationDefinition, view: View, may_see: MaySee) -> None:
        self._rel = rel
        self._definition = definition
        self._view = view
        self._may_see = may_see
        specs = definition["properties"]
        self._required = required_names(specs)
        self._properties = PropertyCheck(view, may_see, rel, specs, definition["origin"])
        self._crowded: dict[tuple[str, Direction], str] = {}

    def violations(self, relation: RelationData, prior: RelationData | None) -> Iterator[Violation]:
        """Yield the violations that `prior` did not have. A missing end has no type to check."""
        triple = triple_of(relation)
        source, target = self._view.get(triple[0]), self._view.get(triple[2])
        before = prior["properties"] if prior else None
        yield from self._properties.violations(triple, self._required, relation["properties"], before)
        if prior is None:
            yield from self._end_type(triple, "from", source, self._definition["from_types"])
            yield from self._end_type(triple, "to", target, self._definition["to_types"])
            if self._definition["cardinality"].endswith("_one"):
                yield from self._at_most_one(triple, "outgoing")
            if self._definition["cardinality"].startswith("one_"):
                yield from self._at_most_one(triple, "incoming")

    def _end_type(
        self, triple: Triple, end: str, entity: EntityData | None, types: list[str]
    ) -> Iterator[Violation]:
        if entity and not is_one_of(entity, tuple(types)):
            actual = f"type {entity['type']}" if self._may_see(entity["id"]) else "has a type"
            yield violation(
                self._definition["origin"],
                triple,
                f"{self._rel}: {end} entity {entity['id']} {actual} not in {types}",
                f"{self._rel}: {end}_types",
                "check the direction, use another relation, or allow the type in the schema",
            )

    def _at_most_one(self, triple: Triple, direction: Direction) -> Iterator[Violation]:
        """Report a second relation where one is allowed. The earliest keeps its place."""
        source, _, target = triple
        end, near, far = ("from", source, target) if direction == "outgoing" else ("to", target, source)
        first = self._first_far_end(near, direction) or far
        if first != far:
            cardinality = self._definition["cardinality"]
            other = first if self._may_see(first) else "another entity"
            yield violation(
                self._definition["cardinality_origin"],
                triple,
                f"{self._rel}: {end} entity {near} violates cardinality {cardinality}: "
                f"it is linked to both {other} and {far}",
                f"{self._rel}: {cardinality}",
                "unrelate the earlier one first",
            )

    def _first_far_end(self, near: str, direction: Direction) -> str | None:
        # Remembered where there are several, or n relations on one entity would cost n² steps.
        if (near, direction) in self._crowded:
            return self._crowded[near, direction]
        ends = [far_end(relation, direction) for relation in self._view.relations(near, direction, self._rel)]
        first = next(filter(self._view.get, ends), None) if len(ends) > 1 else None
        if first:
            self._crowded[near, direction] = first
        return first
