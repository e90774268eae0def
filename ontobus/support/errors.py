"""The errors that callers see. Each says what happened, where the rule stands, and the fix."""

from typing import Any, ClassVar

from ontobus.support.secrets import redact


class OntobusError(Exception):
    """Base of every error that ontobus raises on purpose.

    `rule` is the text or name of what was broken, `path` and `line` say where it stands, and `step` is the
    number, from 1, of the operation at fault.
    """

    exit_code: ClassVar[int] = 2
    # Marks for our own use, which the functions below set and read.
    _is_syntax_error = False
    _asks_for_identity = False

    def __init__(
        self,
        message: str,
        *,
        rule: str | None = None,
        path: str | None = None,
        line: int | None = None,
        fix: str | None = None,
        step: int | None = None,
    ) -> None:
        # Either may quote a name that the caller sent, and that name may be a secret.
        self.message = redact(message)
        self.fix = fix and redact(fix)
        super().__init__(self.message)
        self.rule = rule
        self.path = path
        self.line = line
        self.step = step

    def __str__(self) -> str:
        place = f"{self.path}:{self.line}" if self.path and self.line else self.path
        lines = [
            f"step {self.step}: {self.message}" if self.step else self.message,
            "  ".join(part for part in (place, self.rule) if part),
            f"fix: {self.fix}" if self.fix else "",
        ]
        # A line break in a user's name must not pass for a line of ours.
        return "\n  ".join(line.replace("\n", "\\n") for line in lines if line)


class InvalidInput(OntobusError):
    """Bad usage, or a file or value that can't be read."""


class ContractViolation(OntobusError):
    """Outside the caller's contract, or a refused identity."""

    exit_code = 3


class ConditionFailed(OntobusError):
    """A precondition or postcondition does not hold."""

    exit_code = 4


class SchemaViolation(OntobusError):
    """The write breaks the schema, or holds a secret."""

    exit_code = 4


class NotFound(OntobusError):
    """No such entity, relation or event."""

    exit_code = 5


class Conflict(OntobusError):
    """Someone else came first: an entity changed, an id is in use, or an event is acknowledged."""

    exit_code = 6


class StoreUnavailable(OntobusError):
    """The store can't be read or written now."""

    exit_code = 7


def as_syntax_error(error: InvalidInput) -> InvalidInput:
    error._is_syntax_error = True
    return error


def is_syntax_error(error: InvalidInput) -> bool:
    """Whether text failed to parse, so that it may yet be read another way. Passing a limit is not that."""
    return error._is_syntax_error


def asking_for_identity(error: OntobusError) -> OntobusError:
    error._asks_for_identity = True
    return error


def asks_for_identity(error: OntobusError) -> bool:
    """Whether the fix is to name a skill, so that a front end can add its own way of doing that."""
    return error._asks_for_identity


_BY_NAME = {error.__name__: error for error in OntobusError.__subclasses__()}
_DETAILS = ("rule", "path", "line", "fix", "step")


def error_to_json(error: OntobusError) -> dict[str, Any]:
    details = {name: getattr(error, name) for name in _DETAILS}
    return {"error": type(error).__name__, "message": error.message, **details}


def error_from_json(data: dict[str, Any]) -> OntobusError:
    details: dict[str, Any] = {name: data.get(name) for name in _DETAILS}
    return _BY_NAME.get(data["error"], OntobusError)(data["message"], **details)
