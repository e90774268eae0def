"""Where each variable and parameter of a program gets its values, whichever way the program runs."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple

from ontobus.inference.code.tree import FRESH, OUTER, Kind, Node

_MOST_STEPS = 1_000_000
_SELF = ("self", "this", "cls")
_MODULES = frozenset({"subprocess", "os", "asyncio", "shutil", "json", "JSON", "fs", "child_process", "cp"})
"""Their functions are not the program's own, even if it has one of the same name, such as `run`."""
_ADDING = ("append", "push", "add", "unshift")


class TooIntricate(Exception):
    """Following a program's values would take too long."""


class _Binding(NamedTuple):
    """One value that a variable is given. A fresh one ends what it held before."""

    value: Node
    order: int
    is_fresh: bool


class Flow:
    """An index of one program's assignments, functions and calls."""

    def __init__(self, tree: Node) -> None:
        self.nodes: list[Node] = []
        self.functions: dict[str, list[Node]] = defaultdict(list)
        self._by_kind: dict[Kind, list[Node]] = defaultdict(list)
        self._scope: dict[Node, Node | None] = {}
        self._order: dict[Node, int] = {}
        self._bindings: dict[tuple[Node | None, str], list[_Binding]] = defaultdict(list)
        self._calls: dict[str, list[Node]] = defaultdict(list)
        self._returns: dict[Node | None, list[Node]] = defaultdict(list)
        self._given_to: dict[Node, Node] = {}
        """For a function that is an argument, the call that it is given to."""
        self._steps = 0
        self._aliases: dict[str, list[str]] = defaultdict(list)
        """For a variable that is called, the functions that it is given."""
        self._index(tree, None)
        self._index_aliases()

    def step(self) -> None:
        self._steps += 1
        if self._steps > _MOST_STEPS:
            raise TooIntricate

    def of_kind(self, kind: Kind) -> list[Node]:
        return list(self._by_kind[kind])

    def _index(self, node: Node, scope: Node | None) -> None:
        if node in self._scope:
            return
        self._scope[node] = scope
        self._order[node] = len(self.nodes)
        self.nodes.append(node)
        self._by_kind[node.kind].append(node)
        inner = node if node.kind is Kind.FUNCTION else scope
        for child in node.children():
            self._index(child, inner)
        if node.kind is Kind.FUNCTION and node.name:
            self.functions[node.name].append(node)
        elif node.kind is Kind.RETURN:
            self._returns[scope] += node.parts
        elif node.kind is Kind.ASSIGN and node.base:
            self._assign(node.base, node.parts[0], node.name)
        elif node.kind is Kind.CALL:
            self._note_call(node)

    def _index_aliases(self) -> None:
        for (_, name), bindings in self._bindings.items():
            if name not in self._calls:
                continue
            for value in (binding.value for binding in bindings):
                for option in value.parts if value.kind is Kind.EITHER else [value]:
                    if option.kind is Kind.NAME and option.name not in self.names_of(name):
                        self._aliases[name].append(option.name)
        for alias, names in self._aliases.items():
            for name in names:
                self._calls[name] += [call for call in self._calls[alias] if call.name == alias]

    def names_of(self, name: str) -> list[str]:
        """Return the names of the functions that a call of this name may reach."""
        return [name, *self._aliases.get(name, [])]

    def _note_call(self, call: Node) -> None:
        if not _is_of_module(call):
            self._calls[call.name].append(call)
        self._given_to.update({part: call for part in call.parts if part.kind is Kind.FUNCTION})
        if call.name == "add_argument":
            self._note_option(call)
        elif call.base and call.name in _ADDING:
            self._grow(call.base, Node(Kind.LIST, call.line, parts=list(call.parts)))
        elif call.base and call.parts and call.name == "extend":
            items = Node(Kind.SPREAD, call.line, base=call.parts[0])
            self._grow(call.base, Node(Kind.LIST, call.line, parts=[items]))
        elif call.base and len(call.parts) == 2 and call.name == "set":
            self._grow(call.base, Node(Kind.RECORD, call.line, fields={"": call.parts[1]}))

    def _note_option(self, call: Node) -> None:
        """Give each flag of an `add_argument` its default, and any of its choices."""
        values = []
        if "default" in call.fields:
            values.append(call.fields["default"])
        if "choices" in call.fields:
            values.append(Node(Kind.ITEM, call.line, base=call.fields["choices"]))
        for flag in call.parts:
            for value in values:
                self._bind((None, "--" + flag.name.lstrip("-").replace("-", "_")), value)

    def _assign(self, target: Node, value: Node, manner: str) -> None:
        if target.kind is Kind.NAME and manner != OUTER:
            self._bind((self._scope[target], target.name), value, is_fresh=manner == FRESH)
        elif key := self._key(target):
            self._bind(key, value)
        elif target.kind is Kind.FIELD and target.base:
            self._grow(target.base, Node(Kind.RECORD, target.line, fields={target.name: value}))

    def _bind(self, key: tuple[Node | None, str], value: Node, *, is_fresh: bool = False) -> None:
        self._bindings[key].append(_Binding(value, len(self.nodes), is_fresh))

    def _grow(self, holder: Node, addition: Node) -> None:
        """Add items or fields to the collection in a variable: to its literal, if it was just given one."""
        if holder.kind is Kind.EITHER and holder.parts:
            holder = holder.parts[0]
        key = self._key(holder)
        if key is None:
            if holder.kind is Kind.FIELD and holder.base:
                self._grow(holder.base, Node(Kind.RECORD, holder.line, fields={holder.name: addition}))
            return
        latest = [binding.value for binding in self._bindings.get(key, [])[-1:]]
        if latest and latest[0].kind is addition.kind:
            latest[0].parts += addition.parts
            for name, value in addition.fields.items():
                latest[0].set_field(name, value)
        elif latest and latest[0].kind in (Kind.TEXT, Kind.JOIN) and addition.kind is Kind.LIST:
            more = [part.base or part for part in addition.parts]
            grown = Node(Kind.JOIN, latest[0].line, parts=[latest[0], *more])
            self._bindings[key][-1] = self._bindings[key][-1]._replace(value=grown)
        else:
            self._bind(key, addition)

    def _key(self, node: Node) -> tuple[Node | None, str] | None:
        """Return the scope and name of a variable, or of the object's own attribute."""
        if node.kind is Kind.FIELD and node.base and node.base.name in _SELF:
            return None, node.name
        if node.kind is not Kind.NAME:
            return None
        scope = self._scope.get(node)
        while scope and not self._is_local(scope, node.name):
            scope = self._scope[scope]
        return scope, node.name

    def _is_local(self, function: Node, name: str) -> bool:
        is_parameter = not function.fields.keys().isdisjoint((name, f"*{name}", f"**{name}"))
        return is_parameter or (function, name) in self._bindings

    def assigned(self, node: Node, call: Node | None) -> list[Node]:
        """Return what a variable or an attribute is given. Of its function's calls, only `call` counts."""
        key = self._key(node)
        if key is None:
            is_option = node.base and node.base.name in ("args", "options", "opts", "ns")
            return [one.value for one in self._bindings.get((None, f"--{node.name}"), []) if is_option]
        scope, name = key
        bindings = self._bindings.get(key, [])
        if scope is self._scope.get(node):
            starts = [one.order for one in bindings if one.is_fresh and one.order <= self._order.get(node, 0)]
            if starts:
                since = [one for one in bindings if one.order >= starts[-1]]
                return [one.value for one in since if one is since[0] or not one.is_fresh]
        values = [binding.value for binding in bindings]
        return values + list(self._passed(scope, name, call)) if scope else values

    def _passed(self, function: Node, name: str, only: Node | None) -> Iterator[Node]:
        """Yield the arguments that a parameter gets. With no caller in sight, it may get anything."""
        parameters = [parameter.lstrip("*") for parameter in function.fields]
        if name not in parameters:
            return
        place, callers = parameters.index(name), self.callers(function)
        if only in callers:
            callers = [only]
        for call in callers:
            if f"*{name}" in function.fields:
                yield Node(Kind.LIST, call.line, parts=call.parts[place:])
            elif f"**{name}" in function.fields:
                rest = {key: value for key, value in call.fields.items() if key not in parameters}
                yield Node(Kind.RECORD, call.line, fields=rest)
            else:
                yield call.argument(place, name) or function.fields[name]
        taker = self._given_to.get(function)
        if taker and taker.base and place == 0:
            yield Node(Kind.ITEM, taker.line, base=taker.base)
        elif taker:
            yield Node(Kind.OTHER, taker.line, parts=[taker])
        elif not callers:
            default = function.fields.get(name)
            yield default if default and default.parts else Node(Kind.OTHER, function.line)

    def callers(self, function: Node) -> list[Node]:
        return self._calls.get(function.name, []) if function.name else []

    def called(self, call: Node) -> list[Node]:
        """Return the program's own functions that a call may be of."""
        if _is_of_module(call):
            return []
        return [function for name in self.names_of(call.name) for function in self.functions.get(name, [])]

    def returned(self, function: Node) -> list[Node]:
        return self._returns.get(function, [])

    def occasions(self, node: Node) -> list[Node | None]:
        """Return the calls of the function that a node stands in, so that each can be looked at alone."""
        scope = self._scope.get(node)
        callers = self.callers(scope) if scope and scope.fields else []
        return [*callers] or [None]

    def origins(self, node: Node, is_origin: Callable[[Node], bool]) -> Iterator[Node]:
        """Yield the nearest origins that a value is in any way computed from."""
        seen, pending = {node}, [node]
        while pending:
            self.step()
            node = pending.pop()
            if is_origin(node):
                yield node
                continue
            inputs = node.children() if node.kind is not Kind.FUNCTION else list(self.returned(node))
            if node.kind in (Kind.NAME, Kind.FIELD):
                inputs += self.assigned(node, None)
            elif node.kind is Kind.CALL and self.called(node):
                inputs = [*self.called(node)]
            pending += [one for one in inputs if one not in seen]
            seen.update(inputs)


def _is_of_module(call: Node) -> bool:
    return call.base is not None and call.base.kind is Kind.NAME and call.base.name in _MODULES
