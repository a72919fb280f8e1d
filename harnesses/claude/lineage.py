"""Which session another was cleared or forked from.

No row names the session that a /clear left, so it is matched by time. The new session opens with two rows
stamped just before and just after the switch. The old one closes with a row whose start time and duration
add up to the switch, unless it was ever resumed; the prompt history lists the command under the old id,
at the time that it was typed.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import TypeVar

from msgspec import DecodeError, Struct, field, json

from harnesses.claude.files import SESSION_ID, modified_at, sessions_in
from harnesses.claude.rows import Row, text_of

_EDGE_BYTES = 64 * 1024
_ROUNDING_SECONDS = 0.002
_FILE_CLOCK_SECONDS = 2.0
_ENTER_TO_CLEAR_SECONDS = 0.5

Shape = TypeVar("Shape")


class _TypedCommand(Struct, rename="camel"):
    session_id: str
    timestamp: float  # epoch milliseconds


class _Source(Struct, rename="camel"):
    session_id: str


class _CopiedRow(Struct):
    uuid: str
    forked_from: _Source | None = field(name="forkedFrom", default=None)
    session_id: str = ""  # the writing process's first session; a fork rewrites only `sessionId`


class Clear(Struct, frozen=True):
    """The moment at which a /clear ran, in epoch seconds."""

    earliest: float
    latest: float

    def spans(self, time: float) -> bool:
        return self.earliest - _ROUNDING_SECONDS <= time <= self.latest + _ROUNDING_SECONDS


def opening_clear(path: Path) -> Clear | None:
    """The /clear that began this session, if one did."""
    times = []
    for row in _decoded(_edge(path, end=False), Row):
        if row.type == "user" and row.message:
            times.append(row.time)
            if text_of(row.message.content).startswith("<command-name>/clear<"):
                return Clear(min(times), max(times))
            if not row.is_meta:
                break
    return None


def closed_at(path: Path) -> float | None:
    """When the CLI left this session, if nothing has been said in it since."""
    return _closed_at(path, _stamp(path))


@lru_cache(maxsize=4096)
def _closed_at(path: Path, stamp: object) -> float | None:
    for row in _decoded(_edge(path, end=True)[::-1], Row):
        if row.type == "cost-state":
            return (row.start_time + row.total_duration) / 1000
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
        if other != path and clear.spans(closed_at(other) or 0.0)
    ]
    left = left or _typed_clear_in(path, clear)
    return left[0] if len(left) == 1 else None


def forked_from(path: Path) -> Path | None:
    """The session that this one names as its source, if that one holds this one's first row."""
    rows = list(_decoded(_edge(path, end=False), _CopiedRow))
    names = (row.forked_from.session_id if row.forked_from else row.session_id for row in rows)
    name = next(filter(None, names), "")
    if name == path.stem or not SESSION_ID.fullmatch(name):
        return None
    source = path.with_stem(name)
    return source if any(_lines_with(source, b'"uuid":' + json.encode(rows[0].uuid))) else None


def clears_since(project: Path, time: float) -> dict[Path, Clear]:
    """The project's sessions that a /clear began at or after `time`."""
    clears = {path: opening_clear(path) for path in written_since(project, time)}
    return {
        path: clear for path, clear in clears.items() if clear and clear.latest + _ROUNDING_SECONDS >= time
    }


def written_since(project: Path, time: float) -> list[Path]:
    return [path for path in sessions_in(project) if modified_at(path) >= time - _FILE_CLOCK_SECONDS]


def _typed_clear_in(path: Path, clear: Clear) -> list[Path]:
    """The project's sessions in which /clear was entered just before `clear` ran."""
    history = path.parent.parent.parent / "history.jsonl"
    window = Clear(clear.earliest - _ENTER_TO_CLEAR_SECONDS, clear.latest)
    commands = _typed_clears(history, _stamp(history))
    names = {command.session_id for command in commands if window.spans(command.timestamp / 1000)}
    return [other for other in sessions_in(path.parent) if other.stem in names and other != path]


@lru_cache(maxsize=4)
def _typed_clears(history: Path, stamp: object) -> list[_TypedCommand]:
    return list(_decoded(_lines_with(history, b'"display":"/clear'), _TypedCommand))


def _stamp(path: Path) -> tuple[int, int] | None:
    """A cache key that changes with the file. Without the caches, every session would read all the others."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns


def _lines_with(path: Path, mark: bytes) -> Iterator[bytes]:
    with suppress(OSError), path.open("rb") as file:
        yield from (line for line in file if mark in line)


def _edge(path: Path, end: bool) -> list[bytes]:
    with suppress(OSError), path.open("rb") as file:
        if end:
            file.seek(max(path.stat().st_size - _EDGE_BYTES, 0))
        return file.read(_EDGE_BYTES).split(b"\n")
    return []


def _decoded(lines: Iterable[bytes], shape: type[Shape]) -> Iterator[Shape]:
    """The lines that have this shape. The edge of a file cuts one in two."""
    for line in lines:
        with suppress(ValueError, DecodeError, RecursionError):
            yield json.decode(line, type=shape)
