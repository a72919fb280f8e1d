"""How long to leave an agent alone after resets that failed, or after too many wakes."""

from coral_tui.policy.situation import Situation
from coral_tui.settings import ResetSettings

# Agents that only talk are stopped soon. Those that finish tasks are stopped too, much later.
MOST_WAKES_WITHOUT_PROGRESS = 10
MOST_WAKES_WITHOUT_A_PERSON = 100
WOKEN_TOO_OFTEN = "woken too often: post to the board to go on"
_LEAST_SECONDS = 60
_MOST_DOUBLINGS = 4


def back_off_seconds(now: Situation, rule: ResetSettings) -> float:
    if not now.failures_in_a_row:
        return 0
    doublings = min(now.failures_in_a_row, _MOST_DOUBLINGS)
    return max(rule.cooldown_seconds, _LEAST_SECONDS) * 2.0**doublings - now.seconds_since_reset
