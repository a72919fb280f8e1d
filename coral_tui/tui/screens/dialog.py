"""The frame that every dialog shares."""

from typing import ClassVar, TypeVar

from textual import events
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Vertical, VerticalScroll
from textual.content import Content
from textual.screen import ModalScreen

from coral_tui.tui.actions import bindings
from coral_tui.tui.text import dotted, hint, line

Answer = TypeVar("Answer")


class Page(VerticalScroll):
    """Text that scrolls by the keys that move through the table."""

    BINDINGS: ClassVar[list[BindingType]] = bindings("table")

    def action_move(self, rows: int) -> None:
        self.scroll_relative(y=rows, animate=False)

    def action_page(self, pages: int) -> None:
        self.action_move(pages * self.size.height)

    def action_select(self, index: int) -> None:
        self.scroll_to(y=self.max_scroll_y if index else 0, animate=False)


class Dialog(ModalScreen[Answer]):
    BINDINGS: ClassVar[list[BindingType]] = bindings("dialog")

    def __init__(self, heading: str, *hints: Content) -> None:
        super().__init__()
        self._heading = heading
        self._hints = hints or (hint("close", "closes"),)

    def compose(self) -> ComposeResult:
        with Vertical(id="dialog") as frame:
            frame.border_title = line(self._heading)
            frame.border_subtitle = dotted(*self._hints)
            yield from self.compose_body()

    def compose_body(self) -> ComposeResult:
        raise NotImplementedError

    def on_click(self, event: events.Click) -> None:
        if event.widget is self:
            self.dismiss()
