"""The frames that dialogs share."""

from collections.abc import Callable
from typing import ClassVar, TypeVar

from textual import events
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import Button, Static

from coral_tui.tui.actions import bindings
from coral_tui.tui.background import in_background, tell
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
    CLOSES_ON_OUTSIDE_CLICK: ClassVar[bool] = True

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
        if event.widget is self and self.CLOSES_ON_OUTSIDE_CLICK:
            self.dismiss()


class Question(Dialog[Answer]):
    """Asks before acting. Cancel has the focus, and answers None."""

    BINDINGS: ClassVar[list[BindingType]] = bindings("confirm")
    AUTO_FOCUS = "#cancel"

    def __init__(self, question: str, verb: str, *hints: Content) -> None:
        super().__init__(question, *hints, hint("yes", "confirms"), hint("close", "cancels"))
        self._verb = verb

    def compose_body(self) -> ComposeResult:
        yield from self.compose_question()
        with Horizontal(classes="buttons"):
            yield Button("Cancel", id="cancel", compact=True, action="screen.dismiss")
            yield Button(self._verb, id="confirm", compact=True, action="screen.confirm")

    def compose_question(self) -> ComposeResult:
        raise NotImplementedError

    def action_confirm(self) -> None:
        raise NotImplementedError


class Form(Dialog[None]):
    """Stays open until what was entered is accepted, so that a refusal loses none of it."""

    CLOSES_ON_OUTSIDE_CLICK = False
    _submitting = False

    def compose_body(self) -> ComposeResult:
        yield from self.compose_fields()
        yield Static(id="refusal")

    def compose_fields(self) -> ComposeResult:
        raise NotImplementedError

    def submit(self, call: Callable[[], object], outcome: str) -> None:
        def accepted(_: object) -> None:
            tell(self, outcome)
            self.dismiss()

        if not self._submitting:
            self._submitting = True
            in_background(self, call, accepted, failed=self._refuse)

    def _refuse(self, sentence: str) -> None:
        self._submitting = False
        self.add_class("-refused")
        self.query_one("#refusal", Static).update(line(sentence))
