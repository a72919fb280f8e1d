"""`coral-tui watch`: the supervisor, with a line for each thing that happens."""

import signal
import sys
import time
from argparse import Namespace
from contextlib import suppress
from queue import SimpleQueue
from typing import TextIO

from coral_tui import paths
from coral_tui.errors import CoralError
from coral_tui.settings import load_settings
from coral_tui.store.activity import activity_after, last_activity_id
from coral_tui.store.state import open_state
from coral_tui.supervisor.fleet import Fleet
from coral_tui.supervisor.service import Supervisor
from coral_tui.wording import counted, one_line


def run(arguments: Namespace) -> None:
    load_settings(paths.settings_file())
    narrator = _Narrator()
    fleets: SimpleQueue[Fleet | None] = SimpleQueue()
    for ending in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(ending, lambda *_: fleets.put(None))

    supervisor = Supervisor(arguments.socket)
    supervisor.start(fleets.put)
    try:
        while fleet := fleets.get():
            if fleet.status == "no_tmux":
                raise CoralError(fleet.problem)
            narrator.tell(fleet)
    finally:
        supervisor.stop()
    narrator.tell_activity()


class _Narrator:
    def __init__(self) -> None:
        self._state = open_state(paths.data_folder())
        self._told_id = last_activity_id(self._state)
        self._standing: set[str] = set()

    def tell(self, fleet: Fleet) -> None:
        """Say each standing fact once, when it starts to hold."""
        standing = [*fleet.notices, _headline(fleet)]
        for line in standing:
            if line not in self._standing:
                _say(fleet.time, line, sys.stderr)
        self._standing = set(standing)
        self.tell_activity()

    def tell_activity(self) -> None:
        with suppress(CoralError):  # the fleet's notices report a broken store
            for entry_id, entry in activity_after(self._state, self._told_id):
                self._told_id = entry_id
                about = f"{entry.agent_name}: " if entry.agent_name else ""
                _say(entry.time, about + entry.message + (f" | typed: {entry.typed}" if entry.typed else ""))


def _headline(fleet: Fleet) -> str:
    if fleet.status != "ready":
        return f"{fleet.problem}; waiting for it"
    if not fleet.acting:
        return "another supervisor acts on this tmux server; waiting to take over"
    armed = ", ".join(team.name for team in fleet.teams if team.armed)
    return f"watching {counted(len(fleet.agents), 'agent')}; " + (
        f"armed: {armed}" if armed else "no team is armed, so nothing is reset"
    )


def _say(when: float, line: str, stream: TextIO | None = None) -> None:
    print(time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(when)), one_line(line), file=stream, flush=True)
