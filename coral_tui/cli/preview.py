"""`coral-tui preview`."""

import sys
from argparse import Namespace

import msgspec

from coral_tui import paths
from coral_tui.cli.looking import look_once
from coral_tui.cli.output import print_json
from coral_tui.supervisor.finding import named
from coral_tui.supervisor.previews import preview
from coral_tui.wording import printable, tokens


def run(arguments: Namespace) -> None:
    _, findings = look_once(arguments.socket)
    kept = preview(named(findings, arguments.agent).target, arguments.mode, paths.data_folder())
    if arguments.json:
        print_json(msgspec.to_builtins(kept))
        return
    print(printable(kept.text), flush=True)
    about = "~" if kept.estimated else ""
    parts = ", ".join(f"{part.name} {about}{part.tokens:,}" for part in kept.parts)
    print(
        f"\n{about}{kept.tokens:,} tokens in place of {tokens(kept.tokens_before)}: {parts}", file=sys.stderr
    )
