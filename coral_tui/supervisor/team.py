"""What holds for all the agents of one team in one round."""

from msgspec import Struct

from coral_tui.settings import ResetSettings


class Team(Struct, frozen=True):
    name: str
    rule: ResetSettings
    rules: str  # for its agents, word for word
    armed: bool
    keyed_at: float  # when a person last pressed a key in any of its panes
