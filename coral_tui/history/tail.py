"""Reads what a transcript has gained since it was archived. Searching and archiving both do it this way."""

import time
from collections.abc import Generator
from contextlib import closing, suppress
from functools import cached_property
from math import inf
from pathlib import Path
from typing import Any

import msgspec
import zstandard
from msgspec import Struct, field

from coral_tui.history.blocks import Unpacker, compressor
from coral_tui.history.entries import Draft, Extractor
from coral_tui.history.sources import Source, Warn
from coral_tui.history.standing import Outline
from coral_tui.redact import MARK, names_sensitive_file, redact
from coral_tui.store.archive import Archive, Stamp, StoredFile
from harnesses import events as ev
from harnesses import transcript_files
from harnesses.files import Parser
from harnesses.reader import Cursor, read_records, was_rewritten

_RESULT_DUE_SECONDS = 3600


class Progress(Struct):
    cursor: Cursor = field(default_factory=Cursor)
    parser: dict[str, Any] = {}
    extractor: Extractor = field(default_factory=Extractor)
    outline: Outline = field(default_factory=Outline)
    last_line: int = 0  # the highest that has a number
    shift: int = 0  # keeps the new lines of a rewritten file off the numbers of its old ones
    reread_until: float | None = None  # lines up to this time may be in the archive already


def stamp_of(path: Path) -> Stamp | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns


class Tail:
    def __init__(self, source: Source, stored: StoredFile | None, archive: Archive, warn: Warn) -> None:
        self.source, self.project = source, stored.project if stored else ""
        self._archive, self._warn = archive, warn
        self._file = stored.id if stored else 0
        self._parser: Parser | None = None
        body = archive.progress(self._file) if stored else None
        try:
            self.progress = (
                msgspec.msgpack.decode(zstandard.decompress(body), type=Progress) if body else Progress()
            )
        except (zstandard.ZstdError, ValueError):
            self._start_over()
        self.archived_line = self.progress.last_line
        self.settled_offset = 0  # the furthest point read so far at which no text was waiting

    @property
    def has_waiting_text(self) -> bool:
        """Output that waits for its call's result is not saved, so progress should not be saved past it."""
        return self.progress.extractor.has_waiting_text

    def lines(self, last_offset: float = inf) -> Generator[list[Draft], None, None]:
        """Each further line that holds text. Close it before `saved`. Raises OSError."""
        parser, progress = self._resumed_parser(), self.progress
        self.settled_offset = progress.cursor.offset
        if self.settled_offset >= last_offset:
            return
        with closing(read_records(self.source.path, parser, progress.cursor)) as records:  # type: ignore[type-var]
            for record in records:
                record.line += progress.shift
                drafts = progress.extractor.drafts(record)
                is_new = bool(drafts) and self._number(record, drafts[0])
                progress.outline.add(record)
                if not self.project:
                    self.project = _project_in(record)
                if not self.has_waiting_text:
                    self.settled_offset = progress.cursor.offset
                if is_new:
                    yield drafts
                if progress.cursor.offset >= last_offset:
                    return
        if self.has_waiting_text and time.time() - self.source.path.stat().st_mtime > _RESULT_DUE_SECONDS:
            end = ev.Record([ev.TurnEnded("interrupted")], progress.cursor.time)  # no result will come now
            end.line = progress.cursor.line + progress.shift
            if (drafts := progress.extractor.drafts(end)) and self._number(end, drafts[0]):
                yield drafts

    def saved(self) -> bytes:
        if self._parser:
            self.progress.parser = _without_secrets(msgspec.to_builtins(self._parser))
        return compressor().compress(msgspec.msgpack.encode(self.progress))

    def _resumed_parser(self) -> Parser:
        if was_rewritten(self.source.path, self.progress.cursor):
            self._start_over()
        if self._parser is None:
            fresh = transcript_files(self.source.transcript.harness).parser()
            try:
                self._parser = msgspec.convert(self.progress.parser, type(fresh))
            except msgspec.ValidationError:  # saved by a version with another parser
                self._start_over()
                self._parser = fresh
        return self._parser

    def _start_over(self) -> None:
        blocks = self._archive.blocks([self._file])
        self.progress = Progress(
            last_line=max((block.last_line for block in blocks), default=0),
            reread_until=max((block.last_time for block in blocks), default=None),
        )
        self._parser = None
        with suppress(AttributeError):
            del self._archived_lines

    def _number(self, record: ev.Record, first: Draft) -> bool:
        """Give the record its line for good, and tell whether it is new to the archive."""
        progress, known = self.progress, None
        if progress.reread_until is not None and record.time <= progress.reread_until:
            known = self._archived_lines.get(hash(first.redacted().identity))
        line = known or max(record.line, progress.last_line + 1)
        progress.shift += line - record.line
        progress.last_line = max(line, progress.last_line)
        record.line = line
        return not known

    @cached_property
    def _archived_lines(self) -> dict[int, int]:
        unpacker = Unpacker(self._archive, self._warn)
        blocks = self._archive.blocks([self._file])
        return {hash(line[0].identity): line[0].line for block in blocks for line in unpacker.lines(block.id)}


def _project_in(record: ev.Record) -> str:
    return next((redact(e.cwd) for e in record.events if isinstance(e, ev.Described) and e.cwd), "")


def _without_secrets(state: Any) -> Any:
    """A parser may hold on to a command or a message until its answer comes."""
    if isinstance(state, str):
        return (
            MARK
            if " " in state and names_sensitive_file(state)
            else redact(state.encode(errors="replace").decode())
        )
    if isinstance(state, dict):
        return {key: _without_secrets(value) for key, value in state.items()}
    return [_without_secrets(item) for item in state] if isinstance(state, list | tuple) else state
