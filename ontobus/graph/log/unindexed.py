"""What this process has committed since the index last caught up."""

from collections.abc import Collection

from ontobus.graph.cells import load
from ontobus.graph.edits import entity_as_written, follows, is_partial
from ontobus.graph.model import EntityData
from ontobus.graph.notes import NOTES, is_install, loop_name
from ontobus.graph.records import DELIVERY_OPS, KEY, LINK_OPS, Logged
from ontobus.support.jsontext import compact


class Unindexed:
    """The commits that a writer has put off indexing, since indexing many at once is far cheaper.

    It answers for entities itself, and knows which relations and events the index is behind on.
    """

    def __init__(self) -> None:
        self._names: set[str] = set()
        # As text, since the records themselves go on to the caller, who may change them.
        self._changes: dict[str, list[str]] = {}

    def __bool__(self) -> bool:
        return bool(self._names)

    def add(self, records: list[Logged]) -> None:
        for record, text, _, _ in records:
            op = record["op"]
            ours = record[KEY]
            self._names.add(ours["id"])
            if "inbox" in ours or ("event" in record and is_install(record["event"])):
                self._names.add(NOTES)
            if "loop" in ours:
                self._names.add(loop_name(ours["loop"]))
            if op == "create":
                self._changes[record["entity"]["id"]] = [text or compact(record)]
            elif op in ("update", "delete"):
                self._changes.setdefault(record["id"], []).append(text or compact(record))
            elif op in LINK_OPS:
                self._names.update((record["from"], record["to"]))
            elif op in DELIVERY_OPS:
                self._names.add(record["event"])

    def concerns(self, names: Collection[str]) -> bool:
        """Whether one of them is a new or moved event, a changed note, or an end of a changed relation."""
        return not self._names.isdisjoint(names)

    def entity(self, entity_id: str, indexed: EntityData | None) -> EntityData | None:
        """The entity as it is now. If a reader has indexed its changes, making them again is harmless."""
        changes, entity = self._changes.get(entity_id, []), indexed
        for text in changes:
            record = load(text)
            if entity and is_partial(record) and not follows(entity, record):
                continue  # It is in the index already, and would append its observations twice.
            entity = entity_as_written(entity, record)
        if entity and len(changes) > 1:
            changes[:] = [compact({"op": "create", "entity": entity})]
        return entity

    def clear(self) -> None:
        self._names.clear()
        self._changes.clear()
