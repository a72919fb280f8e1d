"""Keeps an agent in view while something is typed to it and proven."""

import time
from collections.abc import Iterator
from threading import Event

from coral_tui.errors import NotSafeError
from coral_tui.processes import is_running
from coral_tui.reset.target import Observe, Target
from coral_tui.seat import Sight
from coral_tui.tmux.server import NoPaneError, NoServerError, TmuxError

# How long an agent may sit at its prompt with nothing to show. Transcripts lag, and a loaded agent does.
_IDLE_PATIENCE_SECONDS = 15
_LOOK_SECONDS = 0.25
_FRESH_LOOK_SECONDS = 20
_SETTLE_SECONDS = 10
# The slowest compactions on record take about 17 minutes.
_PATIENCE_SECONDS = 30 * 60
_AT_PROMPT = ("idle", "draft", "limited")


class GoneError(Exception):
    """The agent has exited, or its pane has closed."""


class PausedError(Exception):
    """The work cannot go on now. It stays open, and the message says what it waits for."""


class Contact:
    def __init__(self, observe: Observe, target: Target, stopping: Event) -> None:
        self.target, self.seat = target, target.seat
        self.has_waited = False
        self._observe, self._stopping = observe, stopping

    def latest(self) -> Target:
        target = self._observe()
        if target is None or target.seat.key != self.seat.key:
            raise GoneError("the agent went away")
        self.target = target
        return target

    def fresh(self) -> Target:
        """As seen by a look that began after this call."""
        asked_at = time.monotonic()
        while self.latest().observed_at < asked_at:
            if time.monotonic() - asked_at > _FRESH_LOOK_SECONDS:
                raise PausedError("tmux does not answer")
            self._sleep()
        return self.target

    def settled(self) -> Target:
        """Once it can be typed to. It takes a moment to look idle after a turn, so give it that."""
        deadline = time.monotonic() + _SETTLE_SECONDS
        while obstacle := self.fresh().obstacle:
            if time.monotonic() > deadline or self.seat.look().reading.state in ("draft", "dialog"):
                raise NotSafeError(obstacle)
            self._sleep()
        return self.target

    def waiting(self) -> Iterator[tuple[Sight, float]]:
        """Looks at the pane, each with the seconds for which the agent has sat at its prompt.

        They end when patience does. It is counted on a clock that stands still while the machine sleeps.
        """
        started = working_at = time.monotonic()
        while time.monotonic() - started < _PATIENCE_SECONDS:
            self.has_waited = True
            self._sleep()
            try:
                sight = self.seat.look()
            except (NoPaneError, NoServerError):
                raise GoneError("the pane closed") from None
            except TmuxError:
                working_at = time.monotonic()
                continue
            if not is_running(self.seat.process):
                raise GoneError("the agent exited")
            if sight.reading.state not in _AT_PROMPT:
                working_at = time.monotonic()
            yield sight, time.monotonic() - working_at
            if time.monotonic() - working_at > _IDLE_PATIENCE_SECONDS:
                return

    def _sleep(self) -> None:
        if self._stopping.wait(_LOOK_SECONDS):
            raise PausedError("coral-tui is stopping")
