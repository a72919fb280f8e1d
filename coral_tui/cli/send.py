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
    while delivery.is_open:
        target = observe()
        if target is None:
            executor.recover(observe, finding.view.key)
        elif (
            not arguments.wait
            and delivery.step == "waiting"
            and (target.obstacle or time.monotonic() > deadline)
        ):
            print(f"{name}: the message is waiting" + (f", as {target.obstacle}" if target.obstacle else ""))
            if not server_lock(paths.data_folder(), survey.socket_path).is_held():
                print(
                    "coral-tui: it is delivered only while `coral-tui` or `coral-tui watch` runs",
                    file=sys.stderr,
                )
            return
        else:
            with suppress(NotSafeError):  # not safe yet, or a supervisor is delivering it
                executor.deliver(observe)
        delivery = get_delivery(state, delivery.id) or delivery
        time.sleep(_LOOK_SECONDS * delivery.is_open)
    if delivery.step not in ("delivered", "unproven"):
        raise CoralError(f"{name}: {delivery.outcome}")
    print(f"{name}: {delivery.outcome or delivery.step}")
