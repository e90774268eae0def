"""An event as a host sends it."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

Answer = dict[str, object]
"""What the hook prints, as JSON."""


class BadEvent(Exception):
    """The hook was called with something that it can't answer."""


class Payload:
    """A JSON object whose fields are checked as they are read. Any other value counts as an empty one."""

    def __init__(self, value: object) -> None:
        self.fields: dict[str, Any] = value if isinstance(value, dict) else {}

    def text(self, name: str) -> str:
        value = self.optional_text(name)
        if not value:
            raise BadEvent(f"the event has no {name}")
        return value

    def optional_text(self, name: str) -> str:
        value = self.fields.get(name)
        if value is None:
            return ""
        if not isinstance(value, str):
            raise BadEvent(f"the event's {name} must be text")
        return value

    def event_name(self, field: str, known: dict[str, Any]) -> str:
        """The name in that field, which must be one of the `known`."""
        name = self.text(field)
        if name not in known:
            raise BadEvent(f"unknown event {name[:60]!r}; renew the wiring with `ontobus init --host`")
        return name

    def part(self, name: str) -> Payload:
        return Payload(self.fields.get(name))
