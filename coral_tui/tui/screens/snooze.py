"""Leaving one agent alone for a while."""

from functools import partial

from textual.app import ComposeResult
from textual.widgets import OptionList, Static

from coral_tui.supervisor.controls import Controls
from coral_tui.supervisor.fleet import AgentView
from coral_tui.tui.screens.dialog import Form
from coral_tui.tui.text import hint, keys_hint, line
from coral_tui.tui.themes import MUTED

_SECONDS = {"15 minutes": 900, "1 hour": 3600, "4 hours": 4 * 3600, "1 day": 86400}


class SnoozeScreen(Form):
    def __init__(self, controls: Controls, agent: AgentView) -> None:
        super().__init__(f"Snooze {agent.name}", keys_hint("Enter", "chooses"), hint("close", "cancels"))
        self._controls = controls
        self._agent = agent
        self._offered = [("End the snooze", 0)] * bool(agent.snoozed_until) + list(_SECONDS.items())

    def compose_fields(self) -> ComposeResult:
        yield Static(line("No automatic reset or wake-up for:", MUTED))
        yield OptionList(*(label for label, _ in self._offered), compact=True)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        label, seconds = self._offered[event.option_index]
        outcome = f"snoozed for {label}" if seconds else "no longer snoozed"
        snooze = partial(self._controls.snooze, self._agent.key, seconds)
        self.submit(snooze, f"{self._agent.name} is {outcome}.")


build = SnoozeScreen
