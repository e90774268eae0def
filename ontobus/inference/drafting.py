"""Putting clues together into each user's rights."""

from collections.abc import Iterable, Mapping, Sequence

from ontobus.inference.clues import Act, Clue
from ontobus.inference.entities import Entities
from ontobus.inference.use import Evidence, Use, Way
from ontobus.rules.spelling import kind_of

Clues = Mapping[str, Sequence[Clue]]
"""One user's clues, by absolute file."""
_Found = list[tuple[str, Clue]]

_WRITES = (Act.CREATE, Act.CHANGE, Act.LINK)
_PASSIVE = (Act.NAME, Act.PAYLOAD)


def draft_uses(users: Sequence[Clues]) -> list[Use | None]:
    """Return each one's use, or None for one that doesn't use the graph."""
    found = [_settled(by_file) if by_file else [] for by_file in users]
    everyones = Entities(clue for clues in found for _, clue in clues)
    return [_Draft(clues, everyones).use() if clues else None for clues in found]


def _settled(by_file: Clues) -> _Found:
    """Return a user's clues with each payload made a write or a mere name, or none if it uses nothing."""
    found = [(file, clue) for file, clues in by_file.items() for clue in clues]
    if all(clue.act in _PASSIVE for _, clue in found):
        return []
    creating = [clue for _, clue in found if clue.act is Act.CREATE]
    ways = {clue.way for clue in creating}
    # A record in the log's format is also what a plan holds.
    if any(not clue.type for clue in creating):
        ways.add(Way.LOG)
    settled = []
    for file, clue in found:
        if clue.act is Act.PAYLOAD and clue.way in ways:
            way = clue.way if any(other.way is clue.way for other in creating) else creating[0].way
            settled.append((file, clue._replace(act=Act.CREATE, way=way)))
        elif clue.act is Act.PAYLOAD:
            settled.append((file, clue._replace(act=Act.NAME)))
        else:
            settled.append((file, clue))
    return settled


class _Draft:
    """One user's rights, as its clues add to them."""

    def __init__(self, found: _Found, everyones: Entities) -> None:
        self._found = found
        self._known = Entities(clue for _, clue in found), everyones
        self._rights: dict[str, dict[str, str]] = {"reads": {}, "writes": {}}
        self._evidence: list[Evidence] = []
        self._open_reads: list[Evidence] = []
        self._has_untyped_write = False
        self._shown = {(clue.way, clue.act) for _, clue in found if not clue.is_vague}

    def use(self) -> Use:
        active = [(file, clue) for file, clue in self._found if clue.act is not Act.NAME]
        # Which end of a link needs `writes` depends on what the user writes otherwise.
        for file, clue in sorted(active, key=lambda pair: pair[1].act is Act.LINK):
            self._add(file, clue)
        if self._open_reads:
            self._read_all_named()
        evidence = self._evidence + self._open_reads
        if not evidence:
            evidence = [Evidence(file, clue.line, "uses the graph") for file, clue in active]
        files = list(dict.fromkeys(file for file, _ in self._found))
        evidence.sort(key=lambda one: (files.index(one.file), one.line))
        acts = {clue.act for _, clue in active}
        return Use(
            _in_order(self._rights["reads"].values()),
            _in_order(self._rights["writes"].values()),
            bool(self._open_reads),
            tuple(dict.fromkeys(evidence)),
            frozenset(clue.way for _, clue in active),
            self._has_untyped_write,
            Act.APPEND in acts,
            Act.REWRITE in acts,
            tuple(dict.fromkeys(file for file, clue in active if clue.way is Way.LOG)),
        )

    def _add(self, file: str, clue: Clue) -> None:
        type_name = clue.type or self._type_of(clue.entity, clue.way)
        if clue.is_vague and not type_name and (clue.entity or (clue.way, clue.act) in self._shown):
            return
        if clue.act is Act.LINK:
            self._link(file, clue, type_name, self._type_of(clue.other_end, clue.way))
        elif type_name:
            self._grant("reads" if clue.act is Act.READ else "writes", type_name, file, clue)
        elif clue.act is Act.READ:
            self._open_reads.append(Evidence(file, clue.line, "open-ended read"))
        elif clue.act in _WRITES:
            self._write_untyped(file, clue)
        elif clue.act is Act.REWRITE:
            self._evidence.append(Evidence(file, clue.line, "rewrites the log"))

    def _type_of(self, entity: str | None, way: Way) -> str | None:
        """Return an entity's type: as this user creates it, as another does, or as its id begins."""
        if entity is None:
            return None
        types = [known.named(entity) for known in self._known]
        if way is not Way.MEMORY:
            types += [known.by_prefix(entity) for known in self._known]
        return next(filter(None, types), None)

    def _link(self, file: str, clue: Clue, source: str | None, target: str | None) -> None:
        """A link needs `writes` on one end, and either right on the other."""
        ends = [end for end in (source, target) if end]
        writes = self._rights["writes"]
        if not ends:
            if not writes:
                self._write_untyped(file, clue)
            return
        # An end of unknown type is taken for one of the user's own entities.
        is_covered = any(kind_of(end) in writes for end in ends) or (len(ends) == 1 and bool(writes))
        for end in ends:
            is_written = kind_of(end) in writes or (end is ends[0] and not is_covered)
            self._grant("writes" if is_written else "reads", end, file, clue)

    def _write_untyped(self, file: str, clue: Clue) -> None:
        if clue.is_vague and any(other.type and other.act in _WRITES for _, other in self._found):
            return
        self._has_untyped_write = True
        self._evidence.append(Evidence(file, clue.line, "writes a type that it doesn't name"))

    def _read_all_named(self) -> None:
        # Prose calls both a type and one entity "the X entity".
        entities = {clue.entity for _, clue in self._found}
        named = [clue.type for _, clue in self._found if clue.type and clue.type not in entities]
        for type_name in (*self._rights["writes"].values(), *named):
            self._rights["reads"].setdefault(kind_of(type_name), type_name)

    def _grant(self, key: str, type_name: str, file: str, clue: Clue) -> None:
        spelled = self._rights[key].setdefault(kind_of(type_name), type_name)
        self._evidence.append(Evidence(file, clue.line, f"{key} {spelled}"))


def _in_order(types: Iterable[str]) -> tuple[str, ...]:
    return tuple(sorted(types, key=kind_of))
