"""The demo's private tmux server and temporary home, which are gone when it ends."""

import os
import socket as sockets
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from coral_tui.demo.cast import Part
from coral_tui.demo.launch import prepare_agent
from coral_tui.errors import CoralError, UsageError
from coral_tui.tmux.server import TmuxError, TmuxServer

_START_SECONDS = 60
_STOP_SECONDS = 3
_POLL_SECONDS = 0.05
_NO_USER_CONFIG = ("-f", os.devnull)
_PANE_SIZE = ("-x", "80", "-y", "24")
# Inside the user's own tmux, the usual prefix key never reaches this server.
_WAY_BACK = (
    *("bind-key", "-n", "C-q", "detach-client", ";"),
    *("set-option", "-g", "status-left-length", "20", ";"),
    *("set-option", "-g", "status-right", "simulated agents: Ctrl+Q leaves "),
)


class Stage(NamedTuple):
    server: TmuxServer
    socket: str
    home: Path


@contextmanager
def staged(parts: Sequence[Part], socket: str | None) -> Iterator[Stage]:
    with ExitStack() as cleanup:
        # A socket's path holds about 100 bytes, and TMPDIR can take most of them.
        folder = tempfile.TemporaryDirectory(prefix="coral-demo-", dir="/tmp", ignore_cleanup_errors=True)
        home = Path(cleanup.enter_context(folder)).resolve()
        path = Path(socket).absolute() if socket else home / "tmux"
        _refuse_unless_free(path)
        stage = Stage(TmuxServer(str(path)), str(path), home)

        # If we are killed outright, this closes, the agents exit, and tmux follows them.
        lifeline = home / "lifeline"
        os.mkfifo(lifeline)
        cleanup.callback(os.close, os.open(lifeline, os.O_RDWR))
        cleanup.callback(_stop, stage)
        _start(stage, [part._replace(script=part.script._replace(lifeline=str(lifeline))) for part in parts])
        yield stage


def _refuse_unless_free(path: Path) -> None:
    if not os.access(path.parent, os.W_OK) or not path.parent.is_dir():
        raise UsageError(f"cannot make a socket in {path.parent}: give --socket a path in a folder of yours")
    if not os.path.lexists(path):
        return
    # tmux leaves its socket file behind, so a dead one is free.
    if path.is_socket():
        with sockets.socket(sockets.AF_UNIX) as probe, suppress(OSError):
            try:
                probe.connect(str(path))
            except ConnectionRefusedError:
                return
    raise UsageError(
        f"{path} is in use, and the demo needs a tmux server of its own: give --socket a new path"
    )


def _start(stage: Stage, parts: Sequence[Part]) -> None:
    teams: set[str] = set()
    for part in parts:
        folder, cwd = stage.home / "agents" / part.name, stage.home / "work" / part.name
        command = prepare_agent(part.script, folder, stage.home, cwd)
        if part.team in teams:
            where = ["new-window", "-t", f"={part.team}:"]
        else:
            where = ["new-session", "-s", part.team, *_PANE_SIZE]
        stage.server.run(*_NO_USER_CONFIG, *where, "-d", "-n", part.name, "-c", str(cwd), *command)
        teams.add(part.team)
    stage.server.run(*_WAY_BACK, ";", "set-environment", "-g", "HOME", str(stage.home))
    if not _wait(lambda: _running_agents(stage) == len(parts), _START_SECONDS):
        raise CoralError(f"only {_running_agents(stage)} of {len(parts)} simulated agents started")


def _stop(stage: Stage) -> None:
    with suppress(TmuxError):
        stage.server.run("kill-server")
        _wait(lambda: not _running_agents(stage), _STOP_SECONDS)
    with suppress(OSError):
        os.unlink(stage.socket)


def _running_agents(stage: Stage) -> int:
    return len(list(stage.home.glob(".claude/sessions/*.json")))


def _wait(condition: Callable[[], bool], seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while not condition() and time.monotonic() < deadline:
        time.sleep(_POLL_SECONDS)
    return condition()
