"""What is remembered of a conversation between one hook call and the next.

A hook runs before every tool call, so this module imports only what Python has loaded by then.
"""

import fcntl
import json
import os
import re
import time
import zlib

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

State = dict[str, "Any"]

_HOSTS_FOLDER = "memory/ontology/.hosts"
_IDLE_SECONDS = 30 * 86_400


def key_for(host: str, session_id: str) -> str:
    """A file name for one of the host's ids."""
    checksum = zlib.crc32(session_id.encode(errors="surrogatepass"))
    return f"{host}-{re.sub('[^A-Za-z0-9]', '_', session_id[-80:])}-{checksum:08x}"


class Conversation:
    """One session of a host, with its subagents. `with` locks it, and gives the state to read or change."""

    def __init__(self, root: str, key: str) -> None:
        self.root = root
        self.key = key
        self._folder = os.path.join(root, _HOSTS_FOLDER, "conversations")
        self.exposure_file = os.path.join(root, _HOSTS_FOLDER, "exposure", f"{key}.jsonl")

    def file(self, extension: str) -> str:
        return os.path.join(self._folder, f"{self.key}.{extension}")

    def read(self) -> State:
        """The state as it is now. One that is missing or damaged is empty, so that no actor is known."""
        try:
            with open(self.file("json"), "rb") as file:
                state = json.load(file)
        except (FileNotFoundError, ValueError):
            return {}
        return state if isinstance(state, dict) else {}

    def write(self, extension: str, text: str) -> None:
        """Replace one of its files whole, while it is locked."""
        draft = self.file("draft")
        with open(draft, "wb") as file:
            file.write(os.fsencode(text))
        os.replace(draft, self.file(extension))

    def __enter__(self) -> State:
        if not os.path.exists(self.file("lock")):
            self._begin()
        self._lock = open(self.file("lock"), "ab")
        fcntl.flock(self._lock, fcntl.LOCK_EX)
        self._state = self.read()
        self._saved = json.dumps(self._state)
        return self._state

    def __exit__(self, *error: object) -> None:
        with self._lock:
            text = json.dumps(self._state)
            if text != self._saved:
                self.write("json", text)

    def _begin(self) -> None:
        """Make room for a new conversation, and forget those that have long been idle."""
        from pathlib import Path

        from ontobus.support.files import make_unversioned_folder

        folder = Path(self._folder)
        folder.parent.parent.mkdir(parents=True, exist_ok=True)
        make_unversioned_folder(folder.parent)
        make_unversioned_folder(folder)
        swept = folder / ".swept"
        if not swept.exists() or time.time() - swept.stat().st_mtime > 86_400:
            swept.touch()
            self._forget_idle()

    def _forget_idle(self) -> None:
        """Delete the conversations none of whose files has changed lately. Their exposure is kept."""
        files: dict[str, list[os.DirEntry[str]]] = {}
        for entry in os.scandir(self._folder):
            files.setdefault(entry.name.partition(".")[0], []).append(entry)
        files.pop("", None)
        for entries in files.values():
            try:
                if all(time.time() - entry.stat().st_mtime > _IDLE_SECONDS for entry in entries):
                    for entry in entries:
                        os.unlink(entry)
            except FileNotFoundError:
                continue
