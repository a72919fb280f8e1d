"""Reads a growing JSON Lines file, a whole line at a time, never the same bytes twice."""

import re
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from msgspec import Struct

from harnesses.events import Record
from harnesses.files import Parser

MAX_LINE_BYTES = 128 * 1024 * 1024
_BUFFER_BYTES = 256 * 1024
_CHECKED_BYTES = 512


class Cursor(Struct):
    """How far a file has been read. It always rests just after a newline."""

    offset: int = 0
    line: int = 0
    time: float = 0.0
    checksum: int = 0
    unreadable_lines: int = 0


def was_rewritten(path: Path, cursor: Cursor) -> bool:
    """Whether the file no longer starts with what `cursor` has read, so reading must start over."""
    with path.open("rb", buffering=0) as file:
        return _checksum(file, cursor.offset) != cursor.checksum


def read_records(path: Path, parser: Parser, cursor: Cursor | None = None) -> Iterator[Record]:
    """Yield the records after `cursor`, moving it along. An unfinished last line is left for later."""
    cursor = cursor or Cursor()
    with path.open("rb", buffering=_BUFFER_BYTES) as file:
        file.seek(cursor.offset)
        try:
            while line := file.readline(MAX_LINE_BYTES):
                size = len(line)
                if not line.endswith(b"\n"):
                    if size < MAX_LINE_BYTES or not _skip_line(file):
                        return
                    size, line = file.tell() - cursor.offset, b"too long"
                cursor.offset += size
                cursor.line += 1
                if record := _parse(parser, line, cursor):
                    record.line = cursor.line
                    record.time = cursor.time = record.time or cursor.time
                    yield record
        finally:
            cursor.checksum = _checksum(file, cursor.offset)


def _parse(parser: Parser, line: bytes, cursor: Cursor) -> Record | None:
    try:
        try:
            return parser.parse(line)
        except ValueError:
            return None if line.isspace() else parser.parse(_as_valid_unicode(line))
    except (ValueError, RecursionError, OverflowError):
        cursor.unreadable_lines += 1
        return None


def _as_valid_unicode(line: bytes) -> bytes:
    """The CLIs cut long text by UTF-16 units, and write the half emoji that this leaves as an escape."""
    return re.sub(
        r"(\\ud[89ab]..\\ud[c-f]..|\\\\)|\\ud[89a-f]..",
        lambda escape: escape[1] or "\ufffd",
        line.decode("utf-8-sig", "replace"),
        flags=re.IGNORECASE,
    ).encode()


def _skip_line(file: BinaryIO) -> bool:
    while piece := file.readline(_BUFFER_BYTES):
        if piece.endswith(b"\n"):
            return True
    return False


def _checksum(file: BinaryIO, offset: int) -> int:
    size = min(offset, _CHECKED_BYTES)
    file.seek(0)
    head = file.read(size)
    file.seek(offset - size)
    return zlib.crc32(head + file.read(size))
