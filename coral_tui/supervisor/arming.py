"""Which teams a person has armed or disarmed.

The choice is kept on the tmux sessions that hold the team's agents. So it outlives us, and it never
reaches a later session of the same name.
"""

from collections.abc import Iterable

import msgspec

from coral_tui.settings import RESET_FIELDS, ResetSettings
from coral_tui.tmux.panes import Pane
from coral_tui.tmux.server import TmuxServer
from coral_tui.tmux.sessions import set_armed

_DISARMED = "off"
_POLICIES = next(field.choices for field in RESET_FIELDS if field.key == "policy")


def armed_policy(team: str, panes: Iterable[Pane], rule: ResetSettings) -> str | None:
    """The policy that a team with agents in `panes` is armed under."""
    at_home_first = sorted((pane for pane in panes if pane.armed), key=lambda pane: pane.session_name != team)
    for pane in at_home_first:
        if choice := _choices(pane).get(_key(team, pane)):
            return choice if choice in _POLICIES else None
    return rule.policy if rule.auto else None


def choose(server: TmuxServer, team: str, panes: Iterable[Pane], policy: str | None) -> None:
    for pane in {pane.session_id: pane for pane in panes}.values():
        choices = _choices(pane) | {_key(team, pane): policy or _DISARMED}
        set_armed(server, pane.session_id, msgspec.json.encode(choices).decode())


def _key(team: str, pane: Pane) -> str:
    """A session's own team has no name here, so that renaming the session keeps the choice."""
    return "" if team == pane.session_name else team


def _choices(pane: Pane) -> dict[str, str]:
    try:
        return msgspec.json.decode(pane.armed, type=dict[str, str])
    except msgspec.DecodeError:
        return {}
