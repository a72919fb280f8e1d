"""Writing a message to one agent."""

from functools import partial

from textual.app import ComposeResult
from textual.widgets import Static

from coral_tui.supervisor.controls import Controls
from coral_tui.supervisor.fleet import AgentView
from coral_tui.tui import cells
from coral_tui.tui.screens.dialog import Form
from coral_tui.tui.text import dotted, hint, line
from coral_tui.tui.themes import MUTED
from coral_tui.tui.widgets.composer import Composer


class MessageScreen(Form):
    def __init__(self, controls: Controls, agent: AgentView) -> None:
        hints = hint("submit", "sends"), hint("new_line", "new line"), hint("close", "cancels")
        super().__init__(f"Message to {agent.name}", *hints)
        self._controls = controls
        self._agent = agent

    def compose_fields(self) -> ComposeResult:
        promise = line("It is typed once, as soon as the pane is safe.", MUTED)
        yield Static(dotted(cells.state(self._agent), promise))
        if waiting := self._agent.waiting_messages:
            yield Static(line(f"» {len(waiting)} ahead of it: {waiting[0]}", "$text-secondary"), id="ahead")
        yield Composer("Write your message…")

    def on_composer_submitted(self) -> None:
        if (text := self.query_one(Composer).text).strip():
            send = partial(self._controls.send, self._agent.key, text)
            self.submit(send, f"The message is queued for {self._agent.name}.")


build = MessageScreen
