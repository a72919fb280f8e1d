"""Reads one line of history with its neighbours, and cuts it into pages."""

from collections import deque
from collections.abc import Sequence

from msgspec import Struct

from coral_tui.errors import CoralError, UsageError
from coral_tui.history.entries import Draft, Entry, Extractor
from coral_tui.history.sources import Source, Warn

PAGE_CHARACTERS = 6000


class Passage(Struct, frozen=True):
    source: Source
    before: list[Entry]
    entries: list[Entry]  # those of the line that was asked for
    after: list[Entry]

    @property
    def page_count(self) -> int:
        last = self.entries[-1]
        return page_at(self.entries, last, len(last.text) - 1)

    def page(self, number: int) -> list[tuple[Entry, str]]:
        """The part of each entry that falls on a page. Pages count from 1."""
        if number > self.page_count:
            raise UsageError(f"there is no page {number}: the last is {self.page_count}")
        parts, start = [], (number - 1) * PAGE_CHARACTERS
        for entry in self.entries:
            if text := entry.text[max(0, start) : max(0, start + PAGE_CHARACTERS)]:
                parts.append((entry, text))
            start -= len(entry.text)
        return parts


def page_at(entries: Sequence[Entry], entry: Entry, position: int) -> int:
    ahead = sum(len(other.text) for other in entries[: entries.index(entry)])
    return (ahead + position) // PAGE_CHARACTERS + 1


def read_passage(number: int, window: int, sources: Sequence[Source], warn: Warn) -> Passage:
    passages = [
        passage
        for source in sources
        if (line := source.line_of(number)) and (passage := _around(source, line, window, warn))
    ]
    if not passages:
        raise CoralError(
            f"this history has no entry {number}: copy the number from a search, with its --session if any"
        )
    if len(passages) > 1:
        choices = " or ".join(f"--session {passage.source.name}" for passage in passages)
        raise CoralError(f"{number} names more than one entry: add {choices}")
    return passages[0]


def _around(source: Source, line: int, window: int, warn: Warn) -> Passage | None:
    extractor = Extractor()
    before: deque[list[Draft]] = deque(maxlen=window)
    onward: list[list[Draft]] = []
    for record in source.records(warn):
        if drafts := extractor.drafts(record):
            (before if record.line < line else onward).append(drafts)
        if len(onward) > window:
            break
    if not onward or onward[0][0].record.line != line:
        return None
    return Passage(source, _entries(before), _entries(onward[:1]), _entries(onward[1:]))


def _entries(lines: Sequence[list[Draft]]) -> list[Entry]:
    return [draft.redacted() for drafts in lines for draft in drafts]
