"""A store's URL, taken apart. No message here quotes it: in a malformed one, any part may be the password."""

import re
from urllib.parse import unquote

from psycopg import ProgrammingError
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from ontobus.support.errors import InvalidInput
from ontobus.support.jsontext import digest

_URL = r"(?s)\w+://(?P<login>[^@/?:]*(?::[^@/]*)?@)?(?P<place>[^@?]*)(?:\?(?P<query>[^@]*))?"
_WORKSPACE = r"[A-Za-z0-9_-]{1,55}"
"""With our prefix, that fills PostgreSQL's 63 bytes for a name."""
_STRAY_PASSWORD = r"(?i)(?:password|passwd|pwd)\s*(?:[=:]|%3[AD])"
_SHAPES = {
    "port": r"[0-9,]*",
    "user": r"(?:(?!%3[Aa])[^:])*",
    # A socket's path, an IPv6 address, or a name.
    "host": r"(?:(?>[/@][^,]*|[0-9A-Fa-f]*:[0-9A-Fa-f]*:[0-9A-Fa-f:.]*(?:%\w+)?|[\w.-]*)(?:,|$))*",
    "dbname": r"(?:(?!://).)*",
}
"""Messages show these parts, so none may have swallowed a USER:PASSWORD that was encoded as a whole."""
_DEFAULTS = {
    "connect_timeout": "10",
    "fallback_application_name": "ontobus",
    # A server that vanishes without a word is given up after about 25 s.
    "keepalives_idle": "10",
    "keepalives_interval": "5",
    "keepalives_count": "3",
    "tcp_user_timeout": "25000",
    "target_session_attrs": "read-write",
}


class Address:
    """Where a store is: a connection string, a schema, and a name for messages that has no password."""

    def __init__(self, url: str) -> None:
        parts = re.fullmatch(_URL, url)
        if parts is None or not url.isprintable():
            raise _unreadable()
        options = [option.partition("=") for option in (parts["query"] or "").split("&") if option]
        names = {unquote(value) for name, _, value in options if name == "workspace"} or {"default"}
        self.workspace = names.pop()
        if names or not re.fullmatch(_WORKSPACE, self.workspace):
            raise InvalidInput(
                "the store's URL must name one workspace, in at most 55 letters, digits, _ and -",
                fix="end it like ?workspace=sales",
            )
        query = "&".join("".join(option) for option in options if option[0] != "workspace")
        given = _parameters(f"postgresql://{parts['login'] or ''}{parts['place']}?{query}")
        self.conninfo = make_conninfo("", **_DEFAULTS | given | {"client_encoding": "UTF8"})
        self.schema = f"ontobus_{self.workspace}"
        user = f"{given['user']}@" if "user" in given else ""
        server = given.get("host", given.get("hostaddr", "")).replace("/", "%2F")
        port = f":{given['port']}" if "port" in given else ""
        self._shown = (
            f"postgresql://{user}{server}{port}/{given.get('dbname', '')}?workspace={self.workspace}"
        )

    def __repr__(self) -> str:
        return self._shown

    def lock_key(self, purpose: str) -> int:
        """The number of one of this workspace's advisory locks, which the whole database shares."""
        return int(digest(f"{self.schema} {purpose}", 8), 16) >> 1


def _parameters(url: str) -> dict[str, str]:
    try:
        given = {name: str(value) for name, value in conninfo_to_dict(url).items()}
    except (ProgrammingError, UnicodeError):
        raise _unreadable() from None
    for name, value in given.items():
        # After a wrong separator a password is part of another value, which libpq or the server may quote.
        if not name.endswith("password") and re.search(_STRAY_PASSWORD, value):
            raise _unreadable()
        if name in _SHAPES and not re.fullmatch(_SHAPES[name], value):
            raise _unreadable()
    return given


def _unreadable() -> InvalidInput:
    return InvalidInput(
        "the store's URL can't be read",
        fix="write postgresql://USER:PASSWORD@HOST:PORT/DATABASE?workspace=NAME, with only libpq's "
        "parameters besides; within a part, write @ as %40, / as %2F, & as %26 and % as %25",
    )
