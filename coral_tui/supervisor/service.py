"""The supervisor that the TUI and `watch` host: survey, act, publish, twice a second."""

import logging
import os
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from threading import Event, Thread

from coral_tui import paths
from coral_tui.errors import CoralError, NotSafeError
from coral_tui.history.library import Library
from coral_tui.reset.executor import Executor, outcome_of
from coral_tui.settings import Settings, load_settings, save_setting
from coral_tui.store.activity import Activity, log_activity, recent_activity
from coral_tui.store.journal import open_resets
from coral_tui.store.locks import Lock, server_lock
from coral_tui.store.state import open_state
from coral_tui.supervisor.changes import FolderChanges
from coral_tui.supervisor.fleet import Fleet
from coral_tui.supervisor.indexing import BackgroundIndexer
from coral_tui.supervisor.survey import DISARMED, Finding, Survey, named
from coral_tui.tmux.server import NoServerError, TmuxError, TmuxMissingError, TmuxServer
from coral_tui.tmux.sessions import set_armed, show_pane
from harnesses.files import Environ

_ROUND_SECONDS = 0.5
_RETRY_SECONDS = 10  # after a reset that was refused at the last moment
_RECOVERY_SECONDS = 5
_STOP_SECONDS = 15  # long enough to finish a line that is half typed

_log = logging.getLogger(__name__)


