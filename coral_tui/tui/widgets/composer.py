"""A text of several lines, which Enter submits."""

from typing import ClassVar

from textual import events
from textual.binding import BindingType
from textual.message import Message
from textual.widgets import TextArea

from coral_tui.tui.actions import bindings


class Composer(TextArea):
    BINDINGS: ClassVar[list[BindingType]] = bindings("composer")

    class Submitted(Message):
        pass

    def __init__(self, placeholder: str = "") -> None:
        super().__init__(placeholder=placeholder, compact=True, highlight_cursor_line=False)

    async def on_key(self, event: events.Key) -> None:
        """Act in step with the typing. A binding runs either before the letters ahead of it, or too late."""
        active = self.screen.active_bindings.get(event.key)
        if active and active.binding.action in ("submit", "new_line"):
            event.prevent_default().stop()
            await self.run_action(active.binding.action)

    def action_submit(self) -> None:
        self.post_message(self.Submitted())

    def action_new_line(self) -> None:
        self.replace("\n", *self.selection, maintain_selection_offset=False)
