"""How long to leave an agent alone after resets that failed."""

from coral_tui.policy.situation import Situation
from coral_tui.settings import ResetSettings

_LEAST_SECONDS = 60
_MOST_DOUBLINGS = 4


def back_off_seconds(now: Situation, rule: ResetSettings) -> float:
    if not now.failures_in_a_row:
        return 0
    doublings = min(now.failures_in_a_row, _MOST_DOUBLINGS)
    return max(rule.cooldown_seconds, _LEAST_SECONDS) * 2.0**doublings - now.seconds_since_reset
