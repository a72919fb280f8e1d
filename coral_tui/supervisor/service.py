"""The supervisor that the TUI and `watch` host, and what a person can ask of it."""

import os
import time
from collections.abc import Callable
from pathlib import Path
from threading import Thread

from coral_tui import paths
from coral_tui.errors import CoralError, UsageError
from coral_tui.history.library import Library
from coral_tui.reset.executor import Executor
from coral_tui.settings import Settings, check_agent_name, load_settings, save_agent, save_rules, save_setting
from coral_tui.store.activity import Activity, log_activity, recent_activity
from coral_tui.store.journal import Note, notes_of
from coral_tui.store.outbox import cancel_deliveries
from coral_tui.store.state import open_state
from coral_tui.supervisor import arming, requests
from coral_tui.supervisor.actor import STOP_SECONDS
from coral_tui.supervisor.finding import Finding, named, target_in
from coral_tui.supervisor.fleet import Fleet, Preview, ResetPlan
from coral_tui.supervisor.loop import Loop
from coral_tui.supervisor.previews import preview
from coral_tui.teams import roster
from coral_tui.teams.board import Board
from coral_tui.tmux.server import TmuxServer
from coral_tui.tmux.sessions import show_pane
from coral_tui.wording import duration
from harnesses.files import Environ


class Supervisor:
    """The `Controls` of this machine."""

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
        self._loop = Loop(self._server, self._settings_path, self._data_folder, environ)
        self._thread: Thread | None = None

    def start(self, on_fleet: Callable[[Fleet], None]) -> None:
        self._thread = Thread(target=self._loop.run, args=(on_fleet,), name="supervisor", daemon=True)
        self._thread.start()

    def stop(self) -> None:
        self._loop.stopping.set()
        self._loop.hurry.set()
        if self._thread:
            self._thread.join(STOP_SECONDS)

    def reset_plans(self, agent_key: str) -> list[ResetPlan]:
        return requests.reset_plans(self._agent(agent_key))

    def reset(self, agent_key: str, mode: str) -> str:
        executor, finding = Executor(self._data_folder, self._loop.stopping), self._agent(agent_key)
        return requests.reset_on_request(
            executor, finding, lambda: target_in(self._loop.findings, agent_key), mode
        )

    def preview(self, agent_key: str, mode: str) -> Preview:
        return preview(self._agent(agent_key).target, mode, self._data_folder)

    def send(self, agent_key: str, text: str) -> None:
        requests.queue_text(self._state, self._agent(agent_key), text, "message")
        self._loop.hurry.set()

    def cancel_sends(self, agent_key: str) -> int:
        return cancel_deliveries(self._state, agent_key, "message")

    def notes(self, agent_key: str) -> list[Note]:
        return notes_of(self._state, agent_key, self._agent(agent_key).view.name)

    def board(self, team: str) -> Board:
        return Board(self._data_folder, self._team(team)[0].record.member.team_id, self._settings_path)

    def edit_agent(self, agent_key: str, *, name: str, team: str, orchestrator: bool, excluded: bool) -> None:
        finding, name = self._agent(agent_key), check_agent_name(name)
        member, session = finding.record.member, finding.pane.session_name
        board, team = Board(self._data_folder, member.team_id), team.strip() or session
        if team != member.team and (task := board.task_of(member.name)):
            raise UsageError(
                f"{member.name} holds task {task.id} of team {member.team}: finish or release it first"
            )
        with roster.renaming(self._state, agent_key, name):
            save_agent(
                self._settings_path,
                member.name,
                name,
                team="" if team == session else team,
                orchestrator=orchestrator,
                exclude=excluded,
            )
        if name != member.name:
            board.rename(member.name, name)
        self._note(f"{member.name} was edited" if name == member.name else f"{member.name} is now {name}")

    def snooze(self, agent_key: str, seconds: float) -> None:
        roster.snooze(self._state, agent_key, time.time() + seconds if seconds else None)
        name = self._agent(agent_key).view.name
        self._note(
            f"{name} is snoozed for {duration(seconds)}" if seconds else f"{name} is no longer snoozed"
        )

    def save_rules(self, team: str, rules: str) -> None:
        save_rules(self._settings_path, team, rules)
        self._note(f"the rules of team {team} were saved")

    def arm(self, team: str, armed: bool) -> None:
        policy = self.settings().for_team(team).policy if armed else None
        arming.choose(self._server, team, [finding.pane for finding in self._team(team)], policy)
        self._note(f"team {team} {'armed' if armed else 'disarmed'} for this tmux session")

    def jump(self, agent_key: str) -> list[str] | None:
        return show_pane(self._server, self._agent(agent_key).pane)

    def activity(self, limit: int) -> list[Activity]:
        return recent_activity(self._state, limit)

    def history(self) -> Library:
        return Library(self._data_folder, self._environ, self._settings_path)

    def settings(self) -> Settings:
        return load_settings(self._settings_path)

    def save_setting(self, team: str | None, key: str, text: str | None) -> None:
        save_setting(self._settings_path, team, key, text)
        self._note(f"{key} {'unset' if text is None else f'set to {text}'} for {team or 'all teams'}")

    def _agent(self, agent_key: str) -> Finding:
        return named(self._loop.findings, agent_key)

    def _team(self, name: str) -> list[Finding]:
        if members := [finding for finding in self._loop.findings if finding.view.team == name]:
            return members
        raise CoralError(f"team {name} has no agents now")

    def _note(self, message: str) -> None:
        log_activity(self._state, Activity(time.time(), "", "info", message))
        self._loop.hurry.set()
