"""Holds one caller to its rights, and tells the audit trail what it used and what it was refused."""

import time
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Literal

from ontobus.bus.guard.sights import read_sight, undenied_sight, write_sight
from ontobus.bus.guard.visibility import T, Visibility
from ontobus.contracts.contract import OWN
from ontobus.graph.events import Writer
from ontobus.graph.model import ANY_TYPE, EntityData
from ontobus.graph.sight import WHOLE, Sight
from ontobus.graph.store import OPEN_ENDED, OUTSIDE_ITS_FILTER, Trail, Use
from ontobus.graph.stored_view import StoredView
from ontobus.registry.access import Access
from ontobus.registry.policy.policy import FORBIDDEN_FLOW
from ontobus.support.errors import ConditionFailed, ContractViolation, OntobusError, SchemaViolation
from ontobus.support.jsontext import compact
from ontobus.support.secrets import redact

if TYPE_CHECKING:
    from ontobus.bus.guard.exposure import Exposure

Action = Literal["read", "write", "update"]
_Fact = tuple[str, str, str | None, str | None]
"""An outcome, an action, a type, and a property or the type at a link's other end."""

_OPEN_READ = "open read"
"""The action of a fact that the trail gets as a read whose reason is OPEN_ENDED."""
_A_DAY = 86_400
_REASONS = {ContractViolation: "contract", ConditionFailed: "condition", SchemaViolation: "schema"}
LONGEST_NAME = 80
_MOST_SIGHTS = 10_000


