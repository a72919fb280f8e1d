"""What the integrations run: `python -m coral_tui.cli.bridge DATA_FOLDER EVENT`, with a Call on stdin."""

import sys
from pathlib import Path

from msgspec import DecodeError, json

from coral_tui.cli.running import run
from coral_tui.errors import UsageError
from harnesses.integration import PROTOCOL, Call, Plan


def _answer(data_folder: Path, event: str, call: Call) -> Plan:
    match event:
        case "hello":
            from coral_tui.bridge.presence import Presences

            Presences(data_folder).greet(call)
        case "wake":
            from coral_tui.reset.waking import plan_wake

            return plan_wake(call, data_folder)
        case "failed" if call.prompt:
            from coral_tui.reset.waking import withdraw_held

            withdraw_held(call, data_folder)
        case "failed":
            from coral_tui.reset.in_place import failures

            failures(data_folder).put(str(call.reset_id), call.error or "no reason was given")
    return Plan()


def _main() -> None:
    try:
        data_folder, event = sys.argv[1:]
        call = json.decode(sys.stdin.buffer.read(), type=Call)
    except (ValueError, DecodeError) as error:
        raise UsageError(f"this is for the integrations to run: {error}") from None
    plan = _answer(Path(data_folder), event, call) if call.protocol == PROTOCOL else Plan()
    print(json.encode(plan).decode())


if __name__ == "__main__":
    sys.exit(run("coral-tui", _main))
