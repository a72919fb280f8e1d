"""The rollout files under one CODEX_HOME, found by name and described by their first line."""

import os
import re
import time
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from typing import Any

from msgspec import Struct, json

from harnesses.files import Environ, Transcript, home_of

THREAD_ID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
ROLLOUT_NAME = re.compile(rf"rollout-.*?({THREAD_ID}).*\.jsonl")
_FOLDERS = ("sessions", "archived_sessions")
_MAX_HEADER_BYTES = 4 * 1024 * 1024
_DATE_LEVELS = 3
# A folder's time is coarse, so a listing taken just after one change could miss the next.
_SETTLED_SECONDS = 2


class Header(Struct, frozen=True):
    cwd: str = ""
    source: str | dict[str, Any] | None = None
    parent_thread_id: str | None = None
    forked_from_id: str | None = None
    timestamp: datetime | None = None

    @property
    def spawned_by(self) -> str | None:
        match self.source:
            case {"subagent": {"thread_spawn": {"parent_thread_id": str(parent)}}}:
                return parent
        return self.parent_thread_id

    @property
    def is_interactive(self) -> bool:
        return not (self.parent_thread_id or isinstance(self.source, dict))


class _FirstLine(Struct):
    payload: Header = Header()


class _Listing(Struct):
    changed_ns: int | None
    folders: list[str]
    files: dict[str, str]


class Rollouts:
    """Remembers listings and first lines, so that asking again costs one stat for each day's folder."""

    def __init__(self, home: Path) -> None:
        self.home = home
        self._listings: dict[str, _Listing] = {}
        self._headers: dict[str, Header] = {}

    def paths(self) -> dict[str, str]:
        """Every rollout, by thread id."""
        found: dict[str, str] = {}
        folders = [os.path.join(self.home, name) for name in _FOLDERS]
        for _ in range(_DATE_LEVELS + 1):
            listings = [self._list(folder) for folder in folders]
            for listing in listings:
                found.update(listing.files)
            folders = [folder for listing in listings for folder in listing.folders]
        return found

    def header(self, path: str) -> Header:
        """An empty header stands in for a first line that is unfinished or unreadable."""
        if path not in self._headers:
            try:
                with open(path, "rb") as file:
                    line = file.readline(_MAX_HEADER_BYTES)
                self._headers[path] = json.decode(line, type=_FirstLine).payload
            except (OSError, ValueError, RecursionError):
                return Header()
        return self._headers[path]

    def find(self, thread_id: str | None) -> Transcript | None:
        path = self.paths().get(thread_id) if thread_id else None
        return Transcript("codex", thread_id, Path(path)) if thread_id and path else None

    def _list(self, folder: str) -> _Listing:
        try:
            status = os.stat(folder)
            known = self._listings.get(folder)
            if known and known.changed_ns == status.st_mtime_ns:
                return known
            settled = time.time() - status.st_mtime > _SETTLED_SECONDS
            listing = _Listing(status.st_mtime_ns if settled else None, [], {})
            for name in sorted(os.listdir(folder)):
                if rollout := ROLLOUT_NAME.fullmatch(name):
                    listing.files[rollout[1]] = f"{folder}/{name}"
                elif name.isdigit():
                    listing.folders.append(f"{folder}/{name}")
        except OSError:
            return _Listing(None, [], {})
        self._listings[folder] = listing
        return listing


@lru_cache(maxsize=32)
def rollouts_in(home: Path) -> Rollouts:
    return Rollouts(home)


def codex_home(environ: Environ) -> Path:
    return Path(environ.get("CODEX_HOME") or home_of(environ) / ".codex")


def rollouts_around(path: Path) -> Rollouts:
    """The collection that the rollout at `path` belongs to."""
    folder = next((parent for parent in path.parents if parent.name in _FOLDERS), path)
    return rollouts_in(folder.parent)
