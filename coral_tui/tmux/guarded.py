"""Input that tmux itself withholds if the pane has changed since we looked.

The server tests the condition and sends the input in one turn of its event loop, so no key from
a person and no output from the pane can come between the two.
"""

import os
import re

from coral_tui.tmux.panes import Pane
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
    "pane_title",
    "pane_current_command",
)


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
    now = [f"#{{{name}}}" for name in _UNCHANGED]
    then = [_literal(getattr(pane, name)) for name in _UNCHANGED]
    # A key that the agent has not drawn yet shows only here: as activity of a client that is in the pane.
    now.append("#{?#{&&:#{pane_active},#{window_active_clients}},#{session_activity},away}")
    then.append(str(pane.session_activity) if pane.pane_active and pane.window_active_clients else "away")
    same_pane = f"#{{==:{'/'.join(now)},{'/'.join(then)}}}"
    condition = f"#{{&&:{same_pane},#{{C/r:{_row_pattern(cursor_row)}}}}}"
    # With the session named, session_activity is the one that was listed, also for a linked window.
    target = f"{pane.session_id}:{pane.window_id}.{pane.pane_id}"
    branches = (f"{command} ; display-message -p sent", *filter(None, [otherwise]))
    return ("if-shell", "-F", "-t", target, condition, *branches)


def _literal(value: str | int) -> str:
    return re.sub(r"[#,}]", r"#\g<0>", value) if isinstance(value, str) else str(int(value))


def _row_pattern(row: str) -> str:
    """A pattern for `row` with no character that is special to tmux or to a regular expression."""
    return "^" + re.sub(r"[^A-Za-z0-9]+", "[^A-Za-z0-9]*", row + " ") + "$"
