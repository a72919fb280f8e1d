"""What we know of one running agent, kept up to date from its pane and its files."""

from math import inf

from coral_tui.pricing import PriceBook
from coral_tui.seat import Seat, Sight
from coral_tui.supervisor.meter import Meter
from coral_tui.supervisor.shelf import Shelf
from coral_tui.tmux.panes import Pane
from coral_tui.wording import one_line
from harnesses.contract import Link, Reading
from harnesses.conversation import Conversation, Follower
from harnesses.files import Transcript


class Agent:
    def __init__(self, seat: Seat, pane: Pane, ansi: str, prices: PriceBook) -> None:
        self.seat = seat
        self.folder = str(seat.process.cwd).encode(errors="replace").decode()
        self.link: Link | None = None
        self.link_is_stale = True  # the screen has changed since the link was made
        self.sessions: list[Transcript] = []  # oldest first; the linked one is among them
        self.follower: Follower | None = None
        self.meter = Meter(prices)
        self.reset_times: tuple[float, ...] = ()
        self.keyed_at = -inf
        self.abilities: tuple[str, ...] = ()  # of the integration that runs inside it
        self.screen_window_tokens: int | None = None
        self.fault: str | None = None  # an adapter failed on this agent's files
        self.captured_at = self.files_read_at = 0.0
        self.gone_since: float | None = None
        self._no_conversation = Conversation()
        self.sight = self._read(pane, ansi)

    @property
    def conversation(self) -> Conversation:
        return self.follower.conversation if self.follower else self._no_conversation

    @property
    def transcript(self) -> Transcript | None:
        return self.link.transcript if self.link and self.link.certainty != "tie" else None

    @property
    def is_fresh(self) -> bool:
        """Whether its session holds no conversation. A cleared one may already have a file."""
        if self.link is None or self.link.certainty == "tie":
            return False
        return not (self.conversation.recent or self.conversation.requests or self.conversation.compactions)

    def see(self, pane: Pane, ansi: str) -> bool:
        """Take in a capture, and say whether anything on it has changed."""
        before, self.sight = self.sight, self._read(pane, ansi, self.sight)
        changed = self.sight.screen is not before.screen
        self.link_is_stale |= changed
        return changed

    def _read(self, pane: Pane, ansi: str, before: Sight | None = None) -> Sight:
        screen = self.seat.screen_of(pane, ansi)
        if before and screen == before.screen:
            return Sight(pane, before.screen, before.reading, None)
        try:
            reading = self.seat.harness.classify(screen)
        except Exception as error:  # one agent's odd screen must not stop the others' supervision
            reading = Reading("unknown", f"the screen could not be read ({type(error).__name__})")
        self.screen_window_tokens = reading.window_tokens or self.screen_window_tokens
        return Sight(pane, screen, reading, None)

    def read_files(self, shelf: Shelf, prices: PriceBook) -> None:
        harness, transcript = self.seat.harness, self.transcript
        try:
            self.follower = shelf.follow(harness.name, transcript.path) if transcript else None
            main = [shelf.look(session) for session in self.sessions]
            side = [
                shelf.follow(harness.name, path).conversation
                for session in self.sessions
                for path in harness.files.side_files(session)
            ]
            self.meter.update(main, side, prices)
        except Exception as error:  # likewise for its files
            self.fault = one_line(f"its transcript could not be read ({type(error).__name__}: {error})")
            return
        self.fault = self.follower.error if self.follower else None
        compactions = [compaction.time for conversation in main for compaction in conversation.compactions]
        clears = [conversation.started_at for conversation in main[1:] if conversation.started_at]
        self.reset_times = tuple(sorted({*compactions, *clears}))
