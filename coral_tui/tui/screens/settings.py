"""The reset settings and rules, for all teams or one. The rows come from the settings' own description."""

from functools import partial
from typing import ClassVar

from textual import events, on
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Horizontal, VerticalScroll
from textual.content import Content
from textual.widgets import Label, Select, Static

from coral_tui.settings import RESET_FIELDS, ResetSettings, Settings
from coral_tui.supervisor.controls import Controls
from coral_tui.supervisor.fleet import AgentView, Fleet
from coral_tui.tui.actions import bindings
from coral_tui.tui.background import in_background
from coral_tui.tui.screens.dialog import Dialog
from coral_tui.tui.screens.rules_row import RulesRow
from coral_tui.tui.screens.setting_row import SettingRow
from coral_tui.tui.text import hint, keys_hint, line
from coral_tui.tui.themes import MUTED

_SCOPE_HELP = "A team uses the values for all teams, except where it has its own."


class SettingsScreen(Dialog[None]):
    BINDINGS: ClassVar[list[BindingType]] = bindings("form")
    AUTO_FOCUS = "#scope"

    def __init__(self, controls: Controls, teams: list[str]) -> None:
        hints = keys_hint("↑↓", "move"), keys_hint("Enter", "saves"), hint("close", "closes")
        super().__init__("Settings", *hints)
        self._rules = RulesRow()
        self._controls = controls
        self._teams = teams
        self._team: str | None = None
        self._settings: Settings | None = None
        self._scope: Select[str | None] = Select(self._scopes(), allow_blank=False, compact=True, id="scope")

    def compose_body(self) -> ComposeResult:
        with Horizontal(id="scope-row"):
            yield Label("Applies to", classes="name")
            yield self._scope
        with VerticalScroll(can_focus=False):
            for field in RESET_FIELDS:
                yield SettingRow(field)
            yield self._rules
        yield Static(id="explanation")

    def on_mount(self) -> None:
        in_background(self, self._controls.settings, self._loaded, failed=self._unreadable)

    def _scopes(self) -> list[tuple[Content, str | None]]:
        return [(Content("All teams"), None), *((line(f"Team {team}"), team) for team in self._teams)]

    def _loaded(self, settings: Settings) -> None:
        self._settings = settings
        self._teams = sorted({*self._teams, *settings.teams})
        self._scope.set_options(self._scopes())
        self._fill_all()

    def _unreadable(self, sentence: str) -> None:
        self._scope.disabled = True
        self.query_one("#explanation", Static).update(line(sentence, "$text-error"))

    def _fill_all(self) -> None:
        self._fill(*self.query(SettingRow))
        self._rules.fill(self._settings.rules_of(self._team) if self._settings and self._team else None)

    def _fill(self, *rows: SettingRow, saved: bool = False) -> None:
        if self._settings is None:
            return
        shared = self._settings.reset
        for row in rows:
            key = row.field.key
            if self._team is None:
                default, value = getattr(ResetSettings(), key), getattr(shared, key)
                own = "off" if value is None and row.field.can_be_off else value
                row.fill(None if value == default else own, default, "default", saved=saved)
            else:
                own = self._settings.overrides(self._team).get(key)
                row.fill(own, getattr(shared, key), "as all teams", saved=saved)

    @on(Select.Changed, "#scope")
    def _change_scope(self) -> None:
        self._team = self._scope.selection
        self._fill_all()

    def on_setting_row_submitted(self, event: SettingRow.Submitted) -> None:
        team = self._team

        def save() -> Settings:
            self._controls.save_setting(team, event.row.field.key, event.text)
            return self._controls.settings()

        in_background(self, save, partial(self._saved, event.row), failed=event.row.refuse)

    def _saved(self, row: SettingRow, settings: Settings) -> None:
        self._settings = settings
        self._fill(row, saved=True)

    def on_composer_submitted(self) -> None:
        team, rules = self._team or "", self._rules.editor.text

        def save() -> Settings:
            self._controls.save_rules(team, rules)
            return self._controls.settings()

        def saved(settings: Settings) -> None:
            self._settings = settings
            if self._team == team:
                self._rules.saved(rules)

        in_background(self, save, saved, failed=self._rules.refuse)

    def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        row = next((node for node in event.widget.ancestors if isinstance(node, SettingRow | RulesRow)), None)
        if row:
            self.call_after_refresh(row.scroll_visible, animate=False)
        if not self._scope.disabled:
            self.query_one("#explanation", Static).update(line(row.help if row else _SCOPE_HELP, MUTED))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """An open list keeps the arrows, and so do the rules until the cursor leaves by the top."""
        if action == "step" and (editor := self._rules.editor).has_focus:
            return parameters == (-1,) and editor.navigator.is_first_wrapped_line(editor.cursor_location)
        return action != "step" or not self.query("Select.-expanded")

    def action_step(self, direction: int) -> None:
        (self.focus_next if direction > 0 else self.focus_previous)()


def build(controls: Controls, fleet: Fleet, selected: AgentView | None) -> SettingsScreen:
    return SettingsScreen(controls, [team.name for team in fleet.teams])
