"""`coral-tui send`."""

import sys
import time
from argparse import Namespace
from contextlib import suppress
from threading import Event

from coral_tui import paths
from coral_tui.cli.looking import look_once, observing
from coral_tui.errors import CoralError, NotSafeError
from coral_tui.reset.executor import Executor
from coral_tui.store.locks import server_lock
from coral_tui.store.outbox import MAX_TEXT_BYTES, get_delivery
from coral_tui.store.state import open_state
from coral_tui.supervisor.finding import named
from coral_tui.supervisor.requests import queue_text

_LOOK_SECONDS = 0.3
_PATIENCE_SECONDS = 10  # for a pane that is safe, or about to be


def run(arguments: Namespace) -> None:
    text = sys.stdin.read(MAX_TEXT_BYTES + 1) if arguments.text == ["-"] else " ".join(arguments.text)
    survey, findings = look_once(arguments.socket)
    finding, state = named(findings, arguments.agent), open_state(paths.data_folder())
    name, observe = finding.view.name, observing(survey, finding.view.key)
    if finding.view.state == "exited":
        raise NotSafeError(f"nothing was sent: {name} has exited or is suspended")
    delivery = queue_text(state, finding, text, "message")

    executor, deadline = Executor(paths.data_folder(), Event()), time.monotonic() + _PATIENCE_SECONDS
    supervisor = server_lock(paths.data_folder(), survey.socket_path)
    while delivery.is_open:
        current = next((each for each in survey.take() if each.view.key == finding.view.key), None)
        with suppress(NotSafeError):  # not safe after all, or a supervisor is on it
            if current and not arguments.wait and time.monotonic() > deadline:
                _leave_waiting(name, delivery.outcome or current.target.obstacle, supervisor.is_held())
                return
            if current is None or current.record.open_reset:
                executor.recover(observe, finding.view.key)
            elif delivery.step != "waiting":
                executor.deliver(observe)
            elif not arguments.wait and current.target.obstacle:
                _leave_waiting(name, current.target.obstacle, supervisor.is_held())
                return
            elif current.decision.action == "reset":
                executor.run(observe, current.decision.mode, current.decision.cause, True)
            elif current.decision.action == "deliver":
                executor.deliver(observe)
        delivery = get_delivery(state, delivery.id) or delivery
        time.sleep(_LOOK_SECONDS * delivery.is_open)
    if delivery.step not in ("delivered", "unproven"):
        raise CoralError(f"{name}: {delivery.outcome}")
    print(f"{name}: {delivery.outcome or delivery.step}")


def _leave_waiting(name: str, obstacle: str | None, is_supervised: bool) -> None:
    print(f"{name}: the message is waiting" + (f", as {obstacle}" if obstacle else ""))
    if not is_supervised:
        print("coral-tui: it is delivered only while `coral-tui` or `coral-tui watch` runs", file=sys.stderr)
