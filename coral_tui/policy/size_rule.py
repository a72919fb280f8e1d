"""The size rule: compact an idle agent whose context is past the limit."""

from coral_tui.policy.situation import Decision, Situation
from coral_tui.settings import ResetSettings
from coral_tui.wording import duration, tokens

_SHARE_OF_WINDOW = 0.8
_LEAST_PERSON_IDLE_SECONDS = 5
_LEAST_BACK_OFF_SECONDS = 60
_MOST_BACK_OFF_DOUBLINGS = 4
# A compaction that landed past the limit is worth repeating only once there is this much more to shed.
_REGROWTH_SHARE_OF_LIMIT = 0.25


def limit_tokens(rule: ResetSettings, window_tokens: int | None) -> int:
    if window_tokens is None:
        return rule.limit_tokens
    return min(rule.limit_tokens, int(window_tokens * _SHARE_OF_WINDOW))


def decide(now: Situation, rule: ResetSettings, armed: bool) -> Decision:
    limit = limit_tokens(rule, now.window_tokens)
    if now.doubt:
        return Decision(False, f"no automatic reset: {now.doubt}", troubled=True)
    if now.context_tokens is None or now.context_tokens <= limit:
        return Decision(False, _nothing_to_do(now, limit, armed))
    if holding := _back_off(now, rule, limit):
        return holding

    verb = "compacts" if armed else "unarmed: would compact"
    if now.state == "busy":
        return Decision(False, f"{verb} when idle ({now.obstacle})")
    if now.obstacle or now.state != "idle":
        return Decision(False, f"held: {now.obstacle or now.state}")
    if now.background:
        return Decision(False, f"held: waiting on {', '.join(now.background)}")

    person_wait = max(rule.quiet_seconds, _LEAST_PERSON_IDLE_SECONDS) - now.person_idle_seconds
    wait, why = max(
        (rule.cooldown_seconds - now.seconds_since_reset, ", as it was reset lately"),
        (person_wait, ", as someone was just typing"),
        (rule.quiet_seconds - now.idle_seconds, " if it stays idle"),
    )
    if wait > 0:
        return Decision(False, f"{verb} in {duration(max(wait, 1))}{why}")
    return Decision(armed, f"{verb} now: {tokens(now.context_tokens)} is past {tokens(limit)}")


def _nothing_to_do(now: Situation, limit: int, armed: bool) -> str:
    if now.obstacle and now.state != "busy":
        return now.obstacle
    if now.context_tokens is None:
        return "size unknown until the next reply"
    return f"{'compacts' if armed else 'would compact'} past {tokens(limit)}"


def _back_off(now: Situation, rule: ResetSettings, limit: int) -> Decision | None:
    if now.failures_in_a_row:
        doublings = min(now.failures_in_a_row, _MOST_BACK_OFF_DOUBLINGS)
        wait = max(rule.cooldown_seconds, _LEAST_BACK_OFF_SECONDS) * 2**doublings - now.seconds_since_reset
        if wait > 0:
            return Decision(False, f"backing off for {duration(wait)}: {now.last_failure}", troubled=True)
    if now.landed_tokens is not None and now.landed_tokens > limit:
        again_tokens = now.landed_tokens + int(limit * _REGROWTH_SHARE_OF_LIMIT)
        if (now.context_tokens or 0) < again_tokens:
            left = f"the last compaction left {tokens(now.landed_tokens)}, past the limit"
            return Decision(False, f"backing off until {tokens(again_tokens)}: {left}", troubled=True)
    return None
