"""A parsed memory file as the graph that loading it will give, for the memory tools' reads.

It stands below the filter and the tools, in the store's place, so that they answer as they will afterwards.
"""

from collections.abc import Callable, Collection, Iterable, Iterator
from typing import Any

from ontobus.bus.session.local import LocalSession
from ontobus.graph.log.store import LogStore
from ontobus.graph.model import EntityData, RelationData, kind_of
from ontobus.graph.store import T
from ontobus.graph.stored_view import StoredView
from ontobus.graph.text import fold
from ontobus.graph.where import Where
from ontobus.mcp.memory_file import MemoryFile
from ontobus.mcp.merging import properties_of
from ontobus.registry.skills.skill import OPERATOR
from ontobus.support.jsontext import Json
from ontobus.support.workspace import Workspace


def session_on(file: MemoryFile, workspace: Workspace) -> LocalSession:
    """The operator's session on a file, for `memory_read` and `doubts` alone."""
    return LocalSession(workspace, OPERATOR, store=_FileStore(workspace, _FileView(file)))


class _FileView(StoredView):
    """Answers by going through the items. It has no tables, so any other question fails."""

    def __init__(self, file: MemoryFile) -> None:
        self._entities = {key: item for key, item in file.items.items() if isinstance(key, str)}
        self._links = [key for key in file.items if not isinstance(key, str)]

    def ahead(
        self,
        items: Iterable[T],
        needs: Callable[[T], Iterable[Any]],
        *,
        even_for_one: bool = False,
        wanted: int | None = None,
    ) -> Iterator[T]:
        return iter(items)

    def get(self, entity_id: str) -> EntityData | None:
        item = self._entities.get(entity_id)
        return _entity(item) if item else None

    def entities(self, type_name: str | None = None) -> Iterator[EntityData]:
        kind = type_name and kind_of(type_name)
        items = self._entities.values()
        return (_entity(item) for item in items if not kind or kind_of(item["entityType"]) == kind)

    def one_of_each_type(self) -> list[EntityData]:
        firsts = {kind_of(item["entityType"]): item for item in reversed(self._entities.values())}
        return [_entity(firsts[kind]) for kind in sorted(firsts)]

    def candidates(
        self, type_name: str | None, where: Where, rows: Where | None = None, also: Collection[int] = ()
    ) -> Iterator[EntityData]:
        return self.entities(type_name)

    def having(self, name: str, value: Any, type_name: str | None = None) -> Iterator[EntityData]:
        """The tools ask only by label, which here is each entity's id."""
        return filter(None, [self.get(value)])

    def with_words(self, words: list[str], also: Collection[int] = ()) -> Iterator[EntityData]:
        for item in self._entities.values():
            text = fold("\n".join([item["name"], item["entityType"], *item["observations"]]))
            if all(map(text.__contains__, words)):
                yield _entity(item)

    def relations_touching(self, entity_ids: Iterable[str]) -> list[RelationData]:
        ends = set(entity_ids)
        return [_relation(*link) for link in self._links if link[0] in ends or link[1] in ends]

    def all_relations(self) -> Iterator[RelationData]:
        return (_relation(*link) for link in self._links)

    def in_order_of_creation(self, entity_ids: list[str]) -> list[str]:
        if len(entity_ids) < 2:
            return entity_ids
        return list(filter(set(entity_ids).__contains__, self._entities))


class _FileStore(LogStore):
    """A store whose reads go to the file, so that it opens neither its log nor its index."""

    def __init__(self, workspace: Workspace, view: _FileView) -> None:
        super().__init__(workspace)
        self._file_view = view

    def read(self, look: Callable[[StoredView], T]) -> T:
        return look(self._file_view)


def _entity(item: Json) -> EntityData:
    return {
        "id": item["name"],
        "type": item["entityType"],
        "properties": properties_of(item),
        "created": None,
        "updated": None,
    }


def _relation(source: str, target: str, rel: str) -> RelationData:
    return {"from": source, "rel": rel, "to": target, "properties": {}}
