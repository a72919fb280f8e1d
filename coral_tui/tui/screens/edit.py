"""An agent's name, its team, and its part in that team."""

from functools import partial
from typing import ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Horizontal
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Checkbox, Input, Label

from coral_tui.supervisor.controls import Controls
from coral_tui.supervisor.fleet import AgentView
from coral_tui.tui.actions import bindings
from coral_tui.tui.screens.dialog import Form
from coral_tui.tui.text import hint, keys_hint, line
from coral_tui.tui.themes import KEY, MUTED
from coral_tui.wording import one_line


class Tick(Checkbox):
    """Says yes or no in words, and leaves Enter to the form."""

    def render(self) -> Content:
        return line("● yes", KEY) if self.value else line("○ no")

    def key_space(self, event: events.Key) -> None:
        event.stop()  # as a binding, it would act after an Enter right behind it
        self.toggle()

    def key_enter(self, event: events.Key) -> None:
        event.stop()
        self.screen.call_next(self.screen.run_action, "save")


class EditScreen(Form):
    BINDINGS: ClassVar[list[BindingType]] = bindings("form", "parts")

    def __init__(self, controls: Controls, agent: AgentView) -> None:
        hints = keys_hint("↑↓", "move"), keys_hint("Space", "switches"), keys_hint("Enter", "saves")
        super().__init__(f"Edit {agent.name}", *hints, hint("close", "cancels"))
        self._save = partial(controls.edit_agent, agent.key)
        self._agent_name = Input(one_line(agent.name), compact=True, max_length=200)
        self._team = Input(one_line(agent.team), "its tmux session", compact=True, max_length=200)
        self._orchestrator = Tick(value=agent.orchestrator, compact=True)
        self._excluded = Tick(value=agent.excluded, compact=True)

    def compose_fields(self) -> ComposeResult:
        yield _row("Name", self._agent_name, "for @mentions")
        yield _row("Team", self._team, "empty: its tmux session")
        yield _row("Orchestrator", self._orchestrator, "it hands out the tasks")
        yield _row("Excluded", self._excluded, "never typed to automatically")

    def action_step(self, direction: int) -> None:
        (self.focus_next if direction > 0 else self.focus_previous)()

    def on_input_submitted(self) -> None:
        self.action_save()

    def action_save(self) -> None:
        save = partial(
            self._save,
            name=self._agent_name.value.strip(),
            team=self._team.value.strip(),
            orchestrator=self._orchestrator.value,
            excluded=self._excluded.value,
        )
        self.submit(save, "Saved.")


def _row(label: str, editor: Widget, note: str) -> Horizontal:
    return Horizontal(Label(label, classes="name"), editor, Label(line(note, MUTED), classes="note"))


build = EditScreen
