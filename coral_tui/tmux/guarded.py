"""Input that tmux itself withholds if the pane has changed since we looked.

The server tests the condition and sends the input in one turn of its event loop, so no key from
a person and no output from the pane can come between the two.
"""

import os
import re

from coral_tui.tmux.panes import Pane, format_of
from coral_tui.tmux.server import TmuxServer

_UNCHANGED = (
    "pid",
    "pane_id",
    "pane_pid",
    "pane_dead",
    "pane_width",
    "pane_height",
    "pane_in_mode",
    "pane_synchronized",
    "pane_input_off",
    "cursor_x",
    "cursor_y",
    "cursor_flag",
    "alternate_on",
    "history_bytes",
    "key_stamps",
)
_UNCHANGED_TEXTS = ("pane_title", "pane_current_command")


def paste_if_unchanged(server: TmuxServer, pane: Pane, cursor_row: str, text: str) -> bool:
    buffer = f"coral-{os.urandom(6).hex()}"
    # From stdin, as an argument is capped near 16 KB and a ";" at its end would end the command.
    load = ("load-buffer", "-b", buffer, "-", ";")
    paste = f"paste-buffer -p -d -b {buffer} -t {pane.pane_id}"
    guarded = _guarded(pane, cursor_row, paste, otherwise=f"delete-buffer -b {buffer}")
    return server.run(*load, *guarded, stdin=text.encode()) == "sent\n"


def enter_if_unchanged(server: TmuxServer, pane: Pane, cursor_row: str) -> bool:
    return server.run(*_guarded(pane, cursor_row, f"send-keys -t {pane.pane_id} Enter")) == "sent\n"


def _guarded(pane: Pane, cursor_row: str, command: str, otherwise: str = "") -> tuple[str, ...]:
    # "#[" cannot be escaped in a tmux format, so texts are compared without their opening brackets.
    now = [*map(format_of, _UNCHANGED), *(f"#{{s/[[]//:{name}}}" for name in _UNCHANGED_TEXTS)]
    then = [_literal(getattr(pane, name)) for name in (*_UNCHANGED, *_UNCHANGED_TEXTS)]
    same_pane = f"#{{==:{'/'.join(now)},{'/'.join(then)}}}"
    condition = f"#{{&&:{same_pane},#{{C/r:{_row_pattern(cursor_row)}}}}}"
    branches = (f"{command} ; display-message -p sent", *filter(None, [otherwise]))
    return ("if-shell", "-F", "-t", pane.pane_id, condition, *branches)


def _literal(value: str | int) -> str:
    return re.sub(r"[#,}]", r"#\g<0>", value.replace("[", "")) if isinstance(value, str) else str(int(value))


def _row_pattern(row: str) -> str:
    """A pattern for `row` with no character that is special to tmux or to a regular expression."""
    return "^" + re.sub(r"[^A-Za-z0-9]+", "[^A-Za-z0-9]*", row + " ") + "$"
