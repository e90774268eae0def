"""What each entity is to be after a revert. One that others have built on is not taken away."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from ontobus.bus.upkeep.revert.results import Left, Subject, left, writer_of
from ontobus.bus.upkeep.revert.traces import ABSENT, Life, Lives, Traces
from ontobus.graph.events import Change
from ontobus.graph.model import EntityData, ids_in, kind_of
from ontobus.graph.stored_view import StoredView
from ontobus.support.waiting import progressing

RefNames = Mapping[str, set[str]]
"""By kind, the properties that name other entities."""


class Fate(NamedTuple):
    """What an id is to hold."""

    life: Life | None
    entity: EntityData | None
    left: list[Left]
    is_spared: bool = False
    """Whether its creation was to be taken back, and it stays whole instead."""


class Fates:
    """Decides on the traced entities. Those among `frozen`, and the relations there, stay as they are."""

    def __init__(self, traces: Traces, frozen: Mapping[Subject, Left]) -> None:
        self._traces = traces
        self._frozen = frozen
        self._links: dict[str, list[Change]] = {}
        """By entity, the records of the relations that are to stay on it."""
        for triple, trace in traces.relations.items():
            count = len(trace.layers) if triple in frozen else trace.standing
            if trace.value_with(count) is not ABSENT:
                for end in (triple[0], triple[2]):
                    self._links.setdefault(end, []).append(trace.layers[count - 1].change)

    def decide(self, view: StoredView, refs: RefNames) -> dict[str, Fate]:
        fates = {entity_id: self._fate(entity_id, None) for entity_id in progressing(self._traces.entities)}
        going = {
            entity_id
            for entity_id, lives in self._traces.entities.items()
            if fates[entity_id].entity is None and lives.standing < len(lives.layers)
        }
        if not going:
            return fates
        # An entity that stays keeps those that its refs name, and they keep theirs.
        staying = [fate.entity for fate in fates.values() if fate.entity]
        untouched = (one for kind in refs for one in view.entities(kind) if one["id"] not in fates)
        for holders in (untouched, staying):
            for holder, name, named in _refs_in(holders, refs):
                if named in going:
                    going.remove(named)
                    reason = left(named, "linked", f"the {name} of {holder} names it")
                    fates[named] = fate = self._fate(named, reason)
                    staying += filter(None, [fate.entity])
        return fates

    def _fate(self, entity_id: str, needed: Left | None) -> Fate:
        """`needed` says why the id must go on naming an entity."""
        lives = self._traces.entities[entity_id]
        if entity_id in self._frozen:
            if lives.value is ABSENT:
                return Fate(None, None, [])
            return Fate(lives.value, lives.value.entity, [], is_spared=lives.layers[-1].is_chosen)
        for count in range(len(lives.layers), lives.standing, -1):
            life = lives.value_with(count)
            if life is ABSENT:
                continue
            reason = needed or self._built_on(entity_id, lives, count)
            if reason:
                return Fate(life, life.entity, [reason], is_spared=True)
        life = lives.value_with(lives.standing)
        overtaken = list(_overtaken(entity_id, lives))
        if life is ABSENT:
            return Fate(None, None, overtaken)
        return Fate(life, _without_chosen(life), overtaken + list(_overwritten(entity_id, life)))

    def _built_on(self, entity_id: str, lives: Lives, count: int) -> Left | None:
        """Why the chosen creation that is the id's `count`th layer can't be taken back."""
        life, birth, _ = lives.layers[count - 1]
        edits = {
            name: layer.change
            for name, trace in life.properties.items()
            for layer in trace.layers
            if not layer.is_chosen and layer.change.seq > birth.seq
        }
        if edits:
            return _changed(entity_id, edits)
        for link in self._links.get(entity_id, ()):
            if link.seq > birth.seq and lives.at(link.seq) is life:
                record = link.record
                relation = f"{record['from']} {record['rel']} {record['to']}"
                return left(entity_id, "linked", f"{writer_of(link)} has added the relation {relation}", link)
        return None


def _without_chosen(life: Life) -> EntityData:
    properties = dict(life.entity["properties"])
    for name, trace in life.properties.items():
        properties[name] = trace.value_with(trace.standing)
    return {**life.entity, "properties": {name: one for name, one in properties.items() if one is not ABSENT}}


def _overwritten(entity_id: str, life: Life) -> Iterator[Left]:
    """The properties that others have set again."""
    overwriters = {name: trace.overwriter for name, trace in life.properties.items()}
    edits = {name: change for name, change in overwriters.items() if change}
    if edits:
        yield _changed(entity_id, edits)


def _overtaken(entity_id: str, lives: Lives) -> Iterator[Left]:
    """That another has deleted the entity, or has given its id to a new one."""
    layers = lives.layers[: lives.standing]
    ended = {layer.value for layer in layers} - {ABSENT, lives.value_with(lives.standing)}
    edits = (layer for life in ended for trace in life.properties.values() for layer in trace.layers)
    if lives.overwriter or any(layer.is_chosen for layer in edits):
        last = layers[-1]
        deed = "deleted it" if last.value is ABSENT else "created it anew"
        yield left(entity_id, "changed", f"{writer_of(last.change)} has {deed} since", last.change)


def _changed(entity_id: str, edits: dict[str, Change]) -> Left:
    writers = " and ".join(sorted(set(map(writer_of, edits.values()))))
    message = f"{', '.join(edits)} changed since by {writers}"
    return left(entity_id, "changed", message, max(edits.values()), edits)


def _refs_in(holders: Iterable[EntityData], refs: RefNames) -> Iterator[tuple[str, str, str]]:
    """Each ref as its holder's id, its property, and the id that it names."""
    for holder in holders:
        for name in refs.get(kind_of(holder["type"]), ()):
            for named in ids_in(holder["properties"].get(name)):
                yield holder["id"], name, named
