"""Runs resets and deliveries under the agent's lock, and takes up those that a crash left open."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Event

from coral_tui.errors import CoralError, NotSafeError, UsageError
from coral_tui.reset.contact import Contact, GoneError, PausedError
from coral_tui.reset.courier import Courier, close_for_gone_agent
from coral_tui.reset.job import EndedError, Job, ReroutedError, log, release_task, shown
from coral_tui.reset.modes import MODES
from coral_tui.reset.target import Observe, Target
from coral_tui.store.activity import Level
from coral_tui.store.journal import Reset, Step, latest_resets, open_resets, save_reset
from coral_tui.store.locks import agent_lock
from coral_tui.store.outbox import Delivery, waiting_deliveries
from coral_tui.store.state import open_state
from coral_tui.teams.board import Board
from coral_tui.tmux.server import NoPaneError, NoServerError, TmuxError

_LEVELS: dict[Step, Level] = {"done": "success", "failed": "error"}
_WAITING = "waiting: "


class Executor:
    def __init__(self, data_folder: Path, stopping: Event) -> None:
        self._data_folder, self._stopping = data_folder, stopping
        self._state = open_state(data_folder)

    def run(self, observe: Observe, mode: str, reason: str, automatic: bool) -> Reset:
        """Reset the agent. The result is still open if it has to wait; `recover` takes it on from there.

        Raises NotSafeError if nothing was typed.
        """
        if mode not in MODES:
            raise UsageError(f"there is no mode {mode!r}: use {', '.join(MODES)}")
        if (target := observe()) is None:
            raise NotSafeError("the agent has gone")
        with self._holding(target.seat.key):
            for unfinished in self._open_resets(target.seat.key):
                job = self._job(unfinished, observe, target, asked=not automatic and unfinished.mode == mode)
                self._drive(job)
                if unfinished.is_open or job.has_typed or job.contact.has_waited:
                    return unfinished
            reset = _begin(target, mode, reason, automatic)
            if refusal := self._refusal(target, reset):
                raise NotSafeError(refusal)
            self._drive(self._job(reset, observe, target, asked=not automatic))
            if reset.step == "refused":
                raise NotSafeError(reset.outcome.removeprefix("not reset: "))
            return reset

    def recover(self, observe: Observe, agent_key: str) -> list[Reset]:
        """Take the agent's open reset further, or end it. If the agent is gone, end its deliveries too."""
        with self._holding(agent_key):
            target = observe()
            resets = self._open_resets(agent_key)
            for reset in resets:
                if target:
                    self._drive(self._job(reset, observe, target, asked=False))
                else:
                    self._close(reset, "failed", "the agent went away before its reset finished")
            if target is None:
                self._drop_deliveries(agent_key)
            return resets

    def deliver(self, observe: Observe) -> None:
        """Type the agent's next waiting text if that is safe now, or settle the one that is in flight."""
        if (target := observe()) is None:
            return
        with self._holding(target.seat.key):
            # An open reset decides whether its carry-over is sent, and nothing may overtake that.
            if not self._open_resets(target.seat.key):
                for delivery in self._deliveries(target.seat.key)[:1]:
                    contact = Contact(observe, target, self._stopping)
                    Courier(delivery, contact, self._data_folder, self._state).attempt()

    def _refusal(self, target: Target, reset: Reset) -> str | None:
        latest = latest_resets(self._state, reset.agent_key, reset.session_id or None, limit=1)
        if latest and latest[0].id != target.known_reset_id:
            return "it has just been reset"
        if refusal := "; ".join(filter(None, (target.obstacle, MODES[reset.mode].refusal(target)))):
            return refusal
        if any(
            each.kind == "carry_over" or each.step != "waiting" for each in self._deliveries(reset.agent_key)
        ):
            return "a note, task or message is still on its way to it"
        return None

    def _job(self, reset: Reset, observe: Observe, target: Target, asked: bool) -> Job:
        return Job(
            reset, Contact(observe, target, self._stopping), self._data_folder, self._state, asked=asked
        )

    def _drive(self, job: Job) -> None:
        reset, mode = job.reset, MODES[job.reset.mode]
        stages = mode.in_place if reset.in_place else mode.stages
        if not reset.id:
            reset.progress = stages[0].progress
            job.advance("ready")
        try:
            while True:
                stages[reset.stage].carry_out(job)
                if reset.stage + 1 == len(stages):
                    break
                reset.stage += 1
                reset.progress = stages[reset.stage].progress
                job.advance("ready")
        except ReroutedError as rerouted:
            job.report(str(rerouted))
            reset.in_place, reset.stage, reset.progress = False, 0, mode.stages[0].progress
            job.advance("ready")
            self._drive(job)
        except EndedError as ended:
            self._close(reset, ended.step, str(ended), ended.drop)
        except UsageError as too_long:
            self._close(reset, "failed", f"not reset: {too_long}")
        except (GoneError, NoPaneError, NoServerError) as gone:
            self._close(reset, "failed", str(gone))
            self._drop_deliveries(reset.agent_key)
        except (PausedError, TmuxError) as obstacle:
            if reset.progress != (progress := shown(f"{_WAITING}{obstacle}")):
                reset.progress = progress
                save_reset(self._state, reset)
                log(self._state, reset.agent_name, "warning", progress)
        else:
            self._close(reset, "done")

    def _close(self, reset: Reset, step: Step, ending: str = "", drop: bool = False) -> None:
        if reset.task_id is not None:
            release_task(Board(self._data_folder, reset.team_id), reset.agent_name, reset.task_id)
        reset.step, reset.progress = step, ""
        reset.outcome = shown("; ".join(filter(None, (reset.outcome, ending))))
        save_reset(self._state, reset, drop=drop)
        log(self._state, reset.agent_name, _LEVELS.get(step, "warning"), reset.outcome)

    def _drop_deliveries(self, agent_key: str) -> None:
        for delivery in self._deliveries(agent_key):
            close_for_gone_agent(delivery, self._data_folder, self._state)

    def _open_resets(self, agent_key: str) -> list[Reset]:
        return [reset for reset in open_resets(self._state) if reset.agent_key == agent_key]

    def _deliveries(self, agent_key: str) -> list[Delivery]:
        return [each for each in waiting_deliveries(self._state) if each.agent_key == agent_key]

    @contextmanager
    def _holding(self, agent_key: str) -> Iterator[None]:
        lock = agent_lock(self._data_folder, agent_key)
        if not lock.try_acquire():
            raise NotSafeError("a reset or a message is already under way")
        try:
            yield
        finally:
            lock.release()


def _begin(target: Target, mode: str, reason: str, automatic: bool) -> Reset:
    transcript = target.transcript
    return Reset(
        agent_key=target.seat.key,
        agent_name=target.name,
        socket_path=target.socket_path,
        harness=target.seat.harness.name,
        session_id=transcript.session_id if transcript else "",
        transcript_path=str(transcript.path) if transcript else "",
        transcript_offset=target.transcript_offset,
        mode=mode,
        in_place=MODES[mode].goes_in_place(target),
        reason=reason,
        automatic=automatic,
        tokens_before=target.context_tokens,
        team_id=target.team_id,
        started_at=time.time(),
    )


def outcome_of(reset: Reset) -> str:
    """What happened, for whoever asked for the reset. Anything short of proof is an error."""
    if reset.is_open:
        waiting = "; ".join(filter(None, (reset.outcome, reset.progress)))
        raise CoralError(f"{reset.agent_name}: {waiting}; coral-tui goes on from there while it runs")
    if reset.step != "done":
        raise CoralError(f"{reset.agent_name}: {reset.outcome}")
    return f"{reset.agent_name}: {reset.outcome}"
