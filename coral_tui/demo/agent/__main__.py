"""Runs one simulated agent on this terminal. Its arguments are its own folder and its working folder."""

import json
import os
import select
import signal
import sys
import termios
import tty
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from coral_tui.demo.agent.agent import Agent
from coral_tui.demo.agent.keyboard import Keyboard
from coral_tui.demo.agent.script import CONTROL_PIPE, LOG_FILE, SCRIPT_FILE, Script
from coral_tui.demo.agent.session import StatusFile

_STDIN = 0
_READ_BYTES = 65536
# The alternate screen, bracketed paste, no cursor and no wrapping; then all of that undone.
_ENTER_SCREEN = "\x1b[?1049h\x1b[?2004h\x1b[?25l\x1b[?7l\x1b]2;✳ Simulated agent\x07"
_LEAVE_SCREEN = "\x1b[?7h\x1b[?25h\x1b[?2004l\x1b[?1049l"


def main(folder: Path, cwd: Path) -> None:
    os.chdir(cwd)
    script = Script(**json.loads((folder / SCRIPT_FILE).read_text()))
    config_folder = Path(os.environ["CLAUDE_CONFIG_DIR"])
    handlers: dict[int, Callable[[bytes], object]] = {_signal_pipe(): lambda _: None}
    if script.lifeline:
        handlers[os.open(script.lifeline, os.O_RDONLY | os.O_NONBLOCK)] = lambda _: None

    def log(kind: str, value: object) -> None:
        if script.log:
            with (folder / LOG_FILE).open("a") as file:
                file.write(json.dumps([kind, value]) + "\n")

    log("started", os.getpid())
    agent, status_file = Agent(script, config_folder), StatusFile(config_folder)
    cues = [*script.opening, ("change", {})]  # the last one tells the log that the agent is up
    handlers[_STDIN] = Keyboard(agent, log).receive
    handlers[os.open(folder / CONTROL_PIPE, os.O_RDWR)] = lambda data: cues.extend(
        map(json.loads, data.splitlines())
    )
    try:
        with _full_screen():
            while True:
                for cue in cues:
                    agent.play(cue)
                wait_seconds = agent.timers.run(blocking=False)
                status_file.publish(agent.session.session_id, agent.status)
                _write(agent.view.draw(agent.box.shown, *os.get_terminal_size()))
                while cues:
                    log("played", cues.pop(0))
                for ready in select.select(list(handlers), [], [], wait_seconds)[0]:
                    handlers[ready](os.read(ready, _READ_BYTES) or sys.exit())
    finally:
        status_file.remove()


def _signal_pipe() -> int:
    """Becomes readable on a resize, so that the loop draws again."""
    readable, writable = os.pipe()
    os.set_blocking(writable, False)
    signal.set_wakeup_fd(writable)
    signal.signal(signal.SIGWINCH, lambda *_: None)
    for ending in (signal.SIGHUP, signal.SIGTERM):
        signal.signal(ending, lambda *_: sys.exit())
    return readable


@contextmanager
def _full_screen() -> Iterator[None]:
    modes = termios.tcgetattr(_STDIN)

    def enter() -> None:
        tty.setraw(_STDIN, termios.TCSANOW)
        _write(_ENTER_SCREEN)

    def leave() -> None:
        with suppress(OSError, termios.error):  # The pane may have closed.
            termios.tcsetattr(_STDIN, termios.TCSANOW, modes)
            _write(_LEAVE_SCREEN)

    def suspend(*_: object) -> None:
        leave()
        # Unlike SIGSTOP, this does nothing where no shell could bring the agent back.
        signal.signal(signal.SIGTSTP, signal.SIG_DFL)
        signal.raise_signal(signal.SIGTSTP)
        signal.signal(signal.SIGTSTP, suspend)
        enter()

    signal.signal(signal.SIGTSTP, suspend)
    enter()
    try:
        yield
    finally:
        leave()


def _write(text: str) -> None:
    sys.stdout.buffer.write(text.encode(errors="replace"))
    sys.stdout.buffer.flush()


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
