"""The size rule: reset an idle agent whose context is past the limit, or whose task is finished."""

from coral_tui.policy.backing_off import MOST_WAKES_WITHOUT_A_PERSON, WOKEN_TOO_OFTEN, back_off_seconds
from coral_tui.policy.cold import is_cold, would_start_fresh
from coral_tui.policy.quiet import in_the_way, quiet_wait
from coral_tui.policy.situation import Decision, Situation, wait
from coral_tui.settings import ResetSettings
from coral_tui.wording import duration, tokens

_SHARE_OF_WINDOW = 0.8
# A compaction that landed past the limit is worth repeating only once there is this much more to shed.
_REGROWTH_SHARE_OF_LIMIT = 0.25
_VERBS = {
    "compact": ("compacts", "would compact"),
    "next-task": ("clears", "would clear"),
    "handoff": ("hands off", "would hand off"),
    "fresh": ("starts fresh", "would start fresh"),
}
_ASKING_A_MODEL = ("compact", "handoff")


def limit_tokens(rule: ResetSettings, window_tokens: int | None) -> int:
    if window_tokens is None:
        return rule.limit_tokens
    return min(rule.limit_tokens, int(window_tokens * _SHARE_OF_WINDOW))


def mode_for(rule: ResetSettings, orchestrator: bool) -> str:
    # An orchestrator's work is not in a task, so a clear with no note would lose its place.
    return "compact" if rule.mode == "auto" or (rule.mode == "next-task" and orchestrator) else rule.mode


def occasions(rule: ResetSettings, limit: int) -> str:
    large, task = f"past {tokens(limit)}", "after each task"
    return {"large": large, "task": task, "both": f"{large} and {task}"}[rule.trigger]


def decide_reset(now: Situation, rule: ResetSettings, armed: bool) -> Decision:
    if now.orchestrator and not rule.include_orchestrator:
        return wait(_resting(now) or "the orchestrator is left alone")
    if now.doubt:
        return wait(f"no automatic reset: {now.doubt}", troubled=True)
    limit, mode = limit_tokens(rule, now.window_tokens), mode_for(rule, now.orchestrator)
    verb = _VERBS[mode][not armed]
    cause = _cause(now, rule, limit, mode)
    if mode != "next-task" and is_cold(now) and would_start_fresh(now, rule) and now.state != "busy":
        # Waiting costs nothing, keeps its last reply on screen, and gives it its files as they are then.
        wake = "its next wake" if now.sees_typed_wakes else "the next message that we send"
        if cause is None or mode in _ASKING_A_MODEL or now.sees_typed_wakes:
            return wait(_resting(now) or f"cold: {_VERBS['fresh'][not armed]} at {wake}")
    if cause is None:
        unknown = "size unknown until the next reply" if now.context_tokens is None else None
        return wait(_resting(now) or unknown or f"{verb} {occasions(rule, limit)}")
    if holding := _back_off(now, rule, limit, mode):
        return holding

    verb = verb if armed else f"unarmed: {verb}"
    if now.state == "busy":
        return wait(f"{verb} when idle ({now.obstacle})")
    if obstacle := in_the_way(now):
        return wait(f"held: {obstacle}")
    if now.background:
        return wait(f"held: waiting on {', '.join(now.background)}")
    if mode in _ASKING_A_MODEL and is_cold(now) and rule.cold_tokens is not None:
        return wait(f"cold: {verb} after its next turn, when that is cheap")
    if mode == "next-task" and now.has_task:
        return wait(f"{verb} when its task is done")

    between_tasks = mode == "next-task" and (now.awaits_task or now.finished_task)
    if between_tasks and now.wakes_since_person >= MOST_WAKES_WITHOUT_A_PERSON:
        return wait(WOKEN_TOO_OFTEN, troubled=True)
    cooling = 0 if between_tasks else rule.cooldown_seconds - now.seconds_since_reset
    seconds, why = max((cooling, ", as it was reset lately"), quiet_wait(now, rule.quiet_seconds))
    if seconds > 0:
        return wait(f"{verb} in {duration(max(seconds, 1))}{why}")
    return Decision("reset" if armed else "wait", f"{verb} now: {cause}", mode, cause)


def _cause(now: Situation, rule: ResetSettings, limit: int, mode: str) -> str | None:
    if rule.trigger != "task" and (now.context_tokens or 0) > limit:
        return f"{tokens(now.context_tokens)} is past {tokens(limit)}"
    if rule.trigger != "large" and now.finished_task and not now.has_task:
        return "its task is finished"
    return "there is a task for it" if mode == "next-task" and now.awaits_task else None


def _resting(now: Situation) -> str | None:
    return now.obstacle if now.state != "busy" else None


def _back_off(now: Situation, rule: ResetSettings, limit: int, mode: str) -> Decision | None:
    if (seconds := back_off_seconds(now, rule)) > 0:
        return wait(f"backing off for {duration(seconds)}: {now.last_failure}", troubled=True)
    if mode == "compact" and now.landed_tokens is not None and now.landed_tokens > limit:
        again_tokens = now.landed_tokens + int(limit * _REGROWTH_SHARE_OF_LIMIT)
        if (now.context_tokens or 0) < again_tokens:
            left = f"the last compaction left {tokens(now.landed_tokens)}, past the limit"
            return wait(f"backing off until {tokens(again_tokens)}: {left}", troubled=True)
    return None
