"""Calls the person when an agent needs input, finishes, hits a usage limit or fails a reset."""

import logging
import os
import signal
import subprocess
import time
from collections.abc import Sequence
from contextlib import suppress
from threading import Event, Lock, Thread

from msgspec import Struct

from coral_tui.redact import redact
from coral_tui.settings import NoticeSettings
from coral_tui.supervisor.fleet import AgentView, Fleet
from coral_tui.tmux.messages import Client, list_clients, ring_bell, show_message
from coral_tui.tmux.server import NoServerError, TmuxError, TmuxServer
from coral_tui.wording import duration, one_line

_SETTLE_SECONDS = 3  # a state that is gone sooner needs nobody
_LONG_TURN_SECONDS = 30
_KEY_SECONDS = 2  # a dialog this soon after a key in its pane is that key's doing
_NAMED_AGENTS = 3
_NAME_CHARACTERS = 40
_DETAIL_CHARACTERS = 200
_POLL_SECONDS = 0.05

# For one agent and for several, the most urgent first.
_PHRASES = {
    "reset_failed": ("failed a reset", "failed a reset"),
    "needs_input": ("needs input", "need input"),
    "limited": ("hit a usage limit", "hit a usage limit"),
    "finished": ("finished", "finished"),
}

_log = logging.getLogger(__name__)


class Notice(Struct, frozen=True):
    event: str
    agent: str
    detail: str
    team: str = ""
    pane: str = ""
    since: float = 0

    def is_seen_by(self, client: Client) -> bool:
        """Whether the person at this client brought it about, or is already dealing with it."""
        return (
            self.event in ("needs_input", "finished")
            and client.pane_id == self.pane
            and client.client_activity >= int(self.since - _KEY_SECONDS)
        )


class _Track(Struct):
    """One agent's changes of state."""

    state: str
    since: float
    told: set[str]  # the states that need no more telling
    turn_started_at: float | None = None

    def advance(self, view: AgentView, now: float) -> Notice | None:
        if view.state == "unknown":  # a redraw neither starts nor ends anything
            return None
        if view.state != self.state:
            self.state, self.since = view.state, now
            # A limit holds while the person opens a menu or types.
            self.told &= set() if view.state in ("busy", "idle") else {"limited"}
        if view.resetting or view.state in ("limited", "exited"):
            self.turn_started_at = None
        elif view.state == "busy" and self.turn_started_at is None:
            self.turn_started_at = now
        if now - self.since < _SETTLE_SECONDS:
            return None

        if view.state in ("dialog", "limited") and view.state not in self.told:
            self.told.add(view.state)
            event = "needs_input" if view.state == "dialog" else "limited"
            return Notice(event, view.name, view.reason, view.team, view.pane, self.since)
        if view.state in ("idle", "draft") and self.turn_started_at is not None:
            seconds, self.turn_started_at = self.since - self.turn_started_at, None
            if seconds >= _LONG_TURN_SECONDS:
                detail = f"it worked for {duration(seconds)}"
                return Notice("finished", view.name, detail, view.team, view.pane, self.since)
        return None


