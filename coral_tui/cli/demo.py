"""`coral-tui demo`."""

from argparse import Namespace

from coral_tui.demo.run import run_demo


def run(arguments: Namespace) -> None:
    run_demo(arguments.agents, arguments.headless, arguments.socket)
