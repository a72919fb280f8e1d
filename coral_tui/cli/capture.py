"""`coral-tui capture`."""

import json
from argparse import Namespace
from pathlib import Path

from msgspec import structs

from coral_tui.cli.looking import look_once
from coral_tui.errors import CoralError
from coral_tui.redact import redact, redact_screen
from coral_tui.supervisor.finding import named


def run(arguments: Namespace) -> None:
    _, findings = look_once(arguments.socket)
    finding = named(findings, arguments.agent)
    sight = finding.target.seat.look()
    screen = sight.screen
    recording = structs.asdict(screen) | {
        "version": finding.view.version,
        "title": redact(screen.title),
        "ansi": redact_screen(screen.ansi, screen.width),
        "state": sight.reading.state,
        "safe_to_type": sight.reading.safe_to_type,
        "note": f"as read by coral-tui: {sight.reading.reason}",
    }
    text = json.dumps(recording, indent=1)
    if not arguments.output:
        print(text)
        return
    try:
        with Path(arguments.output).open("x") as file:
            print(text, file=file)
    except OSError as error:
        raise CoralError(f"cannot write {arguments.output}: {error.strerror}") from error
