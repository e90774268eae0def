"""Keeps a reply under 10 MiB, at which the TypeScript client ends its connection."""

from ontobus.mcp.tools.tool import Reply, Tool, as_text, reply
from ontobus.support.errors import InvalidInput

_LIMIT_MIB = 10
_MOST_BYTES = (_LIMIT_MIB << 20) - (128 << 10)
"""The client also counts the envelope, and what follows the reply in its last read of 64 KiB."""
_MOST_GROWTH = 16
"""A character may need a six-byte escape, and it is sent as text and as structured content."""
_LONGEST_ERROR = 100_000
_TOO_LARGE = f"too large for one message, which many clients hold to {_LIMIT_MIB} MiB"


def fitted(tool: Tool, answer: Reply) -> Reply:
    """Return a reply that fits. A read's is refused. A write's is shortened, since it has happened."""
    if _fits(answer):
        return answer
    if tool.effect == "reads":
        raise InvalidInput(f"the reply is {_TOO_LARGE}", fix=_way_to_ask_for_less(tool, answer))
    data, emptied = dict(answer.data), []
    for name in sorted(data, key=lambda name: _size(data[name]), reverse=True):
        data[name] = type(data[name])()
        emptied.append(name)
        notice = f"The call succeeded. Left empty here, as {_TOO_LARGE}: {', '.join(emptied)}."
        answer = reply(data | {"notice": notice})
        if _fits(answer):
            break
    return answer


def fitted_resource(text: str) -> str:
    """Return the graph's text, or refuse it if it doesn't fit."""
    if _size(text) > _MOST_BYTES:
        raise InvalidInput(f"the graph is {_TOO_LARGE}", fix="call the tool read_graph with a limit")
    return text


def fitted_error(text: str) -> str:
    """Return an error's text, without its middle if it quotes a huge argument."""
    if len(text) <= _LONGEST_ERROR:
        return text
    return f"{text[: _LONGEST_ERROR // 2]}…{text[-_LONGEST_ERROR // 2 :]}"


def _fits(answer: Reply) -> bool:
    if sum(map(len, answer.texts)) * _MOST_GROWTH < _MOST_BYTES:
        return True
    return _size(answer) <= _MOST_BYTES


def _size(value: object) -> int:
    return len(as_text(value).encode(errors="surrogatepass"))


def _way_to_ask_for_less(tool: Tool, answer: Reply) -> str:
    arguments = tool.arguments["properties"]
    count = len(answer.data.get("entities") or answer.data.get("events") or ())
    ways = []
    if "limit" in arguments and count > 1:
        half_of_what_fits = count * _MOST_BYTES // _size(answer) // 2
        ways.append(f"pass a limit, such as {max(half_of_what_fits, 1)}")
    if "namesOnly" in arguments:
        ways.append("pass namesOnly")
    if tool.name == "about_entity":
        ways.append("call get_entity, and query_entities with a limit")
    if tool.name == "project_memory_read":
        ways.append(f"read projects/{answer.data['project']}/MEMORY.md in parts")
    return ", or ".join(ways) or "use the ontobus command, which has no such limit"
