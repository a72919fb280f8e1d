"""`coral-tui`: its arguments. Each command's module is imported only when it runs."""

import sys
from argparse import SUPPRESS, Action, ArgumentParser
from collections.abc import Sequence
from importlib import import_module

from coral_tui.cli.running import run

_MODES = ("compact", "next-task", "handoff", "fresh")


class _ShowVersion(Action):
    def __call__(self, parser: ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version

        print(f"coral-tui {version('coral-tui')}")
        parser.exit()


def build_parser() -> ArgumentParser:
    parser = ArgumentParser(
        prog="coral-tui",
        description="Watch coding agents in tmux and shed their context safely. With no command, the TUI.",
        epilog="Exit codes: 0 done, 1 failed, 2 bad usage, 3 refused because it is not safe now.",
    )
    socket_help = "the tmux server's socket (default: $TMUX's, or tmux's own)"
    parser.add_argument("--socket", metavar="PATH", help=socket_help)
    parser.add_argument("--version", action=_ShowVersion, nargs=0, help="show the version and exit")
    parser.set_defaults(module="tui")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")

    def command(name: str, summary: str, *, agent: bool = False, json: bool = False) -> ArgumentParser:
        child = commands.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
        child.set_defaults(module=name)
        child.add_argument("--socket", metavar="PATH", default=SUPPRESS, help=socket_help)
        if agent:
            child.add_argument(
                "agent", metavar="AGENT", help="a name from `status`, or a pane id such as %%3"
            )
        if json:
            child.add_argument("--json", action="store_true", help="print JSON")
        return child

    demo = command("demo", "try the TUI on simulated agents, with no account")
    demo.add_argument("--agents", metavar="N", type=int, default=7, help="how many (default: 7)")
    demo.add_argument("--headless", action="store_true", help="start only the agents, on --socket")

    status = command("status", "take one look at every agent", json=True)
    status.add_argument("--line", action="store_true", help="print one short line for a tmux status bar")
    command("watch", "supervise with no screen, until interrupted")

    reset = command("reset", "reset an agent now, and wait for proof", agent=True)
    reset.add_argument("--mode", choices=_MODES, help="how (default: as its team's settings say)")

    preview = command("preview", "print what an agent would keep, and change nothing", agent=True, json=True)
    preview.add_argument("--mode", choices=("fresh",), default="fresh", help="in which mode (default: fresh)")

    send = command("send", "deliver a message to an agent, once, when that is safe", agent=True)
    send.add_argument("text", metavar="TEXT", nargs="+", help="the message; - reads it from standard input")
    send.add_argument("--wait", action="store_true", help="do not return until it has been delivered")

    capture = command("capture", "print an agent's screen as JSON, with secrets masked", agent=True)
    capture.add_argument("-o", "--output", metavar="FILE", help="save it to a new file instead")

    explain = command("explain", "say how captured screens are read", json=True)
    explain.add_argument("files", metavar="FILE", nargs="+", help="a file from `capture`")

    index = command("index", "bring history up to date with every transcript on disk")
    index.add_argument("--quiet", action="store_true", help="print only problems")

    forget = command("forget", "erase a session from history, for good")
    forget.add_argument("session", metavar="SESSION", help="its id, or the first 8 characters or more")

    setup = command("setup", "install a small integration in each harness, after showing the changes")
    setup.add_argument("-y", "--yes", action="store_true", help="accept every change without asking")
    setup.add_argument("--no-instructions", action="store_true", help="do not tell agents about coral-agent")
    setup.add_argument("--undo", action="store_true", help="remove what setup added")

    command("doctor", "check tmux, the settings, the data folder, the integrations and each agent")
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    arguments = build_parser().parse_args(sys.argv[1:] if argv is None else argv)
    return run("coral-tui", lambda: import_module(f"coral_tui.cli.{arguments.module}").run(arguments))
