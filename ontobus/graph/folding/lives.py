"""Folds each life: a run of records that nothing needs becomes one record, with the state that it led to."""

from bisect import bisect
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from ontobus.graph.edits import entity_after, entity_as_written, settled_link
from ontobus.graph.events import Change
from ontobus.graph.folding.history import History, Life, has_ended
from ontobus.graph.model import EntityData, changed_names
from ontobus.graph.records import FORMAT_VERSION, KEY, Provenance, Record, provenance, with_id
from ontobus.support.jsontext import Json, compact
from ontobus.support.waiting import progressing


class Needs(NamedTuple):
    """The numbers of the records that a fold must keep."""

    whole: set[int]
    """These stay as they are."""
    begun: set[int]
    """These creations stay, but may take up the changes that followed them."""


class Folded(NamedTuple):
    """A record of the shorter log, and the records that it stands for."""

    record: Record
    rows: Sequence[Change]


def folded_lives(history: History, needs: Needs) -> dict[int, Folded]:
    """What stays of the entities' and the relations' records, by the number of the one whose place it has."""
    kept: dict[int, Folded] = {}
    linked: dict[str, list[int]] = {}
    cuts: dict[str, list[int]] = {}
    for (source, _, target), lives in progressing(history.relations.items()):
        for life in lives:
            if has_ended(life) and not _is_needed(life, needs):
                continue
            kept |= _folded_relation(life, needs.whole)
            for end in (source, target):
                linked.setdefault(end, []).extend((life[0].seq, life[-1].seq))
                # Who may see a relation's event depends on the state of its ends at that time.
                cuts.setdefault(end, []).extend(row.seq for row in life if row.seq in needs.whole)
    for entity, lives in progressing(history.entities.items()):
        for life in _needed_lives(lives, needs, linked.get(entity, [])):
            kept |= _folded_entity(life, needs.whole, sorted(cuts.get(entity, ())))
    return kept


def as_it_is(row: Change) -> Folded:
    return Folded(with_id(row.record, row.id), [row])


def _is_needed(life: Life, needs: Needs) -> bool:
    return life[0].seq in needs.begun or any(row.seq in needs.whole for row in life)


def _needed_lives(lives: list[Life], needs: Needs, linked: list[int]) -> Iterator[Life]:
    """Those of one id that stay. A deleted entity still decides who may see the relations that it left."""
    first_linked = len(lives)
    if linked:
        first_linked = max(bisect([life[0].seq for life in lives], min(linked)) - 1, 0)
    for place, life in enumerate(lives):
        if place >= first_linked or not has_ended(life) or _is_needed(life, needs):
            yield life


def _runs(life: Life, whole: Collection[int], cuts: Sequence[int] = ()) -> Iterator[list[Change]]:
    """The life in stretches that can each become one record. None reaches across one of the `cuts`."""
    run: list[Change] = []
    for row in life:
        is_retyping = row.event == "created" and row is not life[0]
        is_alone = row.seq in whole or is_retyping or (row is life[-1] and has_ended(life))
        if run and (is_alone or bisect(cuts, run[-1].seq) != bisect(cuts, row.seq)):
            yield run
            run = []
        if is_alone:
            yield [row]
        else:
            run.append(row)
    if run:
        yield run


def _folded_entity(life: Life, whole: Collection[int], cuts: Sequence[int]) -> Iterator[tuple[int, Folded]]:
    entity = None
    for run in _runs(life, whole, cuts):
        before = entity
        for row in run:
            entity = entity_after(entity, row.record)
        if len(run) == 1 or entity is None:
            yield run[0].seq, as_it_is(run[0])
        elif before is None:
            yield run[0].seq, Folded({**_without_edit(run[0]), "entity": entity}, run)
        else:
            yield run[-1].seq, Folded(_change_between(before, entity, run[-1]), run)


def _folded_relation(life: Life, whole: Collection[int]) -> Iterator[tuple[int, Folded]]:
    properties: Json | None = None
    for run in _runs(life, whole):
        before, properties = properties, run[-1].record.get("properties", {})
        if len(run) == 1:
            yield run[0].seq, as_it_is(run[0])
        elif before is None:
            yield (
                run[0].seq,
                Folded(settled_link(None, {**as_it_is(run[0]).record, "properties": properties}), run),
            )
        else:
            yield run[-1].seq, Folded(settled_link(before, as_it_is(run[-1]).record), run)


def _without_edit(row: Change) -> Record:
    record = as_it_is(row).record
    record[KEY].pop("edit", None)
    return record


def _change_between(before: EntityData, after: EntityData, last: Change) -> Record:
    """One record for a run of updates. It has the id of the last, and is no skill's work."""
    record = as_it_is(last).record
    ours: Provenance = {"v": FORMAT_VERSION, "id": record[KEY]["id"], "skill": None, "level": "operator"}
    ours["folded"] = True
    if provenance(record).get("purged"):
        ours["purged"] = True
    values = after["properties"]
    changed = {name: values[name] for name in changed_names(before["properties"], values) if name in values}
    update: Record = {KEY: ours, "op": "update", "id": after["id"], "properties": changed}
    update["timestamp"] = after["updated"]
    if compact(entity_as_written(before, update)) == compact(after):
        return update
    return {KEY: ours, "op": "create", "entity": after, "timestamp": record.get("timestamp")}
