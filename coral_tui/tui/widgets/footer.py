"""The footer, which drops its lesser keys in a narrow window."""

from textual.app import ComposeResult
from textual.widgets import Footer

from coral_tui.tui.actions import ACTIONS

_LESSER = {action.run for action in ACTIONS if action.footer == "if wide"}


class KeyFooter(Footer):
    def compose(self) -> ComposeResult:
        for key in super().compose():
            yield key.set_class(getattr(key, "action", "") in _LESSER, "-lesser")
