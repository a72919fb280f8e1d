"""A team's rules, among its settings."""

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.widgets import Label, Static

from coral_tui.tui.text import dotted, hint, line
from coral_tui.tui.widgets.composer import Composer
from coral_tui.wording import printable


class RulesRow(Vertical):
    help = "Given word for word to each of the team's agents after a clear."

    def __init__(self) -> None:
        super().__init__(disabled=True)
        self.editor = Composer()
        self._stored = ""
        self._note = Static(id="rules-note")

    def compose(self) -> ComposeResult:
        with Horizontal():
            yield Label("Team rules", classes="name")
            yield self.editor
        yield self._note

    def fill(self, rules: str | None) -> None:
        """With None, no one team is chosen."""
        self.disabled = rules is None
        self.editor.placeholder = "Choose a team above to write its rules." if self.disabled else "None yet."
        self.editor.text = self._stored = printable(rules or "")
        self._note.update("")

    def saved(self, rules: str) -> None:
        self._stored = rules
        self._note.update(line("✓ saved", "$text-success"))

    def refuse(self, sentence: str) -> None:
        self._note.update(line(f"× not saved: {sentence}", "$text-error"))

    def on_text_area_changed(self) -> None:
        unsaved = dotted(line("Enter to save", "$text-warning"), hint("new_line", "new line"))
        self._note.update(unsaved if self.editor.text != self._stored else "")
