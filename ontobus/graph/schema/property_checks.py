"""The properties of one entity or relation, held to their definitions."""

from collections.abc import Iterable, Iterator
from typing import Any

from ontobus.graph.model import Triple, View
from ontobus.graph.schema.definitions import Origin, Property
from ontobus.graph.schema.value_checks import Fault, faults, is_plainly_fine
from ontobus.graph.schema.violation import MaySee, Violation, shown, violation
from ontobus.graph.subject import is_one_of
from ontobus.rules.values import same
from ontobus.support.jsontext import Json, key_sorted


class PropertyCheck:
    """Checks the properties of one type or relation, whose name is `owner`."""

    def __init__(
        self, view: View, may_see: MaySee, owner: str, specs: dict[str, Property], origin: Origin
    ) -> None:
        self._view = view
        self._may_see = may_see
        self._owner = owner
        self._specs = specs
        self._origin = origin

    def violations(
        self, about: str | Triple, required: Iterable[str], after: Json, before: Json | None
    ) -> Iterator[Violation]:
        """Yield the violations that `before` did not have, so a message only quotes what was just sent."""
        for name in required:
            if self._lacks(after, name) and not (before is not None and self._lacks(before, name)):
                problem = f"missing required property '{name}'"
                yield self.report(about, name, "required", problem, f"set {name}")
        for name, value in after.items():
            spec = self._specs.get(name)
            if spec is None or value is None or is_plainly_fine(spec, value):
                continue
            old = before.get(name) if before else None
            if old is not None and same(old, value):
                continue
            found = self._faults(spec, value)
            if found and old is not None:
                known = set(map(key_sorted, self._faults(spec, old)))
                found = [fault for fault in found if key_sorted(fault) not in known]
            if found:
                yield self._bad_value(about, name, found[0])

    def report(self, about: str | Triple, name: str, key: str, problem: str, fix: str) -> Violation:
        """Return a violation of one property. `key` is the part of its definition that is broken."""
        lines = self._specs[name]["lines"]
        label = about if isinstance(about, str) else f"{about[1]} ({about[0]} -> {about[2]})"
        rule = f"{self._owner}.{name}: {'type' if key == 'is_list' else key}"
        return violation(self._origin, about, f"{label}: {problem}", rule, fix, lines.get(key, lines[""]))

    def _lacks(self, properties: Json, name: str) -> bool:
        return properties.get(name) is None and not (name in properties and "nullable" in self._specs[name])

    def _faults(self, spec: Property, value: Any) -> list[Fault]:
        found = faults(spec, value)
        if "refs" in spec and isinstance(value, list) == ("is_list" in spec):
            targets = tuple(spec["refs"])
            for item in value if isinstance(value, list) else [value]:
                if isinstance(item, str) and not is_one_of(self._view.get(item), targets):
                    demand = f"must name an existing {' or '.join(targets) or 'entity'}"
                    found.append(Fault("ref", demand, item))
        return found

    def _bad_value(self, about: str | Triple, name: str, fault: Fault) -> Violation:
        problem, fix = f"'{name}' {fault.demand}, got {shown(fault.value)}", f"correct {name}, or the schema"
        if fault.key == "ref":
            fix = "give an id, not a name, and create that entity first"
            target = self._view.get(fault.value)
            if target and self._may_see(fault.value):
                problem, fix = f"{problem}, of type {target['type']}", "give the id of another entity"
        return self.report(about, name, fault.key, problem, fix)
