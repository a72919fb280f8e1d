"""The real supervisor and TUI, over simulated agents."""

import shlex
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from coral_tui.demo.cast import ARMED_TEAM, cast
from coral_tui.demo.stage import Stage, staged
from coral_tui.errors import UsageError
from coral_tui.tmux.server import NoServerError, TmuxStalledError
from coral_tui.wording import counted

MAX_AGENTS = 200

_QUIET_SECONDS = 10
_SETTINGS = f"""\
[reset]
quiet_seconds = {_QUIET_SECONDS}

[teams.{ARMED_TEAM}.reset]
auto = true
"""
_BANNER = "Simulated demo: watch checkout reset"
_ENDING_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
_SERVER_CHECK_SECONDS = 2


class _Ended(SystemExit):
    """A signal asked us to end. asyncio lets a SystemExit through, where it would log anything else."""


def run_demo(agents: int, headless: bool, socket: str | None) -> None:
    if not 1 <= agents <= MAX_AGENTS:
        raise UsageError(f"the demo runs 1 to {MAX_AGENTS} agents, not {agents}")
    if not headless and not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise UsageError("the demo needs a terminal: run it in one, or add --headless")
    with _ending_on_signals(), staged(cast(agents), socket) as stage:
        if headless:
            _run_headless(stage, agents)
        else:
            _run_tui(stage)
        _ignore_signals()


def _run_tui(stage: Stage) -> None:
    # Slow to import, and a headless demo needs neither.
    from coral_tui.supervisor.service import Supervisor
    from coral_tui.tui.app import run_app

    settings_path = stage.home / "config.toml"
    settings_path.write_text(_SETTINGS)
    supervisor = Supervisor(stage.socket, settings_path, stage.home / "data", {"HOME": str(stage.home)})
    run_app(supervisor, banner=_BANNER)


def _run_headless(stage: Stage, agents: int) -> None:
    socket = shlex.quote(stage.socket)
    print(
        f"Running {counted(agents, 'simulated agent')} until Ctrl+C. No team is armed. In another terminal:\n"
        f"  coral-tui --socket {socket}\n"
        f"  coral-tui --socket {socket} status\n"
        f"  coral-tui --socket {socket} reset checkout\n"
        f"  tmux -S {socket} attach",
        flush=True,
    )
    with suppress(NoServerError):
        while True:
            time.sleep(_SERVER_CHECK_SECONDS)
            with suppress(TmuxStalledError):
                stage.server.run("has-session")


@contextmanager
def _ending_on_signals() -> Iterator[None]:
    def end(*_: object) -> None:
        _ignore_signals()
        raise _Ended

    before = {number: signal.signal(number, end) for number in _ENDING_SIGNALS}
    try:
        with suppress(_Ended):
            yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def _ignore_signals() -> None:
    """Nothing may cut the clean-up short. A closing terminal, for one, hangs up twice."""
    for number in _ENDING_SIGNALS:
        signal.signal(number, signal.SIG_IGN)
