"""The Textual app: it carries snapshots from the supervisor's thread to the screens."""

import os
import re
from collections.abc import Iterable
from functools import partial
from typing import Any

from textual.app import App, SystemCommand
from textual.message import Message
from textual.reactive import var
from textual.screen import Screen

from coral_tui.errors import CoralError
from coral_tui.supervisor.controls import Controls
from coral_tui.supervisor.fleet import Fleet
from coral_tui.tui.actions import ACTIONS, key_for
from coral_tui.tui.background import in_background
from coral_tui.tui.screens.fleet import FleetScreen
from coral_tui.tui.themes import DARK, LIGHT, ansi_colours


class FleetRefreshed(Message):
    pass


class CoralApp(App[None]):
    TITLE = "coral-tui"
    CSS_PATH = "app.tcss"

    fleet = var(Fleet(time=0))  # the newest snapshot, for any screen to watch

    def __init__(self, controls: Controls, banner: str = "") -> None:
        super().__init__()
        self._controls = controls
        self._banner = banner
        self.failure = ""  # why the supervisor could not start
        self._newest = self.fleet
        self._refresh_queued = False
        self.register_theme(DARK)
        self.register_theme(LIGHT)
        self.ansi_theme_dark, self.ansi_theme_light = ansi_colours(DARK), ansi_colours(LIGHT)
        wanted = os.environ.get("TEXTUAL_THEME", "")
        self.theme = wanted if wanted in self.available_themes else DARK.name

    def get_default_screen(self) -> FleetScreen:
        return FleetScreen(self._controls, self._banner)

    def on_mount(self) -> None:
        in_background(self, partial(self._controls.start, self._receive), failed=self._give_up)

    def _give_up(self, sentence: str) -> None:
        self.failure = sentence
        self.exit()

    def _receive(self, fleet: Fleet) -> None:
        """Called from the supervisor's thread. While we are busy or suspended, only the newest is kept."""
        self._newest = fleet
        if not self._refresh_queued:
            self._refresh_queued = True
            self.post_message(FleetRefreshed())

    def on_fleet_refreshed(self) -> None:
        self._refresh_queued = False
        self.fleet = self._newest

    def action_toggle_theme(self) -> None:
        self.theme = LIGHT.name if self.current_theme.dark else DARK.name

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "command_palette" or isinstance(self.screen, FleetScreen)

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        for action in ACTIONS:
            if action.scope == "fleet" and action.id != "palette":
                run = partial(self.run_action, action.run, screen)
                yield SystemCommand(action.label, f"{action.help} ({key_for(action.id)})", run)

    def export_screenshot(self, *, title: str | None = None, simplify: bool = False) -> str:
        """A picture that fetches nothing: Rich would link to a web font."""
        svg = re.sub(
            r"@font-face \{.*?\}\s*",
            "",
            super().export_screenshot(title=title, simplify=simplify),
            flags=re.S,
        )
        svg = svg.replace("<svg ", '<svg xml:space="preserve" ', 1)
        # At 20px a glyph is wider than its cell, and borders drift in viewers that ignore textLength.
        svg = svg.replace("font-size: 20px", "font-size: 19.82px")
        return svg.replace("Fira Code, monospace", "Fira Code, Menlo, DejaVu Sans Mono, Consolas, monospace")


def run_app(controls: Controls, banner: str = "") -> None:
    """Start `controls`, show the app until the person quits, and stop `controls`."""
    app = CoralApp(controls, banner)
    try:
        app.run()
    finally:
        controls.stop()
    if app.failure:
        raise CoralError(app.failure)