class Guard(Visibility):
    """One caller's rights at work: what it is shown, what it is refused, and what the audit trail hears.

    It sees what its contract allows, more under `observe`, and less where its conversation bars a flow.
    Facts for the trail are gathered during an operation and reported after it, outside the writer lock.
    """

    def __init__(
        self,
        access: Access,
        trail: Trail,
        writers_in: Callable[[Access, StoredView], tuple[Writer, ...]],
        *,
        sealed: bool,
        exposure: "Exposure | None" = None,
    ) -> None:
        """`writers_in` gives the names under which a skill has written."""
        super().__init__()
        self._writers_in = writers_in
        self._writers: tuple[Writer, ...] | None = None
        self.access = access
        self.exposure = exposure
        self._trail = trail
        self.is_sealed = sealed
        self._sights: dict[str, Sight | None] = {}
        self._facts: set[_Fact] = set()
        self._is_open_ended = False
        self._reported: set[_Fact] = set()
        self._day = 0.0
        self._refused: dict[OntobusError, _Fact] = {}
        self._screened: dict[int, EntityData] = {}
        """By `id`, what needs no mask in this operation. Holding the entity keeps that `id` its own."""

    @property
    def level(self) -> str:
        """How surely the caller is who its records say."""
        if self.access.skill is None:
            return "operator"
        if self.is_sealed:
            return "sealed"
        return "hosted" if self.exposure else "cooperative"

    def refresh(self) -> None:
        """Take up the rights of this moment."""
        earlier, self.access = self.access, self.access.refreshed()
        if self.access is not earlier or self.exposure or len(self._sights) > _MOST_SIGHTS:
            self._sights.clear()
        self._writers = None
        self._own.clear()
        if self.exposure:
            self.exposure.refresh()

    @property
    def sees_everything(self) -> bool:
        if self.sight(ANY_TYPE) is not WHOLE or self.access.denied:
            return False
        return self.access.observed or not self.access.rights.limited_kinds()

    def sight(self, type_name: str) -> Sight | None:
        if type_name not in self._sights:
            if self._lets_through(type_name):
                sight: Sight | None = undenied_sight(self.access.rights, type_name)
            else:
                sight = read_sight(self.access.rights, type_name)
            is_barred = sight is not None and self.exposure and self.exposure.bars(type_name)
            self._sights[type_name] = None if is_barred else sight
        return self._sights[type_name]

    @property
    def has_own_rules(self) -> bool:
        """Whether what it sees of an entity may depend on who created that."""
        contract = self.access.contract
        return contract is not None and any(rule.filter == OWN for rule in contract.read_where)

    @property
    def masks_secrets(self) -> bool:
        """False for the operator, who must see a secret to revoke it."""
        return self.access.skill is not None

    def mask(self, value: T) -> T:
        return value if id(value) in self._screened or not self.masks_secrets else super().mask(value)

    def note_screened(self, entity: EntityData) -> None:
        """Note that the caller has just sent all that an entity holds, and that no secret was found in it."""
        self._screened[id(entity)] = self._screened[id(entity["properties"])] = entity

    def writers(self) -> tuple[Writer, ...]:
        assert self._stored is not None
        self._writers = self._writers or self._writers_in(self.access, self._stored)
        return self._writers

    def read(self, entity: EntityData) -> EntityData:
        """As `show`, for an entity that the caller asked for by its id. An unreadable one is refused."""
        self.require("read", entity["type"])
        shown = self.show(entity)
        if shown is None:
            raise self._outside("read", entity["type"])
        if self.access.observed:
            self._observe_rows(entity)
        return shown

    def reveal(self, entity: EntityData) -> EntityData | None:
        """As `show`, for stored values that come with a reply. The conversation has then read them."""
        shown = self.show(entity)
        if shown is not None:
            self._expose(entity["type"])
        return shown

    def known_part(self, entity: EntityData | None) -> EntityData | None:
        """What the caller may read or write of an entity: all that its own schema is tested on."""
        if entity is None:
            return None
        shown, access, type_name = self.part_of(entity), self.access, entity["type"]
        if shown is entity or not (access.may_change(type_name) and self._is_writable_row(entity)):
            return shown and self._with_masked_values(shown)
        seen = shown["properties"] if shown else {}
        values = entity["properties"].items()
        known = {name: value for name, value in values if name in seen or access.may_update(type_name, name)}
        return {**entity, "properties": self.mask(known)}

    def require(self, action: Action, type_name: str, name: str | None = None) -> None:
        """Raises unless the caller may do this. `name` is the property, for an update."""
        outcome = self._outcome(action, type_name, name)
        if action == "read":
            self._expose(type_name)
        is_found = action == "read" and self._is_open_ended
        self._facts.add((outcome, _OPEN_READ if is_found else action, type_name, name))

    def note_open_read(self) -> None:
        """Say that this operation names no type. Those that it reads from here on, it has only come upon."""
        self._is_open_ended = True
        self._facts.add(("used", _OPEN_READ, None, None))

    def require_properties(self, type_name: str, names: Iterable[str]) -> None:
        """Raises if the policy denies one of the properties that a new entity is to have."""
        if not self.access.denied:
            return
        for name in names:
            if self.access.rights.denies_property(type_name, name):
                self.require("update", type_name, name)

    def require_row(self, entity: EntityData, *, is_result: bool = False) -> None:
        """Raises unless `write_where` lets the caller write an entity that is, or is left, in this state."""
        if not self._is_writable_row(entity):
            if not self._lets_through(entity["type"]):
                raise self._outside("write", entity["type"], is_result=is_result)
            self._facts.add(("observed", "write", entity["type"], OUTSIDE_ITS_FILTER))

    def findable_part(self, entity: EntityData) -> EntityData | None:
        """What `ensure` may match of an entity: all of one that it may write, and else what it may see."""
        return entity if self._is_writable_row(entity) else self.show(entity)

    def tested_part(self, entity: EntityData) -> EntityData | None:
        """What the caller's conditions see of an entity. Only `read_where` and `write_where` narrow that."""
        rights, type_name = self.access.rights, entity["type"]
        if self._has_filters() and (rights.read_rules(type_name) or rights.write_rules(type_name)):
            return self.known_part(entity)
        return entity if id(entity) in self._screened else self._with_masked_values(entity)

    def require_linked_rows(self, ends: Sequence[EntityData]) -> None:
        """Raises unless the caller may write one of a relation's ends, and may see or write each."""
        if not self._has_filters():
            return
        writable = [end for end in ends if self.access.may_write(end["type"])]
        if writable and not any(map(self._is_writable_row, writable)):
            self.require_row(writable[0])
        for end in ends:
            self._require_known_row(end)

    def require_link(self, one_end: str, other_end: str) -> None:
        """Raises unless the caller has `writes` on one end of a relation, and either right on the other.

        Several contracts allow one link, so the trail gets both ends, and not the rights that served now.
        """
        near, far = one_end, other_end
        if self.access.may_write(far) and not self.access.may_write(near):
            near, far = far, near
        outcomes = (self._outcome("write", near), self._far_outcome(far))
        self._facts.add(("observed" if "observed" in outcomes else "used", "link", one_end, other_end))

    def require_far_end(self, entity: EntityData) -> None:
        """Raises unless a ref may name this entity, which needs `reads` or `writes` on it."""
        self._facts.add((self._far_outcome(entity["type"]), "refer", entity["type"], None))
        self._require_known_row(entity)

    def attribute(self, error: OntobusError, type_name: str | None) -> None:
        """Say which type's write a condition or the schema refused."""
        self._refused[error] = ("refused", "write", type_name, None)

    def report(self) -> None:
        """Tell the audit trail of the rights that the operation used, each once a day."""
        facts, self._facts = self._facts, set()
        self._is_open_ended = False
        self._refused.clear()
        self._screened.clear()
        if self.access.skill is None:
            return
        today = time.time() // _A_DAY
        if today != self._day:
            self._day, self._reported = today, set()
        for fact in sorted(facts - self._reported, key=str):
            self._reported.add(fact)
            self._record(fact, None)

    def report_refusal(self, error: OntobusError, action: Action) -> None:
        """Tell the audit trail of an error, if it is a refusal."""
        reason = "flow" if error.rule == FORBIDDEN_FLOW else _REASONS.get(type(error))
        if self.access.skill is not None and reason:
            self._record(self._refused.get(error, ("refused", action, None, None)), reason)

    def forget(self) -> None:
        """Drop the facts of an operation that failed, since it used no right."""
        self._facts.clear()
        self._refused.clear()

    def _outcome(self, action: Action, type_name: str, name: str | None = None) -> str:
        """How the trail counts an action: as used, or as observed. A refusal is raised."""
        access = self.access
        if action == "read":
            allowed = access.may_read(type_name)
        elif name is None:
            allowed = access.may_write(type_name)
        else:
            allowed = access.may_update(type_name, name)
        is_denied = name is not None and access.rights.denies_property(type_name, name)
        if not allowed and (is_denied or not self._lets_through(type_name)):
            error = access.refusal(action, type_name, name)
            self._refused[error] = ("refused", action, type_name, name)
            raise error
        return "used" if allowed else "observed"

    def _with_masked_values(self, entity: EntityData) -> EntityData:
        """The entity as a skill's own rules may test it. It keeps its id, by which they find its links."""
        values = self.mask(entity["properties"])
        return entity if values is entity["properties"] else {**entity, "properties": values}

    def _has_filters(self) -> bool:
        contract = self.access.contract
        return contract is not None and bool(contract.read_where or contract.write_where)

    def _is_writable_row(self, entity: EntityData) -> bool:
        contract = self.access.contract
        if contract is None or not contract.write_where:
            return True
        return self.is_within(write_sight(self.access.rights, entity["type"]), entity)

    def _require_known_row(self, entity: EntityData) -> None:
        """For an entity of a type that the caller may read or write: raises if a filter takes both away."""
        access, type_name = self.access, entity["type"]
        if self._lets_through(type_name) or (access.may_write(type_name) and self._is_writable_row(entity)):
            return
        sight = read_sight(access.rights, type_name)
        if sight is None or not self.is_within(sight, entity):
            raise self._outside("read" if sight else "write", type_name)

    def _observe_rows(self, entity: EntityData) -> None:
        sight = read_sight(self.access.rights, entity["type"])
        if sight and not self.is_within(sight, entity):
            self._facts.add(("observed", "read", entity["type"], OUTSIDE_ITS_FILTER))

    def _outside(self, action: Action, type_name: str, *, is_result: bool = False) -> ContractViolation:
        """The refusal of an entity that a filter leaves out. It doesn't say which test the entity fails."""
        access, key = self.access, f"{action}_where"
        if action == "read":
            rules = access.rights.read_rules(type_name)
        else:
            rules = access.rights.write_rules(type_name)
        filters = " and ".join(rule.filter if rule.filter == OWN else compact(rule.filter) for rule in rules)
        where = "would be outside" if is_result else "is outside"
        error = ContractViolation(
            f"{access.skill} may not {action} this {type_name}: it {where} its {key}",
            rule=f"{key}: {{{type_name}: {filters}}}",
            path=access.contract.path if access.contract else None,
            line=rules[0].line if rules else None,
            fix=f"keep to the entities that fit, or widen {key}",
        )
        self._refused[error] = ("refused", action, type_name, OUTSIDE_ITS_FILTER)
        return error

    def _expose(self, type_name: str) -> None:
        """Note that a hosted caller's conversation has read the type. Raises if it may not."""
        if self.exposure:
            try:
                self.exposure.read(type_name)
            except ContractViolation as error:
                self._refused[error] = ("refused", "read", type_name, None)
                raise

    def _far_outcome(self, type_name: str) -> str:
        return self._outcome("write" if self.access.may_write(type_name) else "read", type_name)

    def _lets_through(self, type_name: str) -> bool:
        return self.access.observed and not self.access.denies(type_name)

    def _record(self, fact: _Fact, reason: str | None) -> None:
        outcome, action, type_name, name = fact
        if action == _OPEN_READ:
            action, reason = "read", OPEN_ENDED
        about = for_trail(type_name), for_trail(name)
        access = self.access
        self._trail.record(
            Use(access.skill, self.level, outcome, action, *about, reason, access.telling_folder)
        )


def for_trail(name: str | None) -> str | None:
    """A name, shortened and with secrets masked, since the caller chose it."""
    if name is None or (len(name) < 16 and name.isalpha()):
        return name
    return redact(name[:1000])[:LONGEST_NAME]
