"""One setting: its editor, where its value comes from, and what is wrong with it."""

from dataclasses import dataclass

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.message import Message
from textual.widgets import Input, Label, Select, Static

from coral_tui.settings import Field
from coral_tui.tui.text import line
from coral_tui.tui.themes import MUTED


class SettingRow(Vertical):
    @dataclass
    class Submitted(Message):
        row: "SettingRow"
        text: str | None  # None goes back to the inherited value

    def __init__(self, field: Field) -> None:
        super().__init__(id=field.key, disabled=True)
        self.field = field
        self._choices = (field.show(True), field.show(False)) if field.kind == "switch" else field.choices
        self._editor: Input | Select[str] = (
            Select([("", "")], allow_blank=False, compact=True)
            if self._choices
            else Input(compact=True, max_length=100)
        )
        self._stored = ""
        self._origin = Content()
        self._note = Label(classes="note")
        self._error = Static(classes="error")

    @property
    def help(self) -> str:
        return self.field.help + ("" if self._choices else " Save it empty to remove your value.")

    def compose(self) -> ComposeResult:
        with Horizontal():
            yield Label(line(self.field.label), classes="name")
            yield self._editor
            yield self._note
        yield self._error

    def fill(self, own: object, inherited: object, origin: str, *, saved: bool) -> None:
        """Show the value set at this level, or with `own` None the inherited one and its `origin`."""
        self._stored = "" if own is None else self.field.show(own)
        inherits = line("" if self._choices else origin, MUTED)  # a Select says so in its own label
        self._origin = inherits if own is None else line("set here", "$text-accent")
        fallback = self.field.show(inherited)
        with self._editor.prevent(Input.Changed, Select.Changed):
            if isinstance(self._editor, Input):
                self._editor.placeholder = fallback
            else:
                choices = [(line(choice), choice) for choice in self._choices]
                self._editor.set_options([(line(f"{fallback} ({origin})", MUTED), ""), *choices])
                self._editor.value = self._choices[0]  # a Select redraws its label only for a new value
            self._editor.value = self._stored
        self._note.update(line("✓ saved", "$text-success") if saved else self._origin)
        self.remove_class("-refused")
        self.disabled = False

    def refuse(self, sentence: str) -> None:
        self._error.update(line(sentence))
        self._note.update(line("× not saved", "$text-error"))
        self.add_class("-refused")

    def on_input_changed(self, event: Input.Changed) -> None:
        edited = event.value != self._stored
        self._note.update(line("Enter to save", "$text-warning") if edited else self._origin)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        self.post_message(self.Submitted(self, event.value.strip() or None))

    def on_select_changed(self, event: Select.Changed) -> None:
        event.stop()
        if event.value == self._editor.value and (event.value != self._stored or self.has_class("-refused")):
            self.post_message(self.Submitted(self, str(event.value) or None))
