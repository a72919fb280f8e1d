"""Finds the thread that `/clear` or `/new` left behind.

No rollout names it. Codex's log does say which client connection asked for each thread and turn, and
each terminal has one connection, with the shared daemon too.
"""

import os
import re
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from msgspec import Struct

from harnesses.codex.rollouts import Rollouts
from harnesses.files import Transcript

_CANDIDATES = 32
# The spans that open a row are Codex's own. Text from the conversation can only come after them.
_REQUEST = (
    r'app_server\.request\{[^{}]*? rpc\.method="(?:thread/(?:start|resume|fork)|turn/start)"[^{}]*?'
    r' rpc\.request_id=(\S+) app_server\.connection_id=(\d+) [^{}]*?client_name="codex-tui"'
)
_ROWS = """
    SELECT ts + ts_nanos / 1e9, process_uuid, substr(feedback_log_body, 1, 500) FROM logs
    WHERE thread_id = ? AND process_uuid NOT NULL AND feedback_log_body GLOB 'app_server.request{*'
    ORDER BY ts, ts_nanos"""


class _Request(Struct):
    time: float
    terminal: tuple[str, str]
    at_launch: bool


def cleared_from(transcript: Transcript, rollouts: Rollouts) -> str | None:
    """The thread that the same terminal used last before it began this one."""
    header, path = rollouts.header(str(transcript.path)), rollouts.home / "logs_2.sqlite"
    if not (header.is_interactive and header.timestamp and path.exists()):
        return None
    began_at = header.timestamp.timestamp()
    with suppress(sqlite3.Error, OSError), closing(_open(path)) as log:
        own = _requests(log, transcript.session_id)
        if not own or own[0].at_launch:
            return None
        paths = rollouts.paths()
        earlier = [thread_id for thread_id in paths if thread_id < transcript.session_id]
        earlier.sort(key=lambda thread_id: abs(os.stat(paths[thread_id]).st_mtime - began_at))
        uses = [
            (request.time, thread_id)
            for thread_id in earlier[:_CANDIDATES]
            if (other := rollouts.header(paths[thread_id])).is_interactive and other.cwd == header.cwd
            for request in _requests(log, thread_id)
            if request.terminal == own[0].terminal and request.time < began_at
        ]
        return max(uses)[1] if uses else None
    return None


def _open(path: Path) -> sqlite3.Connection:
    """With no Codex running there is no write-ahead log, and a plain read would have to make one."""
    mode = "mode=ro" if Path(f"{path}-wal").exists() else "immutable=1"
    return sqlite3.connect(f"{path.absolute().as_uri()}?{mode}", uri=True, timeout=0.2)


def _requests(log: sqlite3.Connection, thread_id: str) -> list[_Request]:
    return [
        _Request(time, (process, request[2]), request[1].startswith("startup-thread-start"))
        for time, process, body in log.execute(_ROWS, (thread_id,))
        if (request := re.match(_REQUEST, body))
    ]
