"""Whether something happened is for the transcript to say."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import harnesses
from harnesses import events
from harnesses.matching import letters
from harnesses.reader import Cursor, read_records

# A harness may wrap a long paste in tags, and trim or escape parts of it.
_COMPARED_LETTERS = 200


def records_after(harness: str, path: str, offset: int) -> Iterator[tuple[events.Record, int]]:
    """What a transcript has gained, if it exists: each record, with the offset of its end."""
    cursor = Cursor(offset=offset)
    if path:
        with suppress(OSError):
            for record in read_records(Path(path), harnesses.transcript_files(harness).parser(), cursor):
                yield record, cursor.offset


def size_of(path: str) -> int:
    with suppress(OSError):
        return Path(path).stat().st_size if path else 0
    return 0


def is_input(event: events.Event) -> bool:
    """Whether it was submitted at the prompt, by anyone."""
    return isinstance(event, events.Said) and (event.role == "user" or event.shell == "command")


def holds_prompt(event: events.Event, typed: str) -> bool:
    if not isinstance(event, events.Said):
        return False
    if event.role == "notice":  # as is a prompt that starts with one of the harness's own tags
        return event.text.strip() == typed.strip()
    said, ours = letters(event.text), letters(typed)
    return event.role == "user" and ours[:_COMPARED_LETTERS] in said and ours[-_COMPARED_LETTERS:] in said
