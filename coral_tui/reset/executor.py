"""Runs a reset from its journal entry, and finishes one that a crash left open."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Event

from coral_tui.errors import CoralError, NotSafeError
from coral_tui.redact import redact
from coral_tui.reset import keyboard
from coral_tui.reset.proof import Proof, await_verdict
from coral_tui.seat import Seat
from coral_tui.store.activity import Activity, Level, log_activity
from coral_tui.store.journal import Reset, Step, latest_resets, open_resets, save_reset
from coral_tui.store.locks import agent_lock
from coral_tui.store.state import open_state
from coral_tui.tmux.server import TmuxError
from coral_tui.wording import one_line

# A line that has sat in the input for longer than this is no longer ours to submit.
_RESUMABLE_SECONDS = 600
_OUTCOME_CHARACTERS = 300
_LEFT_BEHIND = "our line may still be in the input"
_LEVELS: dict[Step, Level] = {"done": "success", "failed": "error"}


class Executor:
    def __init__(self, data_folder: Path, stopping: Event) -> None:
        self._data_folder, self._stopping = data_folder, stopping
        self._state = open_state(data_folder)

    def run(self, seat: Seat, reset: Reset, known_reset_id: int) -> Reset:
        """Carry out `reset`, which was decided on when `known_reset_id` was the agent's latest.

        Raises NotSafeError if nothing was typed.
        """
        with self._holding(seat.key):
            latest = latest_resets(self._state, seat.key, reset.session_id or None, limit=1)
            if latest and latest[0].is_open and latest[0].agent_key == seat.key:
                verdict = Proof(latest[0]).verdict()
                if verdict is None:
                    return self._finish(seat, latest[0])
                self._close(latest[0], *verdict)
            if latest and latest[0].id != known_reset_id:
                raise NotSafeError("it has just been reset")
            save_reset(self._state, reset)
            try:
                keyboard.paste(seat, reset.line)
            except NotSafeError as refusal:
                self._close(reset, "refused", f"not reset: {refusal}")
                raise
            except TmuxError as error:
                return self._close(reset, "failed", f"not reset: {error}")
            self._log(reset, "info", f"resetting: {reset.reason}", typed=reset.line)
            return self._finish(seat, reset)

    def recover(self, seat: Seat | None, agent_key: str, armed: bool) -> None:
        """Settle the agent's open resets from what really happened. `seat` is None if the agent is gone."""
        with self._holding(agent_key):
            for reset in open_resets(self._state):
                if reset.agent_key != agent_key:
                    continue
                if verdict := Proof(reset).verdict():
                    self._close(reset, *verdict)
                elif seat is None:
                    self._close(reset, "failed", "the agent went away before its reset finished")
                elif reset.step == "pasting" and not (reset.automatic and armed):
                    self._close(reset, "failed", f"the reset was interrupted; {_LEFT_BEHIND}")
                else:
                    self._finish(seat, reset)

    def _finish(self, seat: Seat, reset: Reset) -> Reset:
        if reset.step == "pasting":
            try:
                if time.time() - reset.started_at > _RESUMABLE_SECONDS:
                    raise NotSafeError("the reset was interrupted too long ago")
                keyboard.submit(seat, reset.line, before_enter=lambda: self._advance(reset, "unconfirmed"))
            except NotSafeError as refusal:
                # A person may have pressed Enter on our line themselves.
                left = f"Enter was not pressed, as {refusal}; {_LEFT_BEHIND}"
                return self._close(reset, *(Proof(reset).verdict() or ("failed", left)))
            except TmuxError as error:
                if reset.step == "pasting":
                    return self._close(reset, "failed", f"not reset: {error}")
        verdict = await_verdict(seat, reset, self._stopping)
        return self._close(reset, *verdict) if verdict else reset

    def _advance(self, reset: Reset, step: Step) -> None:
        reset.step = step
        save_reset(self._state, reset)

    def _close(self, reset: Reset, step: Step, outcome: str) -> Reset:
        reset.outcome = one_line(redact(outcome))[:_OUTCOME_CHARACTERS]
        self._advance(reset, step)
        self._log(reset, _LEVELS.get(step, "warning"), reset.outcome)
        return reset

    def _log(self, reset: Reset, level: Level, message: str, typed: str = "") -> None:
        log_activity(self._state, Activity(time.time(), reset.agent_name, level, message, typed))

    @contextmanager
    def _holding(self, agent_key: str) -> Iterator[None]:
        lock = agent_lock(self._data_folder, agent_key)
        if not lock.try_acquire():
            raise NotSafeError("a reset is already under way")
        try:
            yield
        finally:
            lock.release()


def outcome_of(reset: Reset) -> str:
    """What happened, for whoever asked for the reset. Anything short of proof is an error."""
    if reset.step != "done":
        raise CoralError(f"{reset.agent_name}: {reset.outcome or 'stopped before the reset was proven'}")
    return f"{reset.agent_name}: {reset.outcome}"
