"""Carries out a round's decisions, each agent's in a thread of its own."""

import logging
import time
from collections.abc import Callable
from functools import partial
from math import inf
from pathlib import Path
from threading import Event, Thread

from coral_tui.errors import NotSafeError
from coral_tui.reset.executor import Executor
from coral_tui.reset.job import gave_way
from coral_tui.reset.target import Observe
from coral_tui.reset.texts import NUDGE
from coral_tui.store.journal import Reset, open_resets
from coral_tui.store.outbox import cancel_deliveries, waiting_deliveries
from coral_tui.store.state import open_state
from coral_tui.store.wakes import Wake, record_wake
from coral_tui.supervisor.finding import Finding, target_in
from coral_tui.supervisor.requests import queue_text

_RETRY_SECONDS = 5  # after work that was refused at the last moment, or that broke
_SETTLE_SECONDS = 1  # after work that ended, so that the next round has seen its effect
_RECOVERY_SECONDS = 5
STOP_SECONDS = 15  # long enough to finish a line that is half typed

_log = logging.getLogger(__name__)


class Actor:
    def __init__(
        self,
        data_folder: Path,
        stopping: Event,
        latest: Callable[[], list[Finding]],
        on_failed_reset: Callable[[str, str], None],
    ) -> None:
        self.problem: str | None = None
        self._state = open_state(data_folder)
        self._executor = Executor(data_folder, stopping)
        self._latest, self._on_failed_reset = latest, on_failed_reset
        self._jobs: dict[str, Thread] = {}
        self._resting_until: dict[str, float] = {}
        self._recovered_at = -inf

    def act(self, socket_path: str) -> None:
        now = time.monotonic()
        self._jobs = {
            key: job for key, job in self._jobs.items() if job.is_alive() or now < self._resting_until[key]
        }
        for key in self._resting_until.keys() - self._jobs.keys():
            del self._resting_until[key]
        if now - self._recovered_at > _RECOVERY_SECONDS:
            self._recovered_at = now
            self._recover(socket_path)
        for finding in self._latest():
            key, decision = finding.view.key, finding.decision
            if _has_needless_nudge(finding) and key not in self._jobs:
                cancel_deliveries(self._state, key, "nudge")
            elif decision.action == "reset":
                self._launch(key, partial(self._reset, finding))
            elif decision.action == "wake":
                self._launch(key, partial(self._wake, finding))
            elif decision.action == "deliver":
                self._launch(key, self._executor.deliver)

    def finish(self) -> None:
        for job in self._jobs.values():
            job.join(STOP_SECONDS)

    def _recover(self, socket_path: str) -> None:
        """Take up whatever a crash left half done, and close what was meant for agents that are gone."""
        for key in {
            reset.agent_key for reset in open_resets(self._state) if reset.socket_path == socket_path
        }:
            self._launch(key, partial(self._take_up, key))
        present = {finding.view.key for finding in self._latest()}
        for delivery in waiting_deliveries(self._state):
            key = delivery.agent_key
            if delivery.socket_path == socket_path and key not in present:
                self._launch(key, partial(self._take_up, key))
            elif delivery.step != "waiting" and key in present:
                self._launch(key, self._executor.deliver)

    def _reset(self, finding: Finding, observe: Observe) -> None:
        reset = self._executor.run(observe, finding.decision.mode, finding.decision.cause, True)
        if reset.mode == "next-task" and reset.step != "failed":
            record_wake(self._state, finding.record.member, Wake(0, time.time()))
        self._tell_if_failed(reset)

    def _take_up(self, agent_key: str, observe: Observe) -> None:
        for reset in self._executor.recover(observe, agent_key):
            self._tell_if_failed(reset)

    def _tell_if_failed(self, reset: Reset) -> None:
        if reset.step == "failed" and not gave_way(reset):
            self._on_failed_reset(reset.agent_name, reset.outcome)

    def _wake(self, finding: Finding, observe: Observe) -> None:
        record_wake(
            self._state, finding.record.member, Wake(finding.record.standing.last_unread_id, time.time())
        )
        queue_text(self._state, finding, NUDGE, "nudge")

    def _launch(self, agent_key: str, work: Callable[[Observe], object]) -> None:
        def job() -> None:
            rest_seconds = _RETRY_SECONDS
            try:
                work(lambda: target_in(self._latest(), agent_key))
                rest_seconds, self.problem = _SETTLE_SECONDS, None
            except NotSafeError:
                pass
            except Exception as error:  # the journal keeps the work, and recovery will settle it
                _log.debug("work on an agent failed", exc_info=True)
                self.problem = f"A reset or a message was interrupted: {error}"
            self._resting_until[agent_key] = time.monotonic() + rest_seconds

        if agent_key not in self._jobs:
            self._resting_until[agent_key] = inf
            self._jobs[agent_key] = Thread(target=job, name=f"agent {agent_key}", daemon=True)
            self._jobs[agent_key].start()


def _has_needless_nudge(finding: Finding) -> bool:
    view = finding.view
    wanted = view.unread_messages and view.armed and not (view.excluded or view.snoozed_until)
    return not wanted and any(
        (each.kind, each.step) == ("nudge", "waiting") for each in finding.record.deliveries
    )
