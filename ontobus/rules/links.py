"""The rest of a sentence after `is linked`: how many, of which types, through which relations."""

from ontobus.rules import words
from ontobus.rules.predicates import CLAUSE_ENDS
from ontobus.rules.tokens import Tokens, is_free_name, literal, require
from ontobus.rules.tree import Linked, Node, Not, any_of, distinct_types

_ANY_TYPE = ("entity", "entities", "something", "anything")


def read_link(tokens: Tokens) -> Node:
    rels = _rels(tokens)
    operator, count = ">=", 1
    types: list[str | None] = [None]
    if tokens.accept("to", "with", "from"):
        operator, count = _count(tokens)
        tokens.accept("other")
        if not tokens.accept(*_ANY_TYPE):
            names = _alternatives(tokens)
            require(not any(name[0].islower() for name in names))
            is_plural = (operator, count) != (">=", 1) or tokens.peek(-2) == "more"
            types = list(distinct_types([words.singular(name) if is_plural else name for name in names]))
        rels = rels or _rels(tokens)
    else:
        require(rels)
    if len(rels) < 2:
        return Linked(types, rels[0] if rels else None, operator, count)
    # An entity linked through two of the relations would count twice, so only "some" and "none" are exact.
    require((operator, count) in ((">=", 1), (">", 0), ("==", 0)))
    some = any_of([Linked(types, rel, ">=", 1) for rel in rels])
    return Not(some) if operator == "==" else some


def _count(tokens: Tokens) -> tuple[str, int]:
    if tokens.accept("no more than"):
        return "<=", _number(tokens)
    if tokens.accept("no"):
        return "==", 0
    if tokens.accept("only"):
        return "==", _number(tokens)
    if operator := tokens.comparison():
        return operator, _number(tokens)
    if tokens.peek() in words.COUNTS or tokens.peek().isdigit():
        count = _number(tokens)
        return ">=" if tokens.accept("or more", "+") else "==", count
    tokens.accept("a", "an", "any", "some", "its", "the", "another")
    return ">=", 1


def _number(tokens: Tokens) -> int:
    token = tokens.take().lower()
    count: int = words.COUNTS.get(token, literal(token))
    require(type(count) is int and count >= 0)
    return count


def _rels(tokens: Tokens) -> list[str]:
    return _alternatives(tokens) if tokens.accept("via", "through") else []


def _alternatives(tokens: Tokens) -> list[str]:
    """`a`, or `a or b`; an `or` that starts another clause is left."""
    names = [tokens.take().strip("\"'")]
    while tokens.peek() == "or":
        start = tokens.position
        tokens.take()
        tokens.accept("a", "an")
        if tokens.peek(1) not in (*CLAUSE_ENDS, "via", "through", "to"):
            tokens.position = start
            break
        names.append(tokens.take().strip("\"'"))
    require(all(map(is_free_name, names)))
    return names