class Supervisor:
    def __init__(
        self,
        socket: str | None = None,
        settings_path: Path | None = None,
        data_folder: Path | None = None,
        environ: Environ = os.environ,
    ) -> None:
        """`environ` says whose home holds the transcripts that history covers."""
        self._environ = environ
        self._server = TmuxServer(socket)
        self._settings_path = settings_path or paths.settings_file()
        self._data_folder = data_folder or paths.data_folder()
        self._state = open_state(self._data_folder)
        self._stopping, self._wake = Event(), Event()
        self._executor = Executor(self._data_folder, self._stopping)
        self._indexer = BackgroundIndexer(self._data_folder, self._settings_path, environ)
        self._findings: list[Finding] = []
        self._jobs: dict[str, tuple[Thread, float]] = {}
        self._job_problem: str | None = None
        self._lock: Lock | None = None
        self._recovered_at = -float("inf")
        self._thread: Thread | None = None

    def start(self, on_fleet: Callable[[Fleet], None]) -> None:
        self._thread = Thread(target=self._supervise, args=(on_fleet,), name="supervisor", daemon=True)
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        self._wake.set()
        if self._thread:
            self._thread.join(_STOP_SECONDS)

    def reset(self, agent_key: str) -> str:
        try:
            return reset_on_request(self._executor, named(self._findings, agent_key))
        finally:
            self._wake.set()

    def arm(self, team: str, armed: bool) -> None:
        pane = next((each.pane for each in self._findings if each.view.team == team), None)
        if pane is None:
            raise CoralError(f"team {team} has no agents now")
        set_armed(self._server, pane.session_id, self.settings().for_team(team).policy if armed else DISARMED)
        self._note(f"team {team} {'armed' if armed else 'disarmed'} for this tmux session")

    def jump(self, agent_key: str) -> list[str] | None:
        return show_pane(self._server, named(self._findings, agent_key).pane)

    def activity(self, limit: int) -> list[Activity]:
        return recent_activity(self._state, limit)

    def history(self) -> Library:
        return Library(self._data_folder, self._environ, self._settings_path)

    def settings(self) -> Settings:
        return load_settings(self._settings_path)

    def save_setting(self, team: str | None, key: str, text: str | None) -> None:
        save_setting(self._settings_path, team, key, text)
        self._note(f"{key} {'unset' if text is None else f'set to {text}'} for {team or 'all teams'}")

    def _note(self, message: str) -> None:
        self._wake.set()
        log_activity(self._state, Activity(time.time(), "", "info", message))

    def _supervise(self, on_fleet: Callable[[Fleet], None]) -> None:
        changes = FolderChanges()
        survey = Survey(self._server, self._settings_path, self._data_folder, changes)
        try:
            while not self._stopping.is_set():
                self._wake.clear()
                on_fleet(self._round(survey, changes))
                # Waiting starts when the round ends, so a slow tmux never has polls queued behind it.
                self._wake.wait(_ROUND_SECONDS)
        finally:
            for job, _ in self._jobs.values():
                job.join(_STOP_SECONDS)
            self._step_down()
            self._indexer.close()
            changes.close()

    def _round(self, survey: Survey, changes: FolderChanges) -> Fleet:
        try:
            self._findings = survey.take()
        except (TmuxMissingError, NoServerError) as error:
            self._findings = []
            self._step_down()
            missing = isinstance(error, TmuxMissingError)
            return Fleet(time=time.time(), status="no_tmux" if missing else "no_server", problem=str(error))
        except Exception as error:  # it runs unattended: say what went wrong, and try again
            _log.debug("a round failed", exc_info=True)
            problem = str(error) if isinstance(error, TmuxError) else f"{type(error).__name__}: {error}"
            agents = tuple(finding.view for finding in self._findings)
            return Fleet(
                time=time.time(),
                status="stalled" if isinstance(error, TmuxError) else "failed",
                problem=problem,
                agents=agents,
                acting=bool(self._lock),
            )

        notices = [f"Automatic resets are paused: {problem}" for problem in survey.problems]
        try:
            if self._take_charge(survey.socket_path):
                self._act(survey.socket_path)
                self._indexer.tend([finding.transcript_offset for finding in self._findings])
        except CoralError as error:
            notices = notices or [f"Automatic resets are paused: {error}"]
        return Fleet(
            time=time.time(),
            status="ready",
            acting=self._lock is not None,
            agents=tuple(finding.view for finding in self._findings),
            teams=survey.teams(self._findings),
            notices=(*notices, *filter(None, (self._job_problem, self._indexer.notice, changes.notice))),
        )

    def _take_charge(self, socket_path: str) -> bool:
        if self._lock is None and (lock := server_lock(self._data_folder, socket_path)).try_acquire():
            self._lock = lock
        return self._lock is not None

    def _step_down(self) -> None:
        if self._lock:
            self._lock.release()
            self._lock = None

    def _act(self, socket_path: str) -> None:
        now = time.monotonic()
        self._jobs = {
            key: (job, started)
            for key, (job, started) in self._jobs.items()
            if job.is_alive() or now - started < _RETRY_SECONDS
        }
        if now - self._recovered_at > _RECOVERY_SECONDS:
            self._recovered_at = now
            found = {finding.view.key: finding for finding in self._findings}
            for key in {
                reset.agent_key for reset in open_resets(self._state) if reset.socket_path == socket_path
            }:
                seat, armed = (found[key].seat, found[key].view.armed) if key in found else (None, False)
                self._launch(key, self._executor.recover, seat, key, armed)
        for finding in self._findings:
            if finding.decision.reset:
                reset = finding.as_reset(automatic=True)
                self._launch(reset.agent_key, self._executor.run, finding.seat, reset, finding.known_reset_id)

    def _launch(self, agent_key: str, work: Callable[..., object], *arguments: object) -> None:
        def job() -> None:
            try:
                with suppress(NotSafeError):
                    work(*arguments)
                self._job_problem = None
            except Exception as error:  # the journal keeps the reset, and recovery will settle it
                _log.debug("a reset failed", exc_info=True)
                self._job_problem = f"A reset was interrupted: {error}"
            self._wake.set()

        if agent_key not in self._jobs:
            self._jobs[agent_key] = (
                Thread(target=job, name=f"reset {agent_key}", daemon=True),
                time.monotonic(),
            )
            self._jobs[agent_key][0].start()


def reset_on_request(executor: Executor, finding: Finding) -> str:
    try:
        # With a reset open, the executor either refuses or finishes what a crash left.
        if finding.view.refusal and not finding.view.resetting:
            raise NotSafeError(finding.view.refusal)
        return outcome_of(
            executor.run(finding.seat, finding.as_reset(automatic=False), finding.known_reset_id)
        )
    except NotSafeError as refusal:
        raise NotSafeError(f"{finding.view.name} was not reset: {refusal}") from None
