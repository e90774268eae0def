"""What the checks take from skills' own schemas. The schema's code is loaded only if a skill has one."""

from collections.abc import Callable, Iterator
from functools import cache
from typing import TYPE_CHECKING

from ontobus.contracts.contract import Contract
from ontobus.registry.shapes.schemas import declared_schema, own_schemas
from ontobus.registry.skills.registry import Registry
from ontobus.registry.skills.skill import Skill
from ontobus.support.findings import Finding
from ontobus.support.wording import some

if TYPE_CHECKING:
    from ontobus.graph.schema import Schema
    from ontobus.graph.schema.definitions import Property


def brought_type_names(registry: Registry) -> list[str]:
    shapes = (shape for skill in registry.active if skill.declared for shape in skill.declared.shapes)
    return [name for shape in shapes for name in shape.type_names]


def check_own_schema(contract: Contract) -> Iterator[Finding]:
    """Report what a skill's schema says that is not enforced."""
    for shape in contract.shapes:
        for finding in map(Finding._make, shape.definitions["findings"]):
            yield finding._replace(rule="unenforced-schema")


def check_overruled(skill: Skill, workspace_schema: Callable[[], "Schema"]) -> Iterator[Finding]:
    """Report the enum values that a skill's own schema lets it write, and the workspace's does not."""
    own = declared_schema(skill.contract)
    if own is None:
        return
    from ontobus.graph.schema.value_checks import faults

    for mine in own.definitions["types"].values():
        theirs = workspace_schema().entity_type(mine["name"])
        if theirs is None or theirs.origin["enforcement"] != "block" or mine["origin"]["builtin"]:
            continue
        for name, spec in mine["properties"].items():
            if name not in theirs.properties or not skill.rights().may_update(theirs.name, name):
                continue
            values = [value for value in spec.get("enum", ()) if value is not None]
            # `enum(1, 2)` holds each value as a number and as text, and one of them will do.
            taken = {str(one) for one in values if not faults(theirs.properties[name], _as_sent(spec, one))}
            if refused := list(dict.fromkeys(str(one) for one in values if str(one) not in taken)):
                message = (
                    f"{skill.name} allows {some(refused)} in {theirs.name}.{name}, which the workspace's "
                    f"schema refuses; define {theirs.name} there with those values too"
                )
                line = spec["lines"].get("enum", spec["lines"][""])
                yield Finding("overruled-schema", "warning", mine["origin"]["path"] or "", line, message)


def check_blind_rules(skill: Skill) -> Iterator[Finding]:
    """Report the rules of a skill's own schema that test a property which is hidden from it."""
    own = declared_schema(skill.contract)
    if own is None:
        return
    rights = skill.rights()
    for mine in own.entity_types():
        if not (rights.may_read(mine.name) or rights.may_change(mine.name)):
            continue
        for rule, origin in mine.rules:
            for name in () if origin["builtin"] else rule.fields:
                if rights.may_read_property(mine.name, name) or rights.may_update(mine.name, name):
                    continue
                message = (
                    f"a rule in {skill.name}'s schema tests {mine.name}.{name}, which it can neither read "
                    "nor write, so the rule always finds it absent"
                )
                place = origin["path"] or skill.path, origin["line"] or 1
                yield Finding("tests-hidden-property", "warning", *place, message)


def _as_sent(spec: "Property", item: object) -> object:
    return [item] if "is_list" in spec else item


def with_own(workspace_schema: Callable[[], "Schema"], contract: Contract) -> Callable[[], "Schema"]:
    """Return what gives the workspace's schema with the contract's on top."""
    if not contract.shapes:
        return workspace_schema
    from ontobus.graph.schema.layers import layered

    return cache(lambda: layered(workspace_schema(), own_schemas(contract)))
