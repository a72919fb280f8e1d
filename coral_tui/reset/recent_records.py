"""The end of an agent's history, read from the end so that its length does not matter."""

from collections.abc import Callable, Iterator
from contextlib import suppress

from coral_tui.history.sources import Source
from coral_tui.history.standing import Outline
from harnesses import events as ev
from harnesses import transcript_files
from harnesses.files import Transcript
from harnesses.reader import Cursor, read_records

WINDOW_BYTES = 2 * 1024 * 1024
MAX_SESSIONS = 8
_GROWTH = 4


def recent_records(
    current: Transcript, earlier: Callable[[], Iterator[Source]], is_request: Callable[[ev.Said], bool]
) -> list[ev.Record]:
    """The live branch, oldest first: a window of it, and as much more as it takes to hold a request."""
    records: list[ev.Record] = []
    room_bytes, has_request = WINDOW_BYTES, False
    for _, source in zip(range(MAX_SESSIONS), _sources(current, earlier), strict=False):
        with suppress(OSError):
            if not source.path.is_file():
                continue
            size, window = source.path.stat().st_size, max(room_bytes, WINDOW_BYTES // _GROWTH)
            while True:
                found = _live_records(source, max(0, size - window))
                holds_request = any(isinstance(e, ev.Said) and is_request(e) for r in found for e in r.events)
                if window >= size or (found and (has_request or holds_request)):
                    break
                window *= _GROWTH
            records, room_bytes = found + records, room_bytes - min(size, window)
            has_request |= holds_request
        if has_request and room_bytes <= 0:
            break
    return records


def _sources(current: Transcript, earlier: Callable[[], Iterator[Source]]) -> Iterator[Source]:
    yield Source(current, "current")
    yield from earlier()


def _live_records(source: Source, offset: int) -> list[ev.Record]:
    parser = transcript_files(source.transcript.harness).parser()
    # The line that the offset cuts in two is passed over as unreadable.
    records = [r for r in read_records(source.path, parser, Cursor(offset)) if r.time <= source.until]
    if offset:
        records = records[_last_return_to_before(records) :]
    outline = Outline()
    for record in records:
        outline.add(record)
    standing = outline.standings(Source(source.transcript, "current"))
    return [record for record in records if record.events and standing(record.line) != "abandoned branch"]


def _last_return_to_before(records: list[ev.Record]) -> int:
    """Where the conversation last went back to a point before these records, abandoning those in between."""
    seen: set[str] = set()
    start = 0
    for place, record in enumerate(records):
        if record.parent_id and record.parent_id not in seen:
            start = place
        seen.add(record.id)
    return start
