"""A program's calls of MCP tools."""

import re
from collections.abc import Iterator

from ontobus.inference.clues import Act, Clue
from ontobus.inference.code.tree import Kind, Node
from ontobus.inference.code.values import Values
from ontobus.inference.spelling import OR, link_clues, typed_clues
from ontobus.inference.tools import TOOL, TOOLS, Servers, named_clues, positional_clues, vague_clue
from ontobus.inference.use import Way

_CALLER = re.compile(r"call|invoke|use_?mcp|request|rpc|send|exec|^run|^_?mcp", re.IGNORECASE)
_DEEPEST = 5


class ToolCalls:
    """Reads the calls in one program that are of a tool, or that name one to an MCP client."""

    def __init__(self, values: Values, text: str) -> None:
        self._values = values
        self._servers = Servers(text)
        imports = [node for node in values.of_kind(Kind.IMPORT) if not re.search("mcp|memory", node.name)]
        self._imported = {name for node in imports for name in node.fields}
        self._names_tools = bool(TOOL.search(text))

    def payloads(self) -> Iterator[Clue]:
        """Yield the entities that are spelled as the memory server takes them."""
        for record in self._values.of_kind(Kind.RECORD):
            if {"entityType", "observations"} <= record.fields.keys():
                yield from self._entity(record, Act.PAYLOAD, None)

    def clues(self, node: Node, occasion: Node | None) -> list[Clue]:
        tool = self._tool(node, occasion) if self._names_tools else None
        if tool is None:
            return []
        arguments = Node(Kind.RECORD, node.line, parts=node.parts, fields=node.fields)
        clues = [
            clue for one in self._records(arguments, occasion, 0) for clue in self._use(tool, one, occasion)
        ]
        if not clues and node.name.endswith(tool):
            items = [
                item for part in node.parts for item in list(self._values.items(part, occasion)) or [part]
            ]
            words = [self._values.word(item, occasion) for item in items]
            clues = positional_clues(tool, node.line, words)
        return clues or [vague_clue(tool, node.line)]

    def _tool(self, node: Node, occasion: Node | None) -> str | None:
        spellings = []
        if not self._values.called(node) and node.name not in self._imported:
            spellings.append(f"{node.base.name}.{node.name}" if node.base else node.name)
        if _CALLER.search(node.name):
            for part in [*node.parts[:2], *node.fields.values()]:
                holders = [part, *self._records(part, occasion, _DEEPEST - 1)]
                names = [
                    part,
                    *(one.fields[key] for one in holders for key in ("name", "tool") if key in one.fields),
                ]
                spellings += [text for name in names for text in self._values.texts(name, occasion)]
        for spelling in spellings:
            found = TOOL.search(spelling)
            if found and found.end() == len(spelling) and " " not in spelling:
                # A bare function of that name is some library's, unless the arguments show otherwise.
                is_called = spelling != node.name
                if self._servers.serves(spelling[: found.start()], found[0], is_called=is_called):
                    return found[0]
        return None

    def _records(self, node: Node, occasion: Node | None, depth: int) -> Iterator[Node]:
        """Yield the records that a value is or holds."""
        for value in self._values.resolve(node, occasion):
            self._values.step()
            if value.kind is Kind.RECORD:
                yield value
            if value.kind in (Kind.RECORD, Kind.LIST) and depth < _DEEPEST:
                for inner in (*value.parts, *value.fields.values()):
                    yield from self._records(inner, occasion, depth + 1)

    def _use(self, tool: str, record: Node, occasion: Node | None) -> Iterator[Clue]:
        """Yield what a tool does with one record among its arguments."""

        def word(key: str) -> str:
            return self._values.word(record.fields.get(key), occasion)

        def listed(key: str) -> list[str]:
            return [
                self._values.word(item, occasion) for item in self._values.items(record.fields[key], occasion)
            ]

        keys, line = record.fields.keys(), record.line
        if tool == "create_entities" and "entityType" in keys:
            yield from self._entity(record, Act.CREATE, occasion)
        elif tool == "apply_plan" and "op" in keys and "type" in keys:
            yield from typed_clues(line, Way.MEMORY, Act.CREATE, word("type"), word("id"))
        elif TOOLS[tool] is Act.LINK and "from" in keys:
            yield from link_clues(line, Way.MEMORY, word("from"), word("to"))
        elif TOOLS[tool] is Act.READ and "entityTypes" in keys:
            yield from typed_clues(line, Way.MEMORY, Act.READ, OR.join(listed("entityTypes")))
        elif tool in ("query_entities", "read_inbox") and "type" in keys:
            yield from typed_clues(line, Way.MEMORY, Act.READ, word("type"))
        elif TOOLS[tool] in (Act.READ, Act.CHANGE):
            for key in sorted(keys & {"names", "entityNames"}):
                yield from named_clues(tool, line, listed(key))
            if "entityName" in keys:
                yield from named_clues(tool, line, [word("entityName")])

    def _entity(self, record: Node, act: Act, occasion: Node | None) -> list[Clue]:
        types, name = (self._values.word(record.fields.get(key), occasion) for key in ("entityType", "name"))
        return typed_clues(record.fields["entityType"].line, Way.MEMORY, act, types, name)
