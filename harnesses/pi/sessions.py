"""A cheap view of a session folder: each file's header, and how it ends."""

import os
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from harnesses.conversation import Conversation
from harnesses.files import Transcript
from harnesses.pi.files import FILES, Header, read_header
from harnesses.reader import Cursor, read_records

_TAIL_BYTES = 64 * 1024
_REMEMBERED_FOLDERS = 64


class Session:
    """One file as it was when listed."""

    def __init__(self, path: Path, header: Header, size: int, written_at: float) -> None:
        self.transcript = Transcript("pi", header.id, path)
        self.header, self.size, self.written_at = header, size, written_at

    @property
    def tail_is_whole(self) -> bool:
        return self.size <= _TAIL_BYTES

    @cached_property
    def tail(self) -> Conversation:
        """The conversation as far as the end of the file tells it."""
        tail, cursor = Conversation(), Cursor(offset=max(0, self.size - _TAIL_BYTES))
        with suppress(OSError):
            for record in read_records(self.transcript.path, FILES.parser(), cursor):
                tail.add(record)
        return tail


class Folders:
    """Lists session folders, and opens a file again only when it has changed."""

    def __init__(self) -> None:
        self._known: dict[Path, dict[str, Session]] = {}

    def sessions_in(self, folder: Path) -> list[Session]:
        known, found = self._known.pop(folder, {}), {}
        with suppress(OSError, ValueError), os.scandir(folder) as entries:
            for entry in entries:
                if entry.name.endswith(".jsonl") and (session := _session(entry, known.get(entry.name))):
                    found[entry.name] = session
        self._known[folder] = found
        if len(self._known) > _REMEMBERED_FOLDERS:
            del self._known[next(iter(self._known))]
        return list(found.values())


def _session(entry: os.DirEntry[str], known: Session | None) -> Session | None:
    try:
        status = entry.stat()
    except OSError:
        return None
    if known and (known.size, known.written_at) == (status.st_size, status.st_mtime):
        return known
    path = Path(entry.path)
    header = read_header(path) if entry.is_file() else None
    return Session(path, header, status.st_size, status.st_mtime) if header else None