class Notifier:
    """Its methods return at once. One thread, alive only while there is news, does the telling."""

    def __init__(
        self,
        server: TmuxServer,
        *,
        gather_seconds: float = 1,
        gap_seconds: float = 10,
        command_seconds: float = 10,
    ) -> None:
        self.problem: str | None = None  # what went wrong with the latest notice
        self._server = server
        self._gather_seconds, self._gap_seconds = gather_seconds, gap_seconds
        self._command_seconds = command_seconds
        self._settings = NoticeSettings()
        self._tracks: dict[str, _Track] | None = None
        self._views: Sequence[AgentView] = ()
        self._waiting: dict[tuple[str, str], Notice] = {}  # by agent and event
        self._lock, self._closing = Lock(), Event()
        self._teller: Thread | None = None

    def observe(self, fleet: Fleet, settings: NoticeSettings) -> None:
        if fleet.status != "ready":
            return
        with self._lock:
            self._adopt(settings)
            known, self._tracks, self._views = self._tracks, {}, fleet.agents
            for view in fleet.agents:
                track = (known or {}).get(view.key)
                track = track or _Track(view.state, fleet.time, {view.state} if known is None else set())
                self._tracks[view.key] = track
                if notice := track.advance(view, fleet.time):
                    self._add(view.key, notice)
            self._waiting = {key: each for key, each in self._waiting.items() if self._holds(*key)}

    def reset_failed(self, agent_name: str, outcome: str, settings: NoticeSettings) -> None:
        with self._lock:
            self._adopt(settings)
            team, pane = next(((v.team, v.pane) for v in self._views if v.name == agent_name), ("", ""))
            self._add(agent_name, Notice("reset_failed", agent_name, outcome, team, pane))

    def close(self) -> None:
        """Drop what is waiting, and end the user's command if it is running."""
        self._closing.set()
        if teller := self._teller:
            teller.join(1)

    def _adopt(self, settings: NoticeSettings) -> None:
        if settings != self._settings:
            self._settings, self.problem = settings, None

    def _holds(self, agent_key: str, event: str) -> bool:
        """A notice that has waited its turn may be stale: the dialog was answered, or the agent has gone."""
        if event not in ("needs_input", "limited"):
            return True
        track = (self._tracks or {}).get(agent_key)
        return track is not None and ("dialog" if event == "needs_input" else "limited") in track.told

    def _add(self, agent_key: str, notice: Notice) -> None:
        if notice.event in self._settings.on:
            self._waiting[agent_key, notice.event] = notice
            if self._teller is None:
                self._teller = Thread(target=self._tell_until_done, name="notices", daemon=True)
                self._teller.start()

    def _tell_until_done(self) -> None:
        pause_seconds = self._gather_seconds
        while not self._closing.wait(pause_seconds):
            with self._lock:
                settings = self._settings
                notices = [notice for notice in self._waiting.values() if notice.event in settings.on]
                self._waiting = {}
                if not notices:
                    self._teller = None
                    return
            try:
                pause_seconds = self._gap_seconds if self._tell(notices, settings) else self._gather_seconds
            except Exception as error:  # later notices must still go out
                _log.debug("a notice failed", exc_info=True)
                self.problem = f"A notice was not delivered: {error}"

    def _tell(self, notices: list[Notice], settings: NoticeSettings) -> bool:
        clients, problem = [], None
        try:
            with suppress(NoServerError):
                clients = list_clients(self._server)
        except TmuxError as error:
            problem = f"A notice did not reach tmux: {error}"
        notices = [notice for notice in notices if not any(map(notice.is_seen_by, clients))]
        if not notices:
            return False

        notices.sort(key=lambda notice: list(_PHRASES).index(notice.event))
        message = _message(notices)
        for client in clients:
            try:
                if settings.tmux:
                    show_message(self._server, client, f"coral-tui: {message}")
                if settings.bell:
                    ring_bell(client)
            except (TmuxError, OSError) as error:
                with suppress(TmuxError):
                    if any(each.client_name == client.client_name for each in list_clients(self._server)):
                        problem = f"A notice did not reach {client.client_name}: {error}"
        if settings.command:
            problem = self._run(settings.command, _variables(notices, message)) or problem
        self.problem = problem
        return True

    def _run(self, command: str, variables: dict[str, str]) -> str | None:
        """Run the user's command, and say what went wrong."""
        nothing, deadline = subprocess.DEVNULL, time.monotonic() + self._command_seconds
        with subprocess.Popen(
            command,
            shell=True,
            env=os.environ | variables,
            stdin=nothing,
            stdout=nothing,
            stderr=nothing,
            start_new_session=True,  # away from the TUI's terminal, and ended as a group
        ) as process:
            while (code := process.poll()) is None:
                if self._closing.wait(_POLL_SECONDS) or time.monotonic() > deadline:
                    os.killpg(process.pid, signal.SIGKILL)
                    return f"notices.command was stopped after {duration(self._command_seconds)}"
        hint = {126: " (not executable)", 127: " (not found)"}.get(code, "")
        return f"notices.command failed with exit code {code}{hint}" if code else None


def _plain(text: str, characters: int) -> str:
    return one_line(text)[:characters].encode(errors="replace").decode()


def _detail(notice: Notice) -> str:
    return _plain(redact(notice.detail), _DETAIL_CHARACTERS)


def _message(notices: Sequence[Notice]) -> str:
    parts = []
    for event, (one, several) in _PHRASES.items():
        if names := [_plain(notice.agent, _NAME_CHARACTERS) for notice in notices if notice.event == event]:
            more = f" and {len(names) - _NAMED_AGENTS} more" if len(names) > _NAMED_AGENTS else ""
            parts.append(f"{', '.join(names[:_NAMED_AGENTS])}{more} {several if names[1:] else one}")
    detail = "" if notices[1:] else _detail(notices[0])
    return "; ".join(parts) + (f": {detail}" if detail else "")


def _variables(notices: Sequence[Notice], message: str) -> dict[str, str]:
    first = notices[0]
    return {
        "CORAL_NOTICE_MESSAGE": message,
        "CORAL_NOTICE_COUNT": str(len(notices)),
        "CORAL_NOTICE_EVENT": first.event,
        "CORAL_NOTICE_AGENT": _plain(first.agent, _DETAIL_CHARACTERS),
        "CORAL_NOTICE_TEAM": _plain(first.team, _DETAIL_CHARACTERS),
        "CORAL_NOTICE_PANE": first.pane,
        "CORAL_NOTICE_DETAIL": _detail(first),
    }
