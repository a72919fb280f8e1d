"""What a front end can ask of a supervisor."""

from collections.abc import Callable
from typing import Protocol

from coral_tui.history.library import Library
from coral_tui.settings import Settings
from coral_tui.store.activity import Activity
from coral_tui.store.journal import Note
from coral_tui.supervisor.fleet import Fleet, Preview, ResetPlan
from coral_tui.teams.board import Board


class Controls(Protocol):
    """Every method may block, and reports failure as a CoralError with a sentence for a person."""

    def start(self, on_fleet: Callable[[Fleet], None]) -> None:
        """Supervise in the background. `on_fleet` is called from that thread, at least once a second."""

    def stop(self) -> None: ...

    def reset_plans(self, agent_key: str) -> list[ResetPlan]:
        """One for each mode."""

    def reset(self, agent_key: str, mode: str) -> str:
        """Reset now, wait for proof, and say what happened."""

    def preview(self, agent_key: str, mode: str) -> Preview:
        """What the agent would keep. It changes nothing."""

    def send(self, agent_key: str, text: str) -> None:
        """Queue a message, to be delivered once, when the pane is safe."""

    def cancel_sends(self, agent_key: str) -> int:
        """Drop the messages that a person queued and that still wait, and say how many."""

    def notes(self, agent_key: str) -> list[Note]:
        """The agent's handoff notes, newest first."""

    def board(self, team: str) -> Board: ...

    def edit_agent(self, agent_key: str, *, name: str, team: str, orchestrator: bool, excluded: bool) -> None:
        """An empty `team` means the agent's tmux session."""

    def snooze(self, agent_key: str, seconds: float) -> None:
        """Leave the agent alone for this long. 0 ends a snooze."""

    def save_rules(self, team: str, rules: str) -> None: ...

    def arm(self, team: str, armed: bool) -> None:
        """Switch automatic resets on or off for as long as this tmux session lasts."""

    def jump(self, agent_key: str) -> list[str] | None:
        """Show the agent's pane. From outside its tmux server, return the command that attaches to it."""

    def activity(self, limit: int) -> list[Activity]: ...

    def history(self) -> Library: ...

    def settings(self) -> Settings: ...

    def save_setting(self, team: str | None, key: str, text: str | None) -> None:
        """Save one reset setting, as a person typed it, for a team or for all. None removes it."""
