"""Holds one caller to its rights, and tells the audit trail what it used and what it was refused."""

import time
from typing import TYPE_CHECKING, Literal

from ontobus.bus.guard.visibility import Visibility
from ontobus.graph.model import ANY_TYPE, EntityData, not_found
from ontobus.graph.store import Trail, Use
from ontobus.registry.access import Access
from ontobus.registry.policy.policy import FORBIDDEN_FLOW
from ontobus.support.errors import ConditionFailed, ContractViolation, OntobusError, SchemaViolation
from ontobus.support.secrets import redact

if TYPE_CHECKING:
    from ontobus.bus.guard.exposure import Exposure

Action = Literal["read", "write", "update"]
_Fact = tuple[str, str, str | None, str | None]
"""An outcome, an action, a type, and a property or the type at a link's other end."""

_A_DAY = 86_400
_REASONS = {ContractViolation: "contract", ConditionFailed: "condition", SchemaViolation: "schema"}
LONGEST_NAME = 80


class Guard(Visibility):
    """One caller's rights at work: what it is shown, what it is refused, and what the audit trail hears.

    It sees what its contract allows, more under `observe`, and less where its conversation bars a flow.
    Facts for the trail are gathered during an operation and reported after it, outside the writer lock.
    """

    def __init__(
        self, access: Access, trail: Trail, *, sealed: bool, exposure: "Exposure | None" = None
    ) -> None:
        self.access = access
        self.exposure = exposure
        self._trail = trail
        self.is_sealed = sealed
        self._seen_types: dict[str, bool] = {}
        self._facts: set[_Fact] = set()
        self._reported: set[_Fact] = set()
        self._day = 0.0
        self._refused: dict[OntobusError, _Fact] = {}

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
        self.access = self.access.refreshed()
        self._seen_types.clear()
        if self.exposure:
            self.exposure.refresh()

    @property
    def sees_everything(self) -> bool:
        return self.sees_type(ANY_TYPE) and not self.access.denied

    def sees_type(self, type_name: str) -> bool:
        is_seen = self._seen_types.get(type_name)
        if is_seen is None:
            is_allowed = self.access.may_read(type_name) or self._lets_through(type_name)
            is_seen = is_allowed and not (self.exposure and self.exposure.bars(type_name))
            self._seen_types[type_name] = is_seen
        return is_seen

    def read(self, entity: EntityData) -> EntityData:
        """As `show`, for an entity that the caller asked for by its id. An unreadable type is refused."""
        self.require("read", entity["type"])
        shown = self.show(entity)
        if shown is None:
            raise not_found(entity["id"])
        return shown

    def reveal(self, entity: EntityData) -> EntityData | None:
        """As `show`, for stored values that come with a reply. The conversation has then read them."""
        shown = self.show(entity)
        if shown is not None:
            self._expose(entity["type"])
        return shown

    def require(self, action: Action, type_name: str, name: str | None = None) -> None:
        """Raises unless the caller may do this. `name` is the property, for an update."""
        outcome = self._outcome(action, type_name, name)
        if action == "read":
            self._expose(type_name)
        self._facts.add((outcome, action, type_name, name))

    def require_link(self, one_end: str, other_end: str) -> None:
        """Raises unless the caller has `writes` on one end of a relation, and either right on the other.

        Several contracts allow one link, so the trail gets both ends, and not the rights that served now.
        """
        near, far = one_end, other_end
        if self.access.may_write(far) and not self.access.may_write(near):
            near, far = far, near
        outcomes = (self._outcome("write", near), self._far_outcome(far))
        self._facts.add(("observed" if "observed" in outcomes else "used", "link", one_end, other_end))

    def require_far_end(self, type_name: str) -> None:
        """Raises unless a ref may name an entity of this type, which needs `reads` or `writes` on it."""
        self._facts.add((self._far_outcome(type_name), "refer", type_name, None))

    def attribute(self, error: OntobusError, type_name: str | None) -> None:
        """Say which type's write a condition or the schema refused."""
        self._refused[error] = ("refused", "write", type_name, None)

    def report(self) -> None:
        """Tell the audit trail of the rights that the operation used, each once a day."""
        facts, self._facts = self._facts, set()
        self._refused.clear()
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
        if not allowed and not self._lets_through(type_name):
            error = access.refusal(action, type_name, name)
            self._refused[error] = ("refused", action, type_name, name)
            raise error
        return "used" if allowed else "observed"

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
        use = Use(
            self.access.skill, self.level, outcome, action, for_trail(type_name), for_trail(name), reason
        )
        self._trail.record(use)


def for_trail(name: str | None) -> str | None:
    """A name, shortened and with secrets masked, since the caller chose it."""
    if name is None or (len(name) < 16 and name.isalpha()):
        return name
    return redact(name[:1000])[:LONGEST_NAME]
