"""The one decision for an agent: deliver what waits, wake it for the board, reset it, or wait."""

from coral_tui.policy.backing_off import (
    MOST_WAKES_WITHOUT_A_PERSON,
    MOST_WAKES_WITHOUT_PROGRESS,
    WOKEN_TOO_OFTEN,
)
from coral_tui.policy.cold import cold_cause, is_cold, would_start_fresh
from coral_tui.policy.quiet import in_the_way, quiet_wait
from coral_tui.policy.resetting import decide_reset
from coral_tui.policy.situation import Decision, Situation, wait
from coral_tui.settings import ResetSettings
from coral_tui.wording import counted, duration

_DELIVERY_QUIET_SECONDS = 1
_DELIVERY_PERSON_SECONDS = 2  # it may be their own prompt that waits


def decide(now: Situation, rule: ResetSettings, armed: bool) -> Decision:
    if now.messages_waiting:
        return _decide_delivery(now, rule, armed)
    if now.excluded:
        return wait("excluded: left alone")
    if now.snooze_seconds > 0:
        return wait(f"snoozed for {duration(now.snooze_seconds)}")
    if now.unread:
        return _decide_wake(now, rule, armed)
    return decide_reset(now, rule, armed)


def _decide_delivery(now: Situation, rule: ResetSettings, armed: bool) -> Decision:
    waiting = f"{counted(now.messages_waiting, 'message')} waiting"
    if obstacle := in_the_way(now):
        return wait(f"{waiting}: {obstacle}")
    seconds, why = quiet_wait(now, min(rule.quiet_seconds, _DELIVERY_QUIET_SECONDS), _DELIVERY_PERSON_SECONDS)
    if seconds > 0:
        return wait(f"{waiting}: goes in {duration(max(seconds, 1))}{why}")
    if armed and is_cold(now) and would_start_fresh(now, rule) and not now.message_under_way:
        return Decision("reset", f"{waiting}: starts fresh first", "fresh", cold_cause(now))
    return Decision("deliver", f"{waiting}: goes now")


def _decide_wake(now: Situation, rule: ResetSettings, armed: bool) -> Decision:
    unread = f"{now.unread} unread"
    if obstacle := in_the_way(now):
        return wait(f"{unread}; {obstacle}")
    if not armed:
        return wait(f"{unread}; unarmed, so it is not told")
    if now.told_of_unread:
        return wait(f"{unread}; it was told, and is not reset until it reads")
    if (
        now.wakes_since_progress >= MOST_WAKES_WITHOUT_PROGRESS
        or now.wakes_since_person >= MOST_WAKES_WITHOUT_A_PERSON
    ):
        return wait(f"{unread}; {WOKEN_TOO_OFTEN}", troubled=True)
    seconds, why = quiet_wait(now, rule.quiet_seconds)
    if seconds > 0:
        return wait(f"{unread}; is told in {duration(max(seconds, 1))}{why}")
    return Decision("wake", f"{unread}; is told now")
