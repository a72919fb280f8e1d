"""`coral-tui explain`."""

import sys
from argparse import Namespace
from pathlib import Path

import msgspec

import harnesses
from coral_tui.cli.output import print_json, print_table
from coral_tui.errors import CoralError
from coral_tui.wording import one_line
from harnesses.contract import Reading
from harnesses.screen import Screen

_MOST_BYTES = 4 * 1024 * 1024


def run(arguments: Namespace) -> int:
    readings: list[tuple[str, Reading]] = []
    for name in arguments.files:
        try:
            screen = _load(Path(name))
        except CoralError as error:
            print(f"coral-tui: {one_line(f'{name}: {error}')}", file=sys.stderr)
            continue
        readings.append((name, harnesses.harness(screen.harness).classify(screen)))

    if arguments.json:
        print_json(
            [
                {"file": name, "state": each.state, "safe_to_type": each.safe_to_type, "reason": each.reason}
                for name, each in readings
            ]
        )
    elif readings:
        rows = [
            (name, each.state, "yes" if each.safe_to_type else "no", each.reason) for name, each in readings
        ]
        print_table([("FILE", "STATE", "SAFE TO TYPE", "REASON"), *rows])
    return int(len(readings) < len(arguments.files))


def _load(path: Path) -> Screen:
    try:
        with path.open("rb") as file:
            content = file.read(_MOST_BYTES + 1)
        if len(content) > _MOST_BYTES:
            raise CoralError("too large for a captured screen (the limit is 4 MiB)")
        screen = msgspec.json.decode(content.decode("utf-8-sig"), type=Screen, strict=False)
    except OSError as error:
        raise CoralError(error.strerror) from error
    except UnicodeError as error:
        raise CoralError("not UTF-8 text: save it as UTF-8") from error
    except (ValueError, RecursionError) as error:
        raise CoralError(f"not a screen from `coral-tui capture`: {error}") from error
    if screen.harness not in harnesses.NAMES:
        raise CoralError(f"unknown harness {screen.harness!r}: it can be {', '.join(harnesses.NAMES)}")
    return screen
