"""`coral-tui reset`."""

from argparse import Namespace
from threading import Event

from coral_tui import paths
from coral_tui.cli.looking import look_once, observing
from coral_tui.reset.executor import Executor
from coral_tui.supervisor.finding import named
from coral_tui.supervisor.requests import reset_on_request


def run(arguments: Namespace) -> None:
    survey, findings = look_once(arguments.socket)
    finding, executor = named(findings, arguments.agent), Executor(paths.data_folder(), Event())
    print(reset_on_request(executor, finding, observing(survey, finding.view.key), arguments.mode))
