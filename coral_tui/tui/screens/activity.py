"""Everything that was typed or changed, and why."""

from datetime import datetime
from itertools import groupby

from textual.app import ComposeResult
from textual.content import Content
from textual.widgets import Static

from coral_tui.store.activity import Activity
from coral_tui.supervisor.controls import Controls
from coral_tui.supervisor.fleet import AgentView, Fleet
from coral_tui.tui.background import in_background
from coral_tui.tui.screens.dialog import Dialog, Page
from coral_tui.tui.text import dotted, hint, line, paragraphs
from coral_tui.tui.themes import MUTED

_SHOWN_ENTRIES = 500
_REFRESH_SECONDS = 2
_LEVELS = {
    "info": ("·", MUTED),
    "success": ("✓", "$text-success"),
    "warning": ("▲", "$text-warning"),
    "error": ("×", "$text-error"),
}


class ActivityScreen(Dialog[None]):
    def __init__(self, controls: Controls, notices: tuple[str, ...]) -> None:
        super().__init__("Activity, newest first")
        self._controls = controls
        self._notices = [line(f"▲ {notice}", "$text-warning") for notice in notices]
        self._entries: list[Activity] | None = None

    def compose_body(self) -> ComposeResult:
        with Page():
            if self._notices:
                yield Static(Content("\n").join(self._notices), id="standing")
            yield Static(line("Reading the log…", MUTED), id="log")

    def on_mount(self) -> None:
        self._read()

    def _read(self) -> None:
        in_background(self, lambda: self._controls.activity(_SHOWN_ENTRIES), self._show, failed=self._fail)

    def _show(self, entries: list[Activity]) -> None:
        if entries != self._entries:
            self._entries = entries
            self._draw()
        self.set_timer(_REFRESH_SECONDS, self._read)

    def on_resize(self) -> None:
        self.call_after_refresh(self._draw)

    def _draw(self) -> None:
        if self._entries is not None:
            log = self.query_one("#log", Static)
            log.update(_log(self._entries, log.size.width))

    def _fail(self, sentence: str) -> None:
        self._entries = None
        self.query_one("#log", Static).update(line(sentence, "$text-error"))
        self.set_timer(_REFRESH_SECONDS, self._read)


def _log(entries: list[Activity], width: int) -> Content:
    if not entries:
        keys = dotted(hint("reset", "resets an agent"), hint("arm", "arms its team"))
        return Content.assemble("Nothing has been typed yet.\n\n", ("On the main screen: ", MUTED), keys)
    lines = []
    for day, of_day in groupby(entries, lambda entry: datetime.fromtimestamp(entry.time).date()):
        lines.append(Content.styled(f"{day:%A} {day.day} {day:%B}", "bold $text-primary"))
        for entry in of_day:
            lines += _entry(entry, width)
        lines.append(Content())
    return Content("\n").join(lines[:-1])


def _entry(entry: Activity, width: int) -> list[Content]:
    stamp = Content.assemble(
        (f"{datetime.fromtimestamp(entry.time):%H:%M:%S} ", MUTED), _LEVELS[entry.level], " "
    )
    room = max(20, width - len(stamp))
    who = line(entry.agent_name, "bold") + " " * bool(entry.agent_name)
    first, *rest = (who + line(entry.message)).wrap(room)
    if entry.typed:
        typed = Content.styled("typed: ", MUTED) + paragraphs(entry.typed, "$text-secondary")
        rest += typed.wrap(room)
    return [stamp + first, *(more.pad_left(len(stamp)) for more in rest)]


def build(controls: Controls, fleet: Fleet, selected: AgentView | None) -> ActivityScreen:
    return ActivityScreen(controls, fleet.notices)
