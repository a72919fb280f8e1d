"""`coral-tui index`: bring history up to date with every transcript on disk."""

import os
import sys
import time
from argparse import Namespace

from coral_tui.history.indexer import Indexer
from coral_tui.paths import data_folder, settings_file
from coral_tui.wording import counted, one_line

_BAR_CELLS = 30
_CLEAR_LINE = "\r\x1b[K"


def run(arguments: Namespace) -> None:
    has_bar = sys.stderr.isatty() and not arguments.quiet

    def warn(message: str) -> None:
        print(f"{_CLEAR_LINE * has_bar}coral-tui: {one_line(message)}", file=sys.stderr)

    def report(stage: str, done: int, total: int) -> None:
        if has_bar:
            share = min(1, done / max(1, total))
            bar = ("█" * round(share * _BAR_CELLS)).ljust(_BAR_CELLS, "░")
            print(f"{_CLEAR_LINE}{stage} {bar} {share:4.0%}", end="", file=sys.stderr, flush=True)

    indexer = Indexer(data_folder(), settings_file(), warn, report)
    try:
        update = indexer.update(os.environ, time.time())
    finally:
        print(_CLEAR_LINE * has_bar, end="", file=sys.stderr, flush=True)
    if not arguments.quiet:
        held = counted(update.sessions, "session")
        read = f"Read {update.bytes_read / 1e6:,.1f} MB of {counted(update.files_read, 'file')}"
        print(f"{read if update.files_read else 'Nothing new'}. History holds {held}.")
        if update.unreadable_lines:
            print(f"Skipped {counted(update.unreadable_lines, 'line')} that could not be read.")
