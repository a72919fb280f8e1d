"""Finds agents in the process table, and says whether one still has the keyboard."""

import os
import shutil
import subprocess
import sys
from collections import defaultdict, deque
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import psutil

from harnesses.contract import Harness, Process


class ProcessTree:
    """The process table at one moment."""

    def __init__(self) -> None:
        self._children: dict[int, list[int]] = defaultdict(list)
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                self._children[process.ppid()].append(process.pid)

    def find_agent(self, pane_pid: int, harnesses: Sequence[Harness]) -> tuple[Harness, Process] | None:
        """The agent that has the pane's keyboard, else one that is suspended there.

        An agent's own children are never searched: what it starts is its business.
        """
        found, waiting = [], deque([pane_pid])
        while waiting:
            pid = waiting.popleft()
            with suppress(psutil.Error):
                process = psutil.Process(pid)
                name, argv = process.name(), tuple(process.cmdline())
                harness = _recognise(name, argv, harnesses)
                if harness is None and argv and _is_linked_to_its_program(process, argv[0]):
                    argv = (process.exe(), *argv[1:])
                    harness = _recognise(name, argv, harnesses)
                if harness is None:
                    waiting += self._children[pid]
                # One on another terminal, say inside an editor, would not get what we type in the pane.
                elif _terminal_groups(pid)[0] == _terminal_groups(pane_pid)[0]:
                    found.append((harness, _describe(process, name, argv)))
        return max(found, key=lambda agent: has_keyboard(agent[1]), default=None)


def _recognise(name: str, argv: Sequence[str], harnesses: Sequence[Harness]) -> Harness | None:
    return next((harness for harness in harnesses if harness.recognises(name, argv)), None)


def _is_linked_to_its_program(process: psutil.Process, called: str) -> bool:
    """A person may start an agent through a link with another name."""
    try:
        command = os.path.join(process.cwd(), called) if "/" in called else called
        found = shutil.which(command, path=process.environ().get("PATH"))
        return found is not None and os.path.realpath(found) == process.exe()
    except psutil.AccessDenied:
        return False


def _describe(process: psutil.Process, name: str, argv: tuple[str, ...]) -> Process:
    def open_files() -> list[Path]:
        try:
            return [Path(file.path) for file in process.open_files()]
        except psutil.Error:
            return []

    return Process(
        process.pid, process.create_time(), name, argv, Path(process.cwd()), process.environ(), open_files
    )


def is_running(process: Process) -> bool:
    return _status(process) not in (psutil.STATUS_DEAD, psutil.STATUS_ZOMBIE)


def is_alive(agent_key: str) -> bool:
    """Whether the process that a `Seat.key` names is still there."""
    pid, _, started_at = agent_key.partition("@")
    return is_running(Process(int(pid), float(started_at), "", (), Path(), {}))


def has_keyboard(process: Process) -> bool:
    if _status(process) in (psutil.STATUS_DEAD, psutil.STATUS_ZOMBIE, psutil.STATUS_STOPPED):
        return False
    _, own_group, foreground_group = _terminal_groups(process.pid)
    return own_group == foreground_group != ""


def _status(process: Process) -> str:
    try:
        current = psutil.Process(process.pid)
        with current.oneshot():
            # A pid can be used again. The start time wobbles a little when the clock is set.
            same = abs(current.create_time() - process.started_at) < 2
            return current.status() if same else psutil.STATUS_DEAD
    except psutil.Error:
        return psutil.STATUS_DEAD


def _terminal_groups(pid: int) -> tuple[str, str, str]:
    """A process's terminal, its process group, and the terminal's foreground group, which psutil lacks."""
    with suppress(OSError, ValueError, subprocess.SubprocessError):
        if sys.platform == "linux":
            fields = Path(f"/proc/{pid}/stat").read_text(errors="replace").rpartition(")")[2].split()
            _, _, own_group, _, terminal, foreground_group = fields[:6]
        else:
            ask = ["ps", "-o", "tty=", "-o", "pgid=", "-o", "tpgid=", "-p", str(pid)]
            terminal, own_group, foreground_group = subprocess.check_output(ask, text=True, timeout=5).split()
        return terminal, own_group, foreground_group
    return "", "", ""
