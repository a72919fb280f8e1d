"""The supervisor's thread: survey, act, publish, twice a second."""

import logging
import time
from collections.abc import Callable
from pathlib import Path
from threading import Event

from msgspec import structs

from coral_tui.errors import CoralError
from coral_tui.store.locks import Lock, server_lock
from coral_tui.supervisor.actor import Actor
from coral_tui.supervisor.changes import FolderChanges
from coral_tui.supervisor.finding import Finding
from coral_tui.supervisor.fleet import Fleet
from coral_tui.supervisor.indexing import BackgroundIndexer
from coral_tui.supervisor.notices import Notifier
from coral_tui.supervisor.ordering import OrderKeeper
from coral_tui.supervisor.survey import Survey
from coral_tui.teams.relay import Relay
from coral_tui.tmux.server import NoServerError, TmuxError, TmuxMissingError, TmuxServer
from harnesses.files import Environ

_ROUND_SECONDS = 0.5

_log = logging.getLogger(__name__)


class Loop:
    def __init__(self, server: TmuxServer, settings_path: Path, data_folder: Path, environ: Environ) -> None:
        self.findings: list[Finding] = []
        self.stopping, self.hurry = Event(), Event()
        self._data_folder = data_folder
        self._changes = FolderChanges()
        self._survey = Survey(server, settings_path, data_folder, self._changes)
        self._actor = Actor(data_folder, self.stopping, lambda: self.findings, self._tell_of_failed_reset)
        self._indexer = BackgroundIndexer(data_folder, settings_path, environ)
        self._notifier = Notifier(server)
        self._relay = Relay(data_folder, settings_path)
        self._orders = OrderKeeper(data_folder)
        self._lock: Lock | None = None

    def run(self, on_fleet: Callable[[Fleet], None]) -> None:
        try:
            while not self.stopping.is_set():
                self.hurry.clear()
                on_fleet(self._round())
                # Waiting starts when the round ends, so a slow tmux never has polls queued behind it.
                self.hurry.wait(_ROUND_SECONDS)
        finally:
            self._actor.finish()
            self._step_down()
            self._indexer.close()
            self._notifier.close()
            self._changes.close()

    def _round(self) -> Fleet:
        try:
            self.findings = self._survey.take()
            fleet = self._fleet(self._take_charge())
            if fleet.acting:
                self._notifier.observe(fleet, self._survey.settings.current.notices)
        except (TmuxMissingError, NoServerError) as error:
            self.findings = []
            self._step_down()
            missing = isinstance(error, TmuxMissingError)
            return Fleet(time=time.time(), status="no_tmux" if missing else "no_server", problem=str(error))
        except TmuxError as error:
            return structs.replace(self._fleet(None), status="stalled", problem=str(error))
        except Exception as error:  # it runs unattended: say what went wrong, and try again
            _log.debug("a round failed", exc_info=True)
            return structs.replace(
                self._fleet(None), status="failed", problem=f"{type(error).__name__}: {error}"
            )
        return fleet

    def _take_charge(self) -> str | None:
        """Act, unless another supervisor does. Returns what kept it from that."""
        socket_path = self._survey.socket_path
        try:
            if self._lock is None and (lock := server_lock(self._data_folder, socket_path)).try_acquire():
                self._lock = lock
            if self._lock:
                self._relay.apply_waiting()
                self._orders.keep(self.findings, socket_path)
                self._actor.act(socket_path)
                self._indexer.tend([finding.target.transcript_offset for finding in self.findings])
        except CoralError as error:
            return str(error)
        return None

    def _step_down(self) -> None:
        if self._lock:
            self._orders.withdraw()
            self._lock.release()
            self._lock = None

    def _fleet(self, failure: str | None) -> Fleet:
        problems = self._survey.problems or ([failure] if failure else [])
        paused = [f"Automatic resets are paused: {problem}" for problem in problems]
        troubles = (self._actor.problem, self._notifier.problem, self._indexer.notice, self._changes.notice)
        return Fleet(
            time=time.time(),
            status="ready",
            acting=self._lock is not None,
            agents=tuple(finding.view for finding in self.findings),
            teams=self._survey.teams,
            notices=(*paused, *filter(None, troubles)),
        )

    def _tell_of_failed_reset(self, agent_name: str, outcome: str) -> None:
        self._notifier.reset_failed(agent_name, outcome, self._survey.settings.current.notices)
