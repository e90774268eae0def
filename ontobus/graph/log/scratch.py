"""Tables for trying a log out. They last only as long as they are in use."""

from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from pathlib import Path

from ontobus.graph.log.sqlite import SqliteFile


class _Scratch(SqliteFile):
    """A Database that only its maker sees."""

    def settle(self, about: Collection[str] | None) -> None:
        """It trails no log."""

    def give_way(self) -> None:
        """Nobody else can write to it."""

    def upkeep(self) -> AbstractContextManager[None]:
        return nullcontext()


@contextmanager
def scratch_tables() -> Iterator[_Scratch]:
    with closing(_Scratch(Path(), Path())) as tables:
        tables.open_in_memory()
        yield tables
