"""The messages of a board, following the newest unless the reader has scrolled back."""

from datetime import datetime

from textual.containers import VerticalGroup, VerticalScroll
from textual.content import Content
from textual.widgets import Static

from coral_tui.teams.board import PERSON, Message
from coral_tui.tui.text import line, paragraphs
from coral_tui.tui.themes import KEY, MUTED

_NONE_YET = "No messages yet. Agents write here with coral-agent board post."


class MessageList(VerticalScroll, can_focus=False):
    def __init__(self) -> None:
        super().__init__()
        self._rows: dict[Message, VerticalGroup] = {}

    def show(self, messages: list[Message]) -> None:
        """Keep the rows that are still right: a long message is slow to lay out."""
        if messages == list(self._rows) and self.children:
            return
        following = self.is_vertical_scroll_end
        kept = [message for message in messages if message in self._rows]
        if kept != messages[: len(kept)]:  # a rename changed earlier ones
            kept = []
        staying = {message: self._rows[message] for message in kept}
        added = {message: _row(message) for message in messages[len(kept) :]}
        self.remove_children([row for row in self.children if row not in staying.values()])
        self.mount_all(added.values())
        if not messages:
            self.mount(Static(line(_NONE_YET, MUTED)))
        self._rows = staying | added
        if following or not kept:
            self.scroll_end(animate=False)


def _row(message: Message) -> VerticalGroup:
    text = paragraphs(message.text)
    text = text.highlight_regex(r"(?<![\w@.])@\w+(?:[.-]\w+)*(?![\w/]|[.-]\w)", style="bold $text-secondary")
    text = text.highlight_regex(rf"(?i)(?<!\w)@{PERSON}(?![\w-])", style="$text-warning on $warning 20%")
    sender = line("you", KEY) if message.from_person else line(message.sender, "bold")
    heading = Content.assemble((f"{datetime.fromtimestamp(message.time):%a %H:%M} ", MUTED), sender)
    return VerticalGroup(Static(heading, classes="sender"), Static(text, classes="said"))
