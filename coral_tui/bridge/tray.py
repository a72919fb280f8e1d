"""Small JSON files that we and the integrations leave for each other."""

import os
import re
import time
from contextlib import suppress
from math import inf
from pathlib import Path
from typing import Generic, TypeVar

from msgspec import DecodeError, json

from coral_tui.bridge.site import bridge_folder
from coral_tui.paths import private_folder
from coral_tui.store.database import StoreError

T = TypeVar("T")


class Tray(Generic[T]):
    def __init__(self, data_folder: Path, name: str, kind: type[T]) -> None:
        self.folder, self._data_folder, self._kind = bridge_folder(data_folder) / name, data_folder, kind

    def put(self, name: str, value: T) -> None:
        """A reader sees all of it or none."""
        path = self._path(name)
        draft = path.with_suffix(f".{os.getpid()}.new")
        try:
            for folder in (self._data_folder, self.folder.parent, self.folder):
                private_folder(folder)
            draft.write_bytes(json.encode(value))
            draft.replace(path)
        except OSError as error:
            raise StoreError(f"cannot write to {self.folder}: {error.strerror}") from error

    def get(self, name: str) -> T | None:
        with suppress(OSError, DecodeError):
            return json.decode(self._path(name).read_bytes(), type=self._kind)
        return None

    def renew(self, name: str) -> None:
        with suppress(OSError):
            os.utime(self._path(name))

    def age_seconds(self, name: str) -> float:
        """Since it was put or renewed."""
        with suppress(OSError):
            return time.time() - self._path(name).stat().st_mtime
        return inf

    def remove(self, name: str) -> bool:
        """Whether it was we who removed it."""
        try:
            self._path(name).unlink()
        except OSError:
            return False
        return True

    def names(self) -> list[str]:
        return [path.stem for path in self.folder.glob("*.json")]

    def _path(self, name: str) -> Path:
        # Names come from the agents' side.
        return self.folder / f"{re.sub(r'[^A-Za-z0-9_.-]', '_', name)[:200]}.json"
