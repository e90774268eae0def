"""Carries out one of the memory server's writes: plan, commit, and plan again if someone came between."""

import random
import time
from collections.abc import Callable
from itertools import chain
from typing import Any

from ontobus.bus.commit.request import Request
from ontobus.bus.guarded_store import GuardedStore
from ontobus.bus.memory.own_store import economised
from ontobus.bus.memory.planner import Planner
from ontobus.bus.memory.shapes import ENTITY, RELATION, TEXTS, Shape, any_text, list_of, object_with, optional
from ontobus.bus.memory.view import MemoryView, look_by_name
from ontobus.graph.operations import parse_operations
from ontobus.support.errors import Conflict, InvalidInput, NotFound, OntobusError
from ontobus.support.jsontext import Json
from ontobus.support.waiting import lock_patience

_ANY_RELATION = object_with({"from": any_text, "to": any_text, "relationType": any_text})
_ADDITION = object_with({"entityName": any_text, "contents": TEXTS})
_DELETION = object_with({"entityName": any_text, "observations": TEXTS})
_EDIT = object_with({"before": optional(ENTITY), "after": optional(ENTITY)})

# For each action: what its list is called, the shape of an item, and how it is planned.
_ACTIONS: dict[str, tuple[str, Shape, Callable[[Planner, list[Any]], None]]] = {
    "create_entities": ("entities", ENTITY, Planner.create_entities),
    "create_relations": ("relations", RELATION, Planner.create_relations),
    "add_observations": ("observations", _ADDITION, Planner.add_observations),
    "delete_entities": ("entityNames", any_text, Planner.delete_entities),
    "delete_observations": ("deletions", _DELETION, Planner.delete_observations),
    "delete_relations": ("relations", _ANY_RELATION, Planner.delete_relations),
    "merge_entities": ("edits", _EDIT, Planner.merge_entities),
}
_LONGEST_PAUSE = 0.02


def write(session: GuardedStore, action: Any, items: Any, cause: str | None) -> list[Json]:
    if not isinstance(action, str) or action not in _ACTIONS:
        raise InvalidInput(f"the action must be one of {', '.join(_ACTIONS)}")
    what, shape, plan = _ACTIONS[action]
    items = list_of(shape)(items, what)

    def planned(view: MemoryView) -> Planner:
        planner = Planner(view, session.current_schema())
        view.expecting(lambda: plan(planner, items), chain.from_iterable(map(_names_in, items)))
        return planner

    started = time.monotonic()
    while True:
        planner = look_by_name(session, planned)
        if not planner.plan:
            return planner.reply([])
        try:
            operations = economised(session.workspace, parse_operations(planner.plan))
            request = Request(operations, expect=planner.expect, cause=cause)
            return planner.reply(session.commit_one(request)["results"])
        except OntobusError as error:
            error.step = None  # The caller never saw the plan.
            waited = time.monotonic() - started
            if not isinstance(error, Conflict | NotFound) or waited > lock_patience():
                raise
        # Rivals that tried again in step would meet again.
        time.sleep(random.uniform(0, min(waited, _LONGEST_PAUSE)))


def _names_in(item: Json | str) -> list[Any]:
    """The names that an item holds. A relation's triple too, since a name is mostly its entity's id."""
    if isinstance(item, str):
        return [item]
    if "relationType" in item:
        return [item["from"], item["to"], (item["from"], item["relationType"], item["to"])]
    entity = item.get("after") or item.get("before") or item
    return [entity.get("name"), entity.get("entityName")]
