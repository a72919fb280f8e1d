"""The end of an agent's history, read from the end so that its length does not matter."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import chain, islice

from coral_tui.history.sources import Source
from coral_tui.history.standing import Outline
from harnesses import events as ev
from harnesses import transcript_files
from harnesses.files import Transcript
from harnesses.reader import Cursor, read_records

WINDOW_BYTES = 1536 * 1024
MAX_SESSIONS = 8
_GROWTH = 4
_MAX_WINDOWS = 16  # unless the request is further back
_FEWEST_MOVES = 40  # screenshots can fill a window with a handful of messages and calls


def recent_records(
    current: Transcript, earlier: Callable[[], Iterator[Source]], is_request: Callable[[ev.Said], bool]
) -> list[ev.Record]:
    """The live branch, oldest first: a window of it, and as much more as it takes to hold a request."""
    records: list[ev.Record] = []
    room_bytes, has_request = WINDOW_BYTES, False
    for source in islice(chain([Source(current, "current")], earlier()), MAX_SESSIONS):
        with suppress(OSError):
            size = source.path.stat().st_size if source.path.is_file() else 0
            window = max(room_bytes, WINDOW_BYTES // _GROWTH)
            while size:
                found, is_rewound = _live_records(source, max(0, size - window), size - WINDOW_BYTES)
                holds_request = any(isinstance(e, ev.Said) and is_request(e) for r in found for e in r.events)
                is_thin = is_rewound or _moves(found) + _moves(records) < _FEWEST_MOVES
                wants_more = is_thin and window < _MAX_WINDOWS * WINDOW_BYTES
                if window >= size or (found and (has_request or holds_request) and not wants_more):
                    records, room_bytes = found + records, room_bytes - min(size, window)
                    has_request |= holds_request
                    break
                window *= _GROWTH
        if has_request and room_bytes <= 0:
            break
    return records


def _live_records(source: Source, offset: int, output_from_offset: int) -> tuple[list[ev.Record], bool]:
    """Also tells whether the branch leaves from a point before `offset`."""
    parser = transcript_files(source.transcript.harness).parser()
    # The line that the offset cuts in two is passed over as unreadable.
    cursor, records = Cursor(offset), []
    for record in read_records(source.path, parser, cursor):
        if cursor.offset < output_from_offset:
            record.events = [_without_output(e) for e in record.events if not isinstance(e, ev.OutputKept)]
        if record.time <= source.until:
            records.append(record)
    start = _last_return_to_before(records) if offset else 0
    outline = Outline()
    for record in records[start:]:
        outline.add(record)
    standing = outline.standings(Source(source.transcript, "current"))
    return [r for r in records[start:] if r.events and standing(r.line) != "abandoned branch"], start > 0


def _moves(records: list[ev.Record]) -> int:
    return sum(isinstance(event, ev.Said | ev.ToolCalled) for record in records for event in record.events)


def _without_output(event: ev.Event) -> ev.Event:
    return ev.ToolReturned(event.call_id, "", event.failed) if isinstance(event, ev.ToolReturned) else event


def _last_return_to_before(records: list[ev.Record]) -> int:
    """Where the conversation last went back to a point before these records, abandoning those in between."""
    seen: set[str] = set()
    start = 0
    for place, record in enumerate(records):
        if record.parent_id and record.parent_id not in seen:
            start = place
        seen.add(record.id)
    return start
