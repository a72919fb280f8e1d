"""`coral-agent`: the commands that an agent runs from its shell tool. It must start fast."""

import sys
from collections.abc import Callable, Mapping, Sequence
from importlib import import_module

from coral_tui.cli.running import run
from coral_tui.errors import UsageError
from coral_tui.wording import one_line

# Each group is the module `agent_GROUP`, with `run(arguments) -> str`. Only the one asked for is loaded.
_GROUPS = {
    "history": "search and read your own conversation, also what a compaction or a clear dropped",
    "board": "post to your team, read its messages, or wait for one",
    "task": "add, list, claim and finish your team's tasks",
}


def main(arguments: Sequence[str] | None = None) -> int:
    return run("coral-agent", lambda: print(_run(list(sys.argv[1:] if arguments is None else arguments))))


def warn(message: str) -> None:
    print(f"coral-agent: {one_line(message)}", file=sys.stderr)


def dispatch(arguments: list[str], commands: Mapping[str, Callable[[list[str]], str]], usage: str) -> str:
    if not arguments or arguments[0] in ("-h", "--help"):
        return usage
    if arguments[0] not in commands:
        raise UsageError(f"unknown command {arguments[0]!r}: choose from {', '.join(commands)}")
    return commands[arguments[0]](arguments[1:])


def _run(arguments: list[str]) -> str:
    group = arguments[0] if arguments else "--help"
    if group in ("-h", "--help"):
        lines = [f"  {name:10}{purpose}" for name, purpose in _GROUPS.items()]
        return "\n".join(["usage: coral-agent GROUP COMMAND ...", "", *lines])
    if group not in _GROUPS:
        raise UsageError(f"unknown command {group!r}: choose from {', '.join(_GROUPS)}")
    output: str = import_module(f"coral_tui.cli.agent_{group}").run(arguments[1:])
    return output
