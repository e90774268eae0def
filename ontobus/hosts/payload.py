"""An event as a host sends it."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Answer = dict[str, Any]


class BadEvent(Exception):
    """The hook was called with something that it can't answer."""


class Payload:
    """A JSON object whose fields are checked as they are read."""

    def __init__(self, fields: dict[str, Any]) -> None:
        self.fields = fields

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

    def part(self, name: str) -> Payload:
        """The object under a name; an empty one if there is none."""
        value = self.fields.get(name)
        return Payload(value if isinstance(value, dict) else {})


def unknown_event(name: str) -> BadEvent:
    return BadEvent(f"unknown event {name[:60]!r}; run `ontobus init --host` again to renew the wiring")
