"""`coral-agent`: the commands that an agent runs from its shell tool. It must start fast."""

import os
import sys
from collections.abc import Sequence
from importlib import import_module

from coral_tui.errors import CoralError, UsageError
from coral_tui.wording import one_line

# Each group is the module `agent_GROUP`, with `run(arguments) -> str`. Only the one asked for is loaded.
_GROUPS = {"history": "search and read your own conversation, also what a compaction or a clear dropped"}


def main(arguments: Sequence[str] | None = None) -> int:
    try:
        output = _run(list(sys.argv[1:] if arguments is None else arguments))
        sys.stdout.buffer.write(output.encode(errors="replace") + b"\n")
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or the flush at exit fails too
    except (CoralError, OSError) as error:
        warn(str(error))
        return error.exit_code if isinstance(error, CoralError) else 1
    except KeyboardInterrupt:
        return 130
    return 0


def warn(message: str) -> None:
    print(f"coral-agent: {one_line(message)}", file=sys.stderr)


def _run(arguments: list[str]) -> str:
    group = arguments[0] if arguments else "--help"
    if group in ("-h", "--help"):
        lines = [f"  {name:10}{purpose}" for name, purpose in _GROUPS.items()]
        return "\n".join(["usage: coral-agent GROUP COMMAND ...", "", *lines])
    if group not in _GROUPS:
        raise UsageError(f"unknown command {group!r}: choose from {', '.join(_GROUPS)}")
    output: str = import_module(f"coral_tui.cli.agent_{group}").run(arguments[1:])
    return output
