"""The past of what some records touched: each id's entities, their properties, and each relation."""

from bisect import bisect
from collections.abc import Collection
from itertools import chain
from typing import Any, NamedTuple

from ontobus.graph.edits import entity_after
from ontobus.graph.events import Change
from ontobus.graph.model import EntityData, Triple, changed_names, triple_of
from ontobus.graph.records import LINK_OPS, Record, provenance, subject_of
from ontobus.graph.stored_view import StoredView
from ontobus.rules.values import same
from ontobus.support.waiting import progressing

ABSENT: Any = object()
"""The value of a property, a relation or an entity that is not there."""


class Layer(NamedTuple):
    """A value, and the record that gave it."""

    value: Any
    change: Change
    is_chosen: bool
    """Whether that record is to be taken back."""


class Trace:
    """The values that one thing has had, without those that an earlier revert took back."""

    def __init__(self, first: Any = ABSENT) -> None:
        self._first = first
        self.layers: list[Layer] = []

    @property
    def value(self) -> Any:
        return self.value_with(len(self.layers))

    @property
    def standing(self) -> int:
        """How many layers stay, once the chosen ones on top are taken off."""
        count = len(self.layers)
        while count and self.layers[count - 1].is_chosen:
            count -= 1
        return count

    @property
    def overwriter(self) -> Change | None:
        """The last record of another's that lies over a chosen one, which therefore can't be taken back."""
        layers = self.layers[: self.standing]
        return layers[-1].change if any(layer.is_chosen for layer in layers) else None

    def value_with(self, count: int) -> Any:
        """The value that its first `count` layers leave."""
        return self.layers[count - 1].value if count else self._first

    def add(self, layer: Layer) -> None:
        if not same(layer.value, self.value) and (layer.is_chosen or not self._peels(layer)):
            self.layers.append(layer)

    def _peels(self, layer: Layer) -> bool:
        """Take off the layers that this one has reverted, if it is a revert's. Then they cancel out."""
        ours = provenance(layer.change.record) if '"reverts"' in layer.change.body else {}
        if "reverts" not in ours:
            return False
        for count in reversed(range(len(self.layers))):
            theirs = provenance(self.layers[count].change.record)
            if ours["reverts"] not in (theirs.get("skill"), theirs.get("reverts", ABSENT)):
                break
            if same(self.value_with(count), layer.value):
                del self.layers[count:]
                return True
        return False


class Life:
    """One entity, from its creation through any deletions and restorations. An id may have had several."""

    def __init__(self, creation: Change, entity: EntityData) -> None:
        restoration = creation.restoration
        self.creation = creation.origin
        self.creator = restoration["creator"] if restoration else provenance(creation.record).get("skill")
        self.entity = entity
        """As it is, or last was."""
        self.deleted: str | None = None
        """When it was last deleted."""
        self.properties: dict[str, Trace] = {}
        """Those that have changed."""

    def become(self, entity: EntityData, change: Change, *, is_chosen: bool) -> None:
        before, after = self.entity["properties"], entity["properties"]
        for name in changed_names(before, after):
            trace = self.properties.setdefault(name, Trace(before.get(name, ABSENT)))
            trace.add(Layer(after.get(name, ABSENT), change, is_chosen))
        self.entity = entity


class Lives(Trace):
    """The past of one id. Each layer's value is a Life, or ABSENT."""

    def __init__(self) -> None:
        super().__init__()
        self.by_creation: dict[str, Life] = {}
        self._turns: list[tuple[int, Any]] = []

    def at(self, seq: int) -> Any:
        """The Life that had the id right after the record `seq`, or ABSENT."""
        place = bisect(self._turns, seq, key=lambda turn: turn[0])
        return self._turns[place - 1][1] if place else ABSENT

    def take(self, change: Change, record: Record, *, is_chosen: bool) -> None:
        """Take in a create, an update or a delete."""
        life = self.value
        entity = entity_after(None if life is ABSENT else life.entity, record)
        if entity and change.event != "created":
            if life is not ABSENT:
                life.become(entity, change, is_chosen=is_chosen)
            return
        if life is not ABSENT:
            life.deleted = change.time
        life = ABSENT
        if entity:
            new = Life(change, entity)
            life = self.by_creation.setdefault(new.creation, new)
            life.become(entity, change, is_chosen=is_chosen)
        self.add(Layer(life, change, is_chosen))
        self._turns.append((change.seq, life))


class Traces(NamedTuple):
    """The past of the entities that some records touched, and of those entities' relations."""

    entities: dict[str, Lives]
    relations: dict[Triple, Trace]
    """Each layer's value is the relation's properties, or ABSENT."""


def traces_of(view: StoredView, chosen: Collection[Change]) -> Traces:
    ids = {end for change in chosen for end in _ends(change.record)}
    created = {subject_of(change.record) or "" for change in chosen if change.event == "created"}
    places = {change.seq for change in chosen}
    writes = view.writes()
    traces = Traces({}, {})
    for change in progressing(sorted(set(chain(writes.about(ids), writes.pointing_at(created))))):
        record, is_chosen = change.record, change.seq in places
        if record["op"] in LINK_OPS:
            trace = traces.relations.setdefault(triple_of(record), Trace())
            trace.add(Layer(record["properties"] if record["op"] == "relate" else ABSENT, change, is_chosen))
        else:
            lives = traces.entities.setdefault(subject_of(record) or "", Lives())
            lives.take(change, record, is_chosen=is_chosen)
    return traces


def _ends(record: Record) -> list[str]:
    return [record["from"], record["to"]] if record["op"] in LINK_OPS else [subject_of(record) or ""]
