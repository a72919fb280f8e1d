"""`coral-tui` with no command."""

import sys
from argparse import Namespace

from coral_tui.errors import UsageError


def run(arguments: Namespace) -> None:
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise UsageError("the TUI needs a terminal: use `coral-tui status` or `coral-tui watch`")
    from coral_tui.supervisor.service import Supervisor
    from coral_tui.tui.app import run_app

    run_app(Supervisor(arguments.socket))
