"""What a front end can ask of a supervisor."""

from collections.abc import Callable
from typing import Protocol

from coral_tui.history.library import Library
from coral_tui.settings import Settings
from coral_tui.store.activity import Activity
from coral_tui.supervisor.fleet import Fleet


class Controls(Protocol):
    """Every method may block, and reports failure as a CoralError with a sentence for a person."""

    def start(self, on_fleet: Callable[[Fleet], None]) -> None:
        """Supervise in the background. `on_fleet` is called from that thread, at least once a second."""

    def stop(self) -> None: ...

    def reset(self, agent_key: str) -> str:
        """Reset now, wait for proof, and say what happened."""

    def arm(self, team: str, armed: bool) -> None:
        """Switch automatic resets on or off for as long as this tmux session lasts."""

    def jump(self, agent_key: str) -> list[str] | None:
        """Show the agent's pane. From outside its tmux server, return the command that attaches to it."""

    def activity(self, limit: int) -> list[Activity]: ...

    def history(self) -> Library: ...

    def settings(self) -> Settings: ...

    def save_setting(self, team: str | None, key: str, text: str | None) -> None:
        """Save one reset setting, as a person typed it, for a team or for all. None removes it."""
