"""What a draft adds to a graph's violations, and all that a stored graph has."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from ontobus.graph.draft import Draft
from ontobus.graph.model import EntityData, RelationData, Triple, View, ends_of, ids_in, kind_of, triple_of
from ontobus.graph.schema.effective import Schema
from ontobus.graph.schema.entity_checks import EntityCheck
from ontobus.graph.schema.free_form import softened
from ontobus.graph.schema.secret_warnings import secret_warnings
from ontobus.graph.schema.violation import MaySee, Violation
from ontobus.support.secrets import find_secret, redact

# A plain create needs neither, and importing them would cost it more than all its checks.
if TYPE_CHECKING:
    from ontobus.graph.schema.cycles import Edge
    from ontobus.graph.schema.relation_checks import RelationCheck


def check_changes(schema: Schema, draft: Draft, may_see: MaySee) -> list[Violation]:
    """Return the violations that a draft adds. None names a stored entity that `may_see` rejects.

    Refusing secrets, forbidden properties and a relation's missing ends is left to the caller.
    """
    checker = _Checker(schema, draft, draft.before, may_see)
    found = list(secret_warnings(draft))
    for written in draft.ahead(list(filter(None, draft.changed.values())), checker.needs):
        entity_id = written["id"]
        found += checker.entity(written, draft.prior(entity_id), is_restored=entity_id in draft.restored)
    if schema.definitions["counts_links"]:
        links = (*draft.linked, *sorted(draft.unlinked))
        ends = dict.fromkeys(end for source, _, target in links for end in (source, target))
        for end in draft.ahead(list(ends), lambda end: [end]):
            if end not in draft.changed and (entity := draft.get(end)):
                found += (_masked(item, may_see) for item in checker.entity(entity, entity))
    for triple, relation in draft.ahead(
        list(draft.linked.items()), lambda item: [item[0], *ends_of(item[1])]
    ):
        if triple[1] in schema.relations:
            was_there = draft.prior(triple[0]) and draft.prior(triple[2])
            found += checker.relation(relation, draft.before.relation(triple) if was_there else None)
    if checker.added_edges:
        found += checker.cycles()
    return [softened(schema, draft, one) for one in found]


def check_graph(schema: Schema, view: View, may_see: MaySee = lambda *_: True) -> Iterator[Violation]:
    """Every violation in stored data, with forbidden properties, secrets and dangling relations."""
    checker = _Checker(schema, view, None, may_see)
    for entity in view.ahead(view.entities(), checker.needs):
        yield from checker.entity(entity, None)
        if name := schema.forbidden(entity["type"], entity["properties"]):
            message = f"{entity['id']}: contains forbidden property '{name}'"
            yield _fixed_rule(entity["id"], message, "forbidden_properties", "remove it with `ontobus purge`")
        if kind := find_secret(entity):
            message = f"{entity['id']}: holds a secret ({kind})"
            yield _fixed_rule(entity["id"], message, "no secrets", "revoke it, then run `ontobus purge`")
    for relation in view.ahead(view.all_relations(), ends_of):
        source, rel, target = triple = triple_of(relation)
        if view.get(source) is None or view.get(target) is None:
            message = f"{rel}: relation references missing entity ({source} -> {target})"
            yield _fixed_rule(triple, message, "no dangling relations", "unrelate it, or create the entity")
        elif rel in schema.relations:
            yield from checker.relation(relation, None)
        if kind := find_secret(relation):
            message = f"{rel}: the relation ({source} -> {target}) holds a secret ({kind})"
            yield _fixed_rule(triple, message, "no secrets", "revoke it, then run `ontobus purge`")
    yield from checker.cycles()


class _Checker:
    """Checks entities and relations one by one, and notes their edges for one search for cycles."""

    def __init__(self, schema: Schema, view: View, before: View | None, may_see: MaySee) -> None:
        self._schema = schema
        self._view = view
        self._before = before
        self._may_see = may_see
        self._entity_checks: dict[str, EntityCheck] = {}
        self._relation_checks: dict[str, RelationCheck] = {}
        self.added_edges: dict[str, dict[Edge, str | Triple]] = {}

    def needs(self, entity: EntityData) -> Iterator[Any]:
        """The ids and values that checking an entity looks up."""
        entity_type, properties = self._schema.entity_type(entity["type"]), entity["properties"]
        if entity_type:
            yield from (properties.get(name) for name in entity_type.unique)
            yield from (named for name in entity_type.refs for named in ids_in(properties.get(name)))

    def entity(
        self, entity: EntityData, prior: EntityData | None, *, is_restored: bool = False
    ) -> list[Violation]:
        type_name = entity["type"]
        if prior and kind_of(prior["type"]) != kind_of(type_name):
            prior = None
        for rel, fields in self._schema.implied_relations.items():
            for _, field in fields:
                if field in entity["properties"]:
                    self._note_implied_edges(rel, entity, prior)
        if type_name not in self._entity_checks:
            entity_type = self._schema.entity_type(type_name)
            if entity_type is None:
                return []
            self._entity_checks[type_name] = EntityCheck(entity_type, self._view, self._before, self._may_see)
        return self._entity_checks[type_name].violations(entity, prior, is_restored=is_restored)

    def relation(self, relation: RelationData, prior: RelationData | None) -> Iterator[Violation]:
        source, rel, target = triple = triple_of(relation)
        if prior is None:
            self._note_edge(rel, (source, target), triple)
        if rel not in self._relation_checks:
            from ontobus.graph.schema.relation_checks import RelationCheck

            definition = self._schema.relations[rel]
            self._relation_checks[rel] = RelationCheck(rel, definition, self._view, self._may_see)
        return self._relation_checks[rel].violations(relation, prior)

    def cycles(self) -> Iterator[Violation]:
        from ontobus.graph.schema.cycle_checks import Edges, cycle_violations

        for rel, added in self.added_edges.items():
            if origin := self._schema.relations[rel]["acyclic"]:
                old = Edges(self._schema, rel, self._before) if self._before else None
                new = Edges(self._schema, rel, self._view)
                yield from cycle_violations(origin, new, old, added, self._may_see)

    def _note_implied_edges(self, rel: str, entity: EntityData, prior: EntityData | None) -> None:
        from ontobus.graph.schema.cycle_checks import Edges

        edges = Edges(self._schema, rel, self._view)
        known = set(edges.named_by(prior)) if prior else ()
        for source in edges.named_by(entity):
            if source not in known:
                self._note_edge(rel, (source, entity["id"]), entity["id"])

    def _note_edge(self, rel: str, edge: "Edge", about: str | Triple) -> None:
        if self._schema.relations[rel]["acyclic"]:
            self.added_edges.setdefault(rel, {})[edge] = about


def _masked(found: Violation, may_see: MaySee) -> Violation:
    """Hide the id of an entity that only lost a relation, and that the caller may not see."""
    entity_id = str(found.about)
    if may_see(entity_id):
        return found
    return found._replace(message=found.message.replace(redact(entity_id), "a linked entity", 1))


def _fixed_rule(about: str | Triple, message: str, rule: str, fix: str) -> Violation:
    """A breach of what holds under any schema."""
    return Violation(redact(message), rule, about, "block", None, None, fix)
