"""Which session a /clear came from.

No row names it. But the CLI closes the old session with a row whose start time and duration give the
millisecond at which it left, and opens the new one with two rows stamped just before and just after.
"""

import mmap
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from harnesses.claude.files import modified_at, sessions_in
from harnesses.claude.rows import Row, decode_row, text_of

_EDGE_BYTES = 64 * 1024
_CLOSING_ROW = b'{"type":"cost-state"'
_ROUNDING_SECONDS = 0.002
_FILE_CLOCK_SECONDS = 2.0


class Clear(Struct, frozen=True):
    """The moment at which a /clear ran, in epoch seconds."""

    earliest: float
    latest: float

    def spans(self, time: float) -> bool:
        return self.earliest - _ROUNDING_SECONDS <= time <= self.latest + _ROUNDING_SECONDS


def opening_clear(path: Path) -> Clear | None:
    """The /clear that began this session, if one did."""
    times = []
    for row in _rows(_edge(path, end=False)):
        if row.type == "user" and row.message:
            times.append(row.time)
            if text_of(row.message.content).startswith("<command-name>/clear<"):
                return Clear(min(times), max(times))
            if not row.is_meta:
                break
    return None


def closed_at(path: Path) -> float | None:
    """When the CLI left this session, if nothing has been said in it since."""
    for row in _rows(_edge(path, end=True)[::-1]):
        if row.type == "cost-state":
            return _left_at(row)
        if row.message:
            break
    return None


def cleared_from(path: Path) -> Path | None:
    """The one session that was left as this one began. Two such sessions prove nothing."""
    if not (clear := opening_clear(path)):
        return None
    left = [
        other
        for other in written_since(path.parent, clear.earliest)
        if other != path and any(map(clear.spans, _departures(other)))
    ]
    return left[0] if len(left) == 1 else None


def clears_since(project: Path, time: float) -> dict[Path, Clear]:
    """The project's sessions that a /clear began at or after `time`."""
    clears = {path: opening_clear(path) for path in written_since(project, time)}
    return {
        path: clear for path, clear in clears.items() if clear and clear.latest + _ROUNDING_SECONDS >= time
    }


def written_since(project: Path, time: float) -> list[Path]:
    return [path for path in sessions_in(project) if modified_at(path) >= time - _FILE_CLOCK_SECONDS]


def _departures(path: Path) -> list[float]:
    """Every time that the CLI left this session. A resume buries the earlier ones in mid-file."""
    lines = []
    with (
        suppress(OSError, ValueError),
        path.open("rb") as file,
        mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content,
    ):
        while (start := content.find(_CLOSING_ROW, content.tell())) >= 0:
            content.seek(start)
            lines.append(content.readline())
    return [_left_at(row) for row in _rows(lines)]


def _left_at(row: Row) -> float:
    return (row.start_time + row.total_duration) / 1000


def _edge(path: Path, end: bool) -> list[bytes]:
    with suppress(OSError), path.open("rb") as file:
        if end:
            file.seek(max(path.stat().st_size - _EDGE_BYTES, 0))
        return file.read(_EDGE_BYTES).split(b"\n")
    return []


def _rows(lines: list[bytes]) -> Iterator[Row]:
    for line in lines:
        with suppress(ValueError):  # the edge cuts a line in two
            yield decode_row(line)
