"""An agent's handoff notes, one at a time."""

from datetime import datetime
from functools import partial
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.content import Content
from textual.widgets import Static

from coral_tui.store.journal import Note
from coral_tui.supervisor.controls import Controls
from coral_tui.supervisor.fleet import AgentView
from coral_tui.tui.actions import bindings
from coral_tui.tui.background import in_background
from coral_tui.tui.screens.dialog import Dialog, Page
from coral_tui.tui.text import dotted, hint, keys_hint, line, paragraphs
from coral_tui.tui.themes import MUTED


class NotesScreen(Dialog[None]):
    BINDINGS: ClassVar[list[BindingType]] = bindings("notes")

    def __init__(self, controls: Controls, agent: AgentView) -> None:
        hints = keys_hint("↑↓", "scroll"), keys_hint("←→", "other notes"), hint("close", "closes")
        super().__init__(f"Handoff notes of {agent.name}", *hints)
        self._read = partial(controls.notes, agent.key)
        self._notes: list[Note] = []
        self._index = 0
        self._about = Static(line("Reading…", MUTED), id="about")
        self._text = Static()

    def compose_body(self) -> ComposeResult:
        yield self._about
        yield Page(self._text)

    def on_mount(self) -> None:
        in_background(self, self._read, self._loaded, failed=self._unreadable)

    def _unreadable(self, sentence: str) -> None:
        self._about.update("The notes could not be read.")
        self._text.update(line(sentence, "$text-error"))

    def _loaded(self, notes: list[Note]) -> None:
        self._notes = notes
        self._about.update("No notes yet.")
        why = (
            "In the handoff mode, an agent writes itself a note before it is cleared.\n\nOn the main screen: "
        )
        self._text.update(Content.styled(why, MUTED) + hint("reset", "offers that mode"))
        self.action_step(0)

    def action_step(self, direction: int) -> None:
        if not 0 <= self._index + direction < len(self._notes):
            return
        self._index += direction
        note = self._notes[self._index]
        written = datetime.fromtimestamp(note.time)
        self._about.update(
            dotted(
                line(f"Note {self._index + 1} of {len(self._notes)}", "bold"),
                line(f"{note.agent_name}, {written.day} {written:%B %H:%M}", MUTED),
                line("✓ delivered", "$text-success")
                if note.delivered
                else line("» not delivered", "$text-warning"),
            )
        )
        self._text.update(paragraphs(note.text))
        self.query_one(Page).action_select(0)


build = NotesScreen
