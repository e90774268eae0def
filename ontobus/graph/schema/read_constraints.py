"""Entries of `validate:` and `constraints:`, attached to the types and relations that they are about."""

import re
from typing import Any
from unicodedata import normalize

from ontobus.graph.model import kind_of
from ontobus.graph.schema.definitions import Definitions, Origin, RelationDefinition, TypeDefinition
from ontobus.graph.schema.effective import enum_words, parse_rule
from ontobus.graph.schema.models import ConstraintModel
from ontobus.graph.schema.source import Source
from ontobus.rules.grammar import parse
from ontobus.support.jsontext import compact
from ontobus.support.wording import closest
from ontobus.support.yamltext import KeyPath

_FORBIDDEN = re.compile(r"forbidden(?:_properties)?: ?\[([\w, -]+)\]")
_ACYCLIC = ("acyclic", "acyclic: true", "must be acyclic", "no cycles")


def read_constraint(
    source: Source, definitions: Definitions, entry: Any, keys: KeyPath, owner: TypeDefinition | None = None
) -> None:
    """Attach one entry to what it is about, or note it as unenforced. `owner` is the type above it."""
    model = source.validated(ConstraintModel, entry if isinstance(entry, dict) else {"rule": entry}, keys)
    inherited = owner["origin"]["enforcement"] if owner else "block"
    origin = source.origin(keys, model.enforcement or inherited, model.message)
    text = model.rule.strip() if isinstance(model.rule, str) else compact(model.rule or entry)
    for name in model.type:
        _note_misspelling(source, name, [item["name"] for item in definitions["types"].values()], keys)
    for rel in model.relation:
        _note_misspelling(source, rel, list(definitions["relations"]), keys)
    names = [owner["name"]] if owner else model.type
    if model.relation:
        enforced = [_constrain_relation(definitions, rel, text, origin) for rel in model.relation]
    elif names:
        enforced = [_constrain_type(definitions, name, text, origin) for name in names]
    else:
        rule = parse(text)
        enforced = [rule is not None and _constrain_type(definitions, rule.type, text, origin)]
    if not all(enforced):
        source.note("unenforced-rule", keys, f"this rule is not enforced: {text[:200]}")


def read_cardinality(value: Any) -> str | None:
    """One of the four cardinalities, however its words are joined: `many-to-one`, `N:1`."""
    side = "(one|1|many|n|m|\\*)"
    found = re.fullmatch(f"{side}(?:[ _-]?to[ _-]?|:){side}", str(value).strip().lower())
    if not found:
        return None
    return "_to_".join("one" if word in ("one", "1") else "many" for word in found.groups())


def bare_type(name: str, origin: Origin) -> TypeDefinition:
    return TypeDefinition(name=name, description=None, properties={}, forbidden=[], rules=[], origin=origin)


def bare_relation(origin: Origin) -> RelationDefinition:
    return RelationDefinition(
        from_types=[],
        to_types=[],
        cardinality="many_to_many",
        cardinality_origin=origin,
        acyclic=None,
        implied_by=[],
        properties={},
        origin=origin,
    )


def _note_misspelling(source: Source, name: str, declared: list[str], keys: KeyPath) -> None:
    """Warn of a near miss. A rule may be about something undeclared, but one on `Evnet` would never apply."""
    if kind_of(name) in map(kind_of, declared):
        return
    if close := closest(normalize("NFKC", name), declared, cutoff=0.8):
        source.note("unknown-name", keys, f"{name} is not declared; did you mean {close}?")


def _constrain_relation(definitions: Definitions, rel: str, text: str, origin: Origin) -> bool:
    """Add a rule to a relation, and return whether it was understood."""
    relation = definitions["relations"].get(rel) or bare_relation(origin)
    if text.lower() in _ACYCLIC:
        relation["acyclic"] = origin
    elif cardinality := read_cardinality(text):
        relation["cardinality"], relation["cardinality_origin"] = cardinality, origin
    else:
        return False
    definitions["relations"][rel] = relation
    return True


def _constrain_type(definitions: Definitions, name: str, text: str, origin: Origin) -> bool:
    """Add a rule to a type, and return whether it was understood."""
    definition = definitions["types"].get(kind_of(name)) or bare_type(name, origin)
    if found := _FORBIDDEN.fullmatch(text):
        definition["forbidden"] += found[1].replace(",", " ").split()
    else:
        rule = parse_rule(text, definition)
        # In `size >= large` the word is no property, and an enum has no order.
        if rule is None or set(rule.fields) & (enum_words(definition) - set(definition["properties"])):
            return False
        definition["rules"].append({"text": text, "origin": origin})
        definitions["counts_links"] |= rule.counts_links
    definitions["types"][kind_of(name)] = definition
    return True
