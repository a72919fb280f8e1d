"""Named locks between processes and threads. The kernel frees them when their holder dies."""

import fcntl
import hashlib
import os
from contextlib import suppress
from pathlib import Path

from coral_tui.paths import private_folder
from coral_tui.store.database import StoreError


class Lock:
    def __init__(self, data_folder: Path, name: str) -> None:
        self._path = data_folder / "locks" / hashlib.sha256(os.fsencode(name)).hexdigest()[:24]
        self._descriptor: int | None = None

    def try_acquire(self) -> bool:
        while self._descriptor is None:
            descriptor = self._open()
            try:
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                os.close(descriptor)
                return False
            if os.fstat(descriptor).st_nlink:
                self._descriptor = descriptor
            else:  # its last holder removed it while we were opening it
                os.close(descriptor)
        return True

    def is_held(self) -> bool:
        """Whether someone else holds it."""
        if not self._path.exists():
            return False
        acquired = self.try_acquire()
        self.release()
        return not acquired

    def release(self) -> None:
        if self._descriptor is not None:
            with suppress(OSError):
                self._path.unlink()
            os.close(self._descriptor)
            self._descriptor = None

    def _open(self) -> int:
        try:
            private_folder(self._path.parent.parent)
            private_folder(self._path.parent)
            return os.open(self._path, os.O_CREAT | os.O_RDWR, 0o600)
        except OSError as error:
            raise StoreError(f"cannot write to {self._path.parent}: {error.strerror}") from error


def agent_lock(data_folder: Path, agent_key: str) -> Lock:
    """Held by whatever is changing that agent's input or context."""
    return Lock(data_folder, f"agent {agent_key}")


def server_lock(data_folder: Path, socket_path: str) -> Lock:
    """Held by the one supervisor that acts on that tmux server."""
    return Lock(data_folder, f"server {os.path.realpath(socket_path)}")
