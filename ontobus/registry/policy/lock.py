"""Approved contracts, in ontobus.lock, and what is left of a contract under them."""

import json
import os
from collections.abc import Callable

from ontobus.contracts.contract import Condition, Contract, RowRule, Shape, contract_as_declared
from ontobus.contracts.rights import Rights, distinct_rights, property_reads, split_write
from ontobus.registry.policy.row_rules import dropped_rules
from ontobus.rules.spelling import kind_of
from ontobus.support.jsontext import Json

LOCK_VERSION = 1

Lock = dict[tuple[str, str], Contract]
"""By `lock_key`."""
LockEntries = list[tuple[str, str, Contract]]


def lock_key(name: str, path: str) -> tuple[str, str]:
    """Return a skill's key in the lock."""
    return _spelled_out(name), portable_path(path)


def portable_path(path: str) -> str:
    """Return a path as the lock spells it, which is the same on each machine."""
    if os.path.isabs(path):
        home = os.path.join(os.path.expanduser("~"), "")
        if path.startswith(home):
            path = f"~/{path.removeprefix(home)}"
    return _spelled_out(path.replace(os.sep, "/"))


def _spelled_out(text: str) -> str:
    """Escape the bytes of a folder's name that are not UTF-8, which could not be read back."""
    return text if text.isascii() else text.encode("utf-8", "backslashreplace").decode()


def lock_text(lock: Lock) -> str:
    skills = [_entry(name, path, lock[name, path]) for name, path in sorted(lock)]
    return json.dumps({"version": LOCK_VERSION, "skills": skills}, indent=2) + "\n"


def _entry(name: str, path: str, contract: Contract) -> Json:
    """One skill's approval. 0.1.0 took each dotted read for a type's name, so a newer entry says otherwise.

    Neither that nor `code` needs a new version of the lock: 0.1.0 refuses a key that it doesn't know.
    """
    marker = {"property_reads": True} if property_reads(contract) else {}
    pin = {"code": contract.code} if contract.code else {}
    return {"name": name, "path": path, **marker, **pin, "contract": contract_as_declared(contract)}


def is_plainly_approved(declared: Contract, approved: Contract) -> bool:
    """Whether both hold the same `reads` and `writes` and nothing else, as most do."""
    rights_alone = Contract(declared.reads, declared.writes)
    return all(one._replace(path="", lines={}, code=None) == rights_alone for one in (declared, approved))


def within_approval(declared: Contract, approved: Contract) -> Contract:
    """The rights that both give, the conditions and row rules of either, and only the approved handlers."""
    if is_plainly_approved(declared, approved):
        return declared
    mine, theirs = Rights(declared), Rights(approved)
    subscribes, handlers = declared.subscribes, approved.handlers()
    if subscribes:
        subscribes = tuple(one if one.handler_key in handlers else one.unhandled() for one in subscribes)
    in_force = _with_approved_reads(declared, approved, mine, theirs)._replace(
        read_where=_with_kept_rules("read_where", declared, approved),
        write_where=_with_kept_rules("write_where", declared, approved),
        writes=_in_both(declared.writes, theirs.covers_write, approved.writes, mine.covers_write),
        preconditions=_with_kept(declared.preconditions, approved.preconditions, declared.line_of()),
        postconditions=_with_kept(declared.postconditions, approved.postconditions, declared.line_of()),
        subscribes=subscribes,
        shapes=_with_kept_shapes(declared.shapes, approved.shapes),
    )
    if in_force.reads == declared.reads and in_force.writes == declared.writes:
        return in_force
    return _without_new_hidden_tests(in_force, approved)


def _with_approved_reads(declared: Contract, approved: Contract, mine: Rights, theirs: Rights) -> Contract:
    """Return the contract with the reads that both give. A dotted entry may keep one of its two meanings."""
    both = mine, theirs

    def as_type(right: str) -> bool:
        return all(rights.may_read(right) and kind_of(right) not in rights.parts for rights in both)

    def as_property(right: str) -> bool:
        type_name, name = split_write(right)
        return bool(type_name and name and all(one.may_read_property(type_name, name) for one in both))

    def is_held(right: str) -> bool:
        return as_type(right) or as_property(right)

    reads = declared.reads
    if not all(theirs.covers_read(right, declared) for right in reads):
        reads = distinct_rights(filter(is_held, reads + approved.reads))
    dotted = property_reads(Contract(reads))
    return declared._replace(
        reads=reads,
        whole_names=tuple(right for right in dotted if not as_property(right)),
        part_names=tuple(right for right in dotted if not as_type(right)),
    )


def _without_new_hidden_tests(in_force: Contract, approved: Contract) -> Contract:
    """Leave out each unapproved condition on a property that the lock holds back: it would give it away."""
    from ontobus.registry.policy.hidden_properties import hidden_tests  # It loads the grammar.

    known = {condition.text for condition in approved.preconditions + approved.postconditions}
    waiting = {test.condition.text for test in hidden_tests(in_force) if test.is_refused} - known
    return in_force._replace(
        preconditions=tuple(one for one in in_force.preconditions if one.text not in waiting),
        postconditions=tuple(one for one in in_force.postconditions if one.text not in waiting),
    )


def _in_both(
    declared: tuple[str, ...],
    is_approved: Callable[[str], bool],
    approved: tuple[str, ...],
    is_declared: Callable[[str], bool],
) -> tuple[str, ...]:
    """Return the rights that are both declared and approved."""
    if all(map(is_approved, declared)):
        return declared
    # Looking from both sides narrows "*" to the approved types, and `Task` to an approved `Task.status`.
    return distinct_rights([*filter(is_approved, declared), *filter(is_declared, approved)])


def _with_kept(
    declared: tuple[Condition, ...], approved: tuple[Condition, ...], line: int
) -> tuple[Condition, ...]:
    """Return the declared conditions, then the approved ones that have since been dropped."""
    texts = {condition.text for condition in declared}
    return declared + tuple(kept._replace(line=line) for kept in approved if kept.text not in texts)


def _with_kept_shapes(declared: tuple[Shape, ...], approved: tuple[Shape, ...]) -> tuple[Shape, ...]:
    """Return the declared schema, then the approved one if it has since been changed or dropped."""
    contents = [shape.content for shape in declared]
    return declared + tuple(shape for shape in approved if shape.content not in contents)


def _with_kept_rules(key: str, declared: Contract, approved: Contract) -> tuple[RowRule, ...]:
    """Return the declared row rules under a key, then the approved ones that have since lost a test."""
    kept = (rule._replace(line=declared.line_of(key)) for rule in dropped_rules(key, approved, declared))
    return (*declared.row_rules[key], *kept)
