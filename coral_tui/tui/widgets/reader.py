"""A conversation that scrolls, and grows at both ends. Only the paragraphs in view are laid out."""

from collections.abc import Sequence
from datetime import datetime
from typing import ClassVar, NamedTuple

from textual import events
from textual.binding import BindingType
from textual.content import Content
from textual.message import Message
from textual.widget import Widget

from coral_tui.history.entries import Entry
from coral_tui.tui import found
from coral_tui.tui.actions import bindings
from coral_tui.tui.themes import FAINT, MUTED
from coral_tui.wording import printable

_PARAGRAPH_CHARACTERS = 2000  # a longer line is cut, so that no one paragraph is slow to lay out
_WHEEL_ROWS = 3


class Paragraph(NamedTuple):
    text: str | Content  # a conversation's own words, or ours
    entry: Entry | None = None
    start: int = -1  # of the words, in the entry's text


def paragraphs_of(entries: Sequence[Entry]) -> list[Paragraph]:
    paragraphs = []
    for entry in entries:
        when = datetime.fromtimestamp(entry.time)
        stamp = Content.styled(f"  {when.day} {when:%b %Y, %H:%M}", MUTED)
        paragraphs.append(Paragraph(found.speaker(entry).stylize("bold") + stamp, entry))
        start = 0
        for text in entry.text.rstrip().split("\n"):
            for at in range(0, len(text) or 1, _PARAGRAPH_CHARACTERS):
                paragraphs.append(Paragraph(text[at : at + _PARAGRAPH_CHARACTERS], entry, start + at))
            start += len(text) + 1
        paragraphs.append(Paragraph(""))
    return paragraphs


class Reader(Widget, can_focus=True):
    BINDINGS: ClassVar[list[BindingType]] = bindings("table")

    class Moved(Message):
        pass

    def __init__(self, highlight: found.Highlighter, hit_line: int) -> None:
        super().__init__()
        self._highlight, self._hit_line = highlight, hit_line
        self._paragraphs: list[Paragraph] = []
        self._top, self._hidden_rows = 0, 0  # the first paragraph in view, and its rows above the view

    def paragraphs_left(self, direction: int) -> int:
        return self._top if direction < 0 else len(self._paragraphs) - self._top

    def extend(self, direction: int, paragraphs: list[Paragraph]) -> None:
        if direction < 0:
            self._paragraphs[:0] = paragraphs
            self._top += len(paragraphs)
        else:
            self._paragraphs += paragraphs
        self.refresh()

    def reveal(self, entry: Entry, position: int) -> None:
        """Bring a character of an entry to the upper part of the view."""
        self._top = max(i for i, p in enumerate(self._paragraphs) if p.entry is entry and p.start <= position)
        paragraph = self._paragraphs[self._top]
        ahead = paragraph._replace(text=entry.text[paragraph.start : position])
        self._hidden_rows = len(self._rows(ahead)) - 1
        self.action_move(-(self.size.height // 3))

    def render(self) -> Content:
        return Content("\n").join(self._view())

    def action_move(self, rows: int) -> None:
        if self._paragraphs:
            self._shift(rows)
            self._shift(len(self._view()) - self.size.height)  # back from beyond the end
            self.refresh()
            self.post_message(self.Moved())

    def action_page(self, pages: int) -> None:
        self.action_move(pages * max(1, self.size.height - 2))

    def action_select(self, index: int) -> None:
        self._top, self._hidden_rows = max(0, len(self._paragraphs) - 1) if index else 0, 0
        self.action_move(0)

    def on_mouse_scroll_down(self, _: events.MouseScrollDown) -> None:
        self.action_move(_WHEEL_ROWS)

    def on_mouse_scroll_up(self, _: events.MouseScrollUp) -> None:
        self.action_move(-_WHEEL_ROWS)

    def on_resize(self) -> None:
        self.action_move(0)

    def _shift(self, rows: int) -> None:
        rows += self._hidden_rows
        while rows < 0 and self._top:
            self._top -= 1
            rows += len(self._rows(self._paragraphs[self._top]))
        while rows >= (height := len(self._rows(self._paragraphs[self._top]))):
            if self._top == len(self._paragraphs) - 1:
                rows = height - 1
                break
            self._top, rows = self._top + 1, rows - height
        self._hidden_rows = max(0, rows)

    def _view(self) -> list[Content]:
        rows: list[Content] = []
        for paragraph in self._paragraphs[self._top : self._top + self.size.height]:
            if len(rows) < self._hidden_rows + self.size.height:
                rows += self._rows(paragraph)
        return rows[self._hidden_rows :][: self.size.height]

    def _rows(self, paragraph: Paragraph) -> list[Content]:
        text, entry = paragraph.text, paragraph.entry
        content = self._highlight(printable(text).expandtabs(4)) if isinstance(text, str) else text
        if entry is None:
            return [content]
        margin = Content.styled(*(("┃ ", "$text-primary") if entry.line == self._hit_line else ("│ ", FAINT)))
        return [margin + row for row in content.wrap(max(10, self.size.width - len(margin))) or [Content()]]
