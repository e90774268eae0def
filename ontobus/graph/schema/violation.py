"""What breaking the schema is reported as."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

from ontobus.graph.model import Triple
from ontobus.graph.schema.definitions import Enforcement, Origin
from ontobus.support.secrets import redact

HIDDEN = "(hidden)"
_LONGEST_VALUE = 60


class MaySee(Protocol):
    """Whether a message may name an entity, and tell of these properties of it."""

    def __call__(self, entity_id: str, /, *names: str) -> bool: ...


class Violation(NamedTuple):
    """One breach of the schema, with the place of its rule."""

    message: str
    rule: str
    about: str | Triple
    """The entity or the relation at fault."""
    enforcement: Enforcement
    path: str | None
    line: int | None
    fix: str | None

    @property
    def entity_ids(self) -> list[str]:
        """The entity at fault, or both ends of the relation."""
        return [self.about] if isinstance(self.about, str) else [self.about[0], self.about[2]]


def violation(
    origin: Origin, about: str | Triple, message: str, rule: str, fix: str, line: int | None = None
) -> Violation:
    """Return a breach of what `origin` declared. A built-in rule stands where the schema says `extends`."""
    if origin["message"]:
        message = f"{message}: {origin['message']}"
    if origin["builtin"]:
        rule, line = f"{rule} (built in)", None
    place = origin["path"], line or origin["line"]
    return Violation(redact(message), redact(rule), about, origin["enforcement"], *place, redact(fix))


def errors_and_warnings(violations: Sequence[Violation]) -> tuple[list[str], list[str]]:
    """Return the messages of the violations that block a write, and those of the rest."""
    errors = [found.message for found in violations if found.enforcement == "block"]
    warnings = [found.message for found in violations if found.enforcement != "block"]
    return errors, warnings


def shown(value: Any) -> str:
    """A value in few words. What a list or an object holds stays out: it may be a forbidden property."""
    if isinstance(value, dict | list):
        return "an object" if isinstance(value, dict) else "a list"
    if isinstance(value, bool) or value is None:
        return {True: "true", False: "false", None: "null"}[value]
    text = redact(str(value))
    text = text if len(text) <= _LONGEST_VALUE else f"{text[:_LONGEST_VALUE]}…"
    return repr(text) if isinstance(value, str) else text
