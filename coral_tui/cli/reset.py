"""`coral-tui reset`."""

from argparse import Namespace
from threading import Event

from coral_tui import paths
from coral_tui.cli.looking import look_once
from coral_tui.reset.executor import Executor
from coral_tui.supervisor.service import reset_on_request
from coral_tui.supervisor.survey import named


def run(arguments: Namespace) -> None:
    _, findings = look_once(arguments.socket)
    print(reset_on_request(Executor(paths.data_folder(), Event()), named(findings, arguments.agent)))
