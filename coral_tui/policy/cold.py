"""The cold rule: a large agent that wakes after its cache has expired starts from a constructed context."""

from coral_tui.policy.backing_off import back_off_seconds
from coral_tui.policy.situation import Situation
from coral_tui.settings import ResetSettings
from coral_tui.wording import tokens


def is_cold(now: Situation) -> bool:
    return now.cache_seconds_left is not None and now.cache_seconds_left <= 0


def would_start_fresh(now: Situation, rule: ResetSettings) -> bool:
    """Whether a wake after the cache's expiry is to start fresh. Whatever is unknown means no."""
    return (
        rule.cold_tokens is not None
        and now.cache_seconds_left is not None
        and (now.context_tokens or 0) > rule.cold_tokens
        and not (now.doubt or now.background or now.mid_call)
        and not (now.excluded or now.snooze_seconds > 0)
        and (rule.include_orchestrator or not now.orchestrator)
        and back_off_seconds(now, rule) <= 0
    )


def cold_cause(now: Situation) -> str:
    return f"it wakes with {tokens(now.context_tokens)} after its cache has expired"
