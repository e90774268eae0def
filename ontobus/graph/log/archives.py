"""The file store's archives: a folder beside the log, which git ignores."""

from pathlib import Path

from ontobus.support.errors import StoreUnavailable
from ontobus.support.files import make_unversioned_folder, replace_file, sync_folder


class FileArchives:
    """The folder's name begins with the log's, so whatever keeps skills from the log's copies covers it."""

    def __init__(self, log: Path) -> None:
        self._log = log
        self._folder = log.with_name(f"{log.name}.archive")

    def names(self) -> list[str]:
        return sorted(path.name for path in self._folder.glob("*.jsonl.gz"))

    def place_of(self, name: str) -> str:
        return str(self._folder / name)

    def read(self, name: str) -> bytes:
        try:
            return (self._folder / name).read_bytes()
        except OSError as error:
            raise StoreUnavailable(f"can't read {self.place_of(name)}: {error.strerror}") from None

    def keep(self, name: str, content: bytes) -> None:
        try:
            self._folder.parent.mkdir(parents=True, exist_ok=True)
            make_unversioned_folder(self._folder)
            sync_folder(self._folder.parent)
            replace_file(self._folder / Path(name).name, content, like=self._log)
        except OSError as error:
            raise StoreUnavailable(
                f"can't write {self.place_of(name)}: {error.strerror}",
                fix="the log is as it was; check the disk's space and the folder's permissions",
            ) from None

    def discard(self, name: str) -> None:
        (self._folder / name).unlink(missing_ok=True)

    def discard_drafts(self) -> None:
        """Delete what was being written when its writer was killed. The caller holds the writer lock."""
        for draft in self._folder.glob(".*.tmp"):
            draft.unlink()
