"""Lists and captures the panes of a server, in one command."""

import os
from collections.abc import Sequence
from contextlib import suppress

from msgspec import Struct, ValidationError, convert

from coral_tui.tmux.server import NoPaneError, TmuxServer

ARMED_OPTION = "@coral_armed"

# One tmux command holds about 16 KB.
_CAPTURES_PER_COMMAND = 150
# Panes can print anything, but they cannot guess this.
_MARK = f"<{os.urandom(6).hex()}>"


class Pane(Struct, frozen=True):
    """Each field is the tmux format variable of the same name, or else is in `_DERIVED`."""

    pid: int  # the server's
    start_time: int  # the server's
    socket_path: str
    session_id: str
    session_name: str
    window_id: str
    window_activity: int
    pane_id: str
    pane_pid: int
    pane_dead: bool
    pane_width: int
    pane_height: int
    pane_in_mode: int
    pane_synchronized: bool
    pane_input_off: bool
    cursor_x: int
    cursor_y: int
    cursor_flag: bool
    alternate_on: bool
    history_bytes: int
    pane_title: str
    pane_current_command: str
    armed: str
    key_stamps: str


class Snapshot(Struct):
    panes: dict[str, Pane]
    captures: dict[str, str]  # styled, and taken at the same instant as their entry in `panes`
    keyed_at: dict[str, int]  # when someone last pressed a key, for each pane that a client is in


_DERIVED = {
    "armed": f"#{{{ARMED_OPTION}}}",
    # A key that the agent has not drawn yet shows only as activity of a session. With grouped sessions,
    # any of them may be the one through which a person is in this pane.
    "key_stamps": "#{?#{&&:#{pane_active},#{window_active_clients}},#{S:#{session_activity}.},}",
}


def format_of(field: str) -> str:
    return _DERIVED.get(field, f"#{{{field}}}")


_PANE_FORMAT = _MARK.join(map(format_of, Pane.__struct_fields__))
_CLIENT_FORMAT = f"#{{pane_id}}{_MARK}#{{client_activity}}"
_SECTION = (";", "display-message", "-p", _MARK * 3, ";")


def look(server: TmuxServer, capture: Sequence[str] = ()) -> Snapshot:
    """Every pane, with the screens of those in `capture` that still exist."""
    now, later = capture[:_CAPTURES_PER_COMMAND], capture[_CAPTURES_PER_COMMAND:]
    try:
        snapshot = _ask(server, now, "-a")
    except NoPaneError:
        living = _ask(server, (), "-a").panes
        return look(server, [pane_id for pane_id in capture if pane_id in living])
    if later:
        rest = look(server, later)
        snapshot.captures |= rest.captures
        snapshot.panes |= {pane_id: rest.panes[pane_id] for pane_id in rest.captures}
    return snapshot


def look_at(server: TmuxServer, pane_id: str) -> Snapshot:
    """One pane and its screen, with less work for tmux than `look`."""
    return _ask(server, [pane_id], "-a", "-f", f"#{{==:#{{pane_id}},{pane_id}}}")


def _ask(server: TmuxServer, capture: Sequence[str], *selection: str) -> Snapshot:
    arguments = [
        "list-panes",
        *selection,
        "-F",
        _PANE_FORMAT,
        *_SECTION,
        "list-clients",
        "-F",
        _CLIENT_FORMAT,
    ]
    for pane_id in capture:
        arguments += (*_SECTION, "capture-pane", "-e", "-p", "-t", pane_id)
    pane_lines, client_lines, *screens = server.run(*arguments).split(_MARK * 3 + "\n")

    panes: dict[str, Pane] = {}
    for line in pane_lines.split("\n"):
        # A process can put a newline in its own name. Such a pane holds no agent.
        with suppress(ValidationError):
            fields = dict(zip(Pane.__struct_fields__, line.split(_MARK), strict=False))
            pane = convert(fields, Pane, strict=False)
            # A window linked into several sessions belongs to the oldest.
            first = panes.setdefault(pane.pane_id, pane)
            if int(pane.session_id[1:]) < int(first.session_id[1:]):
                panes[pane.pane_id] = pane

    keyed_at: dict[str, int] = {}
    for line in client_lines.splitlines():
        pane_id, activity = line.split(_MARK)
        keyed_at[pane_id] = max(int(activity), keyed_at.get(pane_id, 0))
    captures = {pane_id: screen for pane_id, screen in zip(capture, screens, strict=True) if pane_id in panes}
    return Snapshot(panes, captures, keyed_at)
