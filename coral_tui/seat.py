"""An agent in its pane. A pane id alone names nothing: tmux reissues them, and agents come and go."""

from msgspec import Struct

from coral_tui.processes import has_keyboard
from coral_tui.tmux.panes import Pane, look_at
from coral_tui.tmux.server import NoPaneError, TmuxServer
from harnesses.contract import Harness, Process, Reading
from harnesses.screen import Screen


class Sight(Struct, frozen=True):
    """One look at a seat."""

    pane: Pane
    screen: Screen
    reading: Reading
    keyed_at: float | None  # when a person in this pane last pressed a key

    @property
    def cursor_row(self) -> str:
        return "".join(self.screen.lines[self.pane.cursor_y : self.pane.cursor_y + 1])

    @property
    def pane_obstacle(self) -> str | None:
        """What in tmux itself would swallow or copy our keys."""
        if self.pane.pane_in_mode:
            return "the pane is in a tmux mode"
        if self.pane.pane_synchronized:
            return "the pane is synchronized with others"
        if self.pane.pane_input_off:
            return "the pane's input is switched off"
        return None


class Seat(Struct, frozen=True):
    server: TmuxServer
    server_pid: int
    pane_id: str
    harness: Harness
    process: Process

    @property
    def key(self) -> str:
        return f"{self.process.pid}@{self.process.started_at:.0f}"

    def look(self) -> Sight:
        snapshot = look_at(self.server, self.pane_id)
        pane = snapshot.panes.get(self.pane_id)
        if pane is None or pane.pid != self.server_pid:
            raise NoPaneError("the pane has closed")
        screen = self.screen_of(pane, snapshot.captures[self.pane_id])
        return Sight(pane, screen, self.harness.classify(screen), snapshot.keyed_at.get(self.pane_id))

    def screen_of(self, pane: Pane, ansi: str) -> Screen:
        status, waiting_for = self.harness.reported_status(self.process)
        return Screen(
            harness=self.harness.name,
            width=pane.pane_width,
            height=pane.pane_height,
            cursor_x=pane.cursor_x,
            cursor_y=pane.cursor_y,
            cursor_visible=pane.cursor_flag,
            title=pane.pane_title,
            alternate_on=pane.alternate_on,
            in_mode=bool(pane.pane_in_mode),
            agent_in_foreground=not pane.pane_dead and has_keyboard(self.process),
            pane_command=pane.pane_current_command,
            pid_status=status,
            pid_waiting_for=waiting_for,
            input_padding=self.harness.input_padding(self.process),
            ansi=ansi,
        )
