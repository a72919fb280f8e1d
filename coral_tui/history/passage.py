"""One line of history with its neighbours, cut into pages."""

from collections.abc import Sequence

from msgspec import Struct

from coral_tui.errors import UsageError
from coral_tui.history.entries import Entry
from coral_tui.history.sources import Source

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
