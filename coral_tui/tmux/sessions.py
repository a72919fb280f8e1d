"""What we do to a tmux session apart from typing."""

import os

from coral_tui.tmux.panes import ARMED_OPTION, Pane
from coral_tui.tmux.server import TmuxServer


def set_armed(server: TmuxServer, session_id: str, value: str) -> None:

    server.run("set-option", "-t", session_id, ARMED_OPTION, value)


def show_pane(server: TmuxServer, pane: Pane) -> list[str] | None:
    """Take the person to `pane`, or return the command that would attach them to it."""
    target = f"{pane.session_id}:{pane.window_id}.{pane.pane_id}"
    select = ("select-window", "-t", target, ";", "select-pane", "-t", target)
    if os.environ.get("TMUX", "").rsplit(",", 2)[0] == pane.socket_path:
        server.run(*select, ";", "switch-client", "-t", target)
        return None
    attach = TmuxServer(pane.socket_path).command(*select, ";", "attach-session", "-t", target)
    return ["env", "-u", "TMUX", *attach]
