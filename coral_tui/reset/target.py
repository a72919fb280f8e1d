"""What a reset or a delivery needs to know of its agent, as the supervisor last saw it."""

from collections.abc import Callable

from msgspec import Struct

from coral_tui.seat import Seat
from harnesses.conversation import Conversation
from harnesses.events import Described
from harnesses.files import Transcript
from harnesses.screen import Screen


class Target(Struct, frozen=True, kw_only=True):
    seat: Seat
    name: str
    team_id: int
    socket_path: str
    observed_at: float  # monotonic, from before the look began

    transcript: Transcript | None  # None in a tie, and in a fresh session that has no file name yet
    is_fresh: bool  # the session holds no conversation
    is_tie: bool
    transcript_offset: int
    context_tokens: int | None
    facts: Described  # the model, its provider and the thinking level
    known_reset_id: int  # its latest reset when it was observed

    obstacle: str | None  # why nothing may be typed now
    clear_obstacle: str | None  # why a clear would lose something: work still running, unread messages
    rules: str  # the team's, word for word
    armed: bool
    left_alone: bool = False  # snoozed or excluded
    memory_path: str = ""
    can_replace: bool = False  # an integration inside it can replace its history

    # These let a mode give its refusal early and cheaply. A reset checks the pane and the board itself.
    screen: Screen | None = None
    conversation: Conversation | None = None
    task: str = ""  # the one that it has in progress

    def shown(self) -> Screen:
        return self.screen or self.seat.look().screen

    def can_show(self, line: str) -> bool:
        return self.seat.harness.can_show(self.shown(), line)


# The agent's latest Target, or None once it is gone. It may block for one look at tmux.
Observe = Callable[[], Target | None]
