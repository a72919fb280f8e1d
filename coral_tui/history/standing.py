"""Which lines of a session its agent still has in context."""

import zlib
from collections.abc import Callable
from typing import Literal

from msgspec import Struct, field

from coral_tui.history.sources import Source
from harnesses import events as ev

Standing = Literal[
    "in context", "compacted", "abandoned branch", "earlier session", "subagent", "other session"
]


_KEY_BYTES = 6
_LINE_BYTES = 4


class Outline(Struct):
    """The branches and compactions of one file, without its text, packed so that it loads at once.

    Each record is a step. Most follow the one before, and only the others are listed.
    """

    keys: bytearray = field(default_factory=bytearray)  # of each step's id
    lines: bytearray = field(default_factory=bytearray)
    speaks: bytearray = field(default_factory=bytearray)
    turns: list[tuple[int, int, int]] = []  # a step, its parent, and the line that a compaction keeps from

    def add(self, record: ev.Record) -> None:
        step, speaks, kept_from_line = len(self.speaks), False, 0
        for event in record.events:
            if isinstance(event, ev.Said):
                speaks |= event.role in ("user", "assistant")
            elif isinstance(event, ev.Compacted):
                kept = self._step_of(event.first_kept_id)
                kept_from_line = record.line if kept is None else self._line_of(kept)
        # An empty parent starts over from the root.
        parent = -1 if record.parent_id == "" else self._step_of(record.parent_id)
        parent = step - 1 if parent is None else parent
        if kept_from_line or parent != step - 1:
            self.turns.append((step, parent, kept_from_line))
        self.keys += _key(record.id)
        self.lines += record.line.to_bytes(_LINE_BYTES)
        self.speaks.append(speaks)

    def standings(self, source: Source) -> Callable[[int], Standing]:
        """The standing of any line, as of the records added so far."""
        if source.side_file:
            return lambda _: "subagent"
        if source.relation != "current":
            return lambda _: "earlier session" if source.relation == "earlier" else "other session"
        abandoned: list[range] = []
        kept_from_line, at = 0, len(self.speaks) - 1
        for step, parent, kept in reversed(self.turns):
            if step <= at:
                kept_from_line, at = kept_from_line or kept, parent
                # Parallel tool calls also fork the chain, and all of those stay in context.
                if True in self.speaks[parent + 1 : step]:
                    abandoned.append(range(self._line_of(parent + 1), self._line_of(step - 1) + 1))

        def standing(line: int) -> Standing:
            if any(line in lines for lines in abandoned):
                return "abandoned branch"
            return "compacted" if line < kept_from_line else "in context"

        return standing

    def _step_of(self, record_id: str | None) -> int | None:
        at = self.keys.rfind(_key(record_id)) if record_id else -1
        return at // _KEY_BYTES if at >= 0 and at % _KEY_BYTES == 0 else None

    def _line_of(self, step: int) -> int:
        return int.from_bytes(self.lines[step * _LINE_BYTES : (step + 1) * _LINE_BYTES])


def _key(record_id: str) -> bytes:
    encoded = record_id.encode(errors="replace")
    return (zlib.crc32(encoded) << 16 | zlib.crc32(encoded[::-1]) & 0xFFFF).to_bytes(_KEY_BYTES)
