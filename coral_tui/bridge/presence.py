"""Which agents have an integration running inside them."""

import time
from pathlib import Path

from msgspec import Struct

from coral_tui.bridge.tray import Tray
from harnesses.integration import Call

_KEPT_SECONDS = 90 * 86400
_MOST_KEPT = 500


class Presence(Struct, frozen=True):
    call: Call
    time: float


class Presences:
    def __init__(self, data_folder: Path) -> None:
        self._tray = Tray(data_folder, "present", Presence)

    @property
    def folder(self) -> Path:
        return self._tray.folder

    def greet(self, call: Call) -> None:
        now = time.time()
        self._tray.put(str(call.pid or call.session_id), Presence(call, now))
        if len(names := self._tray.names()) > _MOST_KEPT:
            for name in names:
                if (old := self._tray.get(name)) is None or now - old.time > _KEPT_SECONDS:
                    self._tray.remove(name)

    def of(self, pid: int, started_at: float, session_id: str | None) -> Call | None:
        """Its latest greeting. One from before the process started was another's."""
        for name in filter(None, (str(pid), session_id)):
            if (presence := self._tray.get(name)) and presence.time >= int(started_at):
                return presence.call
        return None

    def forget(self, pid: int, session_id: str) -> None:
        """Until it greets us again, the agent is reset by keys."""
        self._tray.remove(str(pid))
        self._tray.remove(session_id)
