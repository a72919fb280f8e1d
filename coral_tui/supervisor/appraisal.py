"""Weighs an agent's screen, transcript and journal together, into what the policy needs to know."""

from itertools import takewhile
from math import inf

from coral_tui.policy.cold import is_cold
from coral_tui.policy.situation import Situation
from coral_tui.redact import redact
from coral_tui.reset.job import gave_way
from coral_tui.reset.target import Target
from coral_tui.settings import AgentSettings, ResetSettings
from coral_tui.supervisor.agent import Agent
from coral_tui.supervisor.records import Record
from coral_tui.supervisor.team import Team
from coral_tui.wording import counted, duration, one_line
from harnesses.contract import State

_LABEL_CHARACTERS = 40
_ABANDONED_TURN_SECONDS = 900


def state_of(agent: Agent, now: float) -> tuple[State, str | None]:
    """The agent's state, and why nothing may be typed to it now, if that is so."""
    reading, conversation = agent.sight.reading, agent.conversation
    limit = conversation.limit if _is_current(agent, conversation.limited_at) else None
    if limit and limit.resets_at and limit.resets_at > now and reading.state in ("idle", "limited"):
        return "limited", f"its usage limit resets in {duration(limit.resets_at - now)}"
    if reading.state != "idle":
        return reading.state, reading.reason
    if limit and not limit.resets_at:
        return "limited", "its last turn ended on a usage limit"
    if _is_mid_turn(agent, now):
        return "busy", "its turn has not ended"
    return "idle", agent.sight.pane_obstacle or (None if reading.safe_to_type else reading.reason)


def situation_of(
    agent: Agent, record: Record, team: Team, own: AgentSettings, idle_seconds: float, now: float
) -> Situation:
    conversation, resets, standing = agent.conversation, record.resets, record.standing
    state, obstacle = state_of(agent, now)
    compaction = conversation.compactions[-1] if conversation.compactions else None
    compacted_at = compaction.time if compaction else -inf
    failures = list(takewhile(lambda each: each.step != "done" and each.started_at > compacted_at, resets))
    failures = [reset for reset in failures if not (reset.is_open or gave_way(reset))]
    touched_at = conversation.cache_touched_at
    last_done = next((reset for reset in resets if reset.step == "done"), None)
    shed_at = max(compacted_at, last_done.started_at if last_done else agent.seat.process.started_at)
    person_at = max(standing.person_posted_at or -inf, team.keyed_at)
    progress_at = max(standing.team_finished_at or -inf, person_at)
    return Situation(
        state=state,
        obstacle=obstacle,
        doubt=_doubt(agent),
        idle_seconds=idle_seconds,
        person_idle_seconds=now - agent.keyed_at,
        background=_background(agent, now),
        context_tokens=None if conversation.context_estimated else conversation.context_tokens,
        window_tokens=known_window(agent),
        cache_seconds_left=touched_at + cache_seconds(agent, team.rule) - now if touched_at else None,
        mid_call=bool(conversation.open_calls) and _is_current(agent, conversation.active_at),
        sees_typed_wakes=any(ability.endswith("_at_wake") for ability in agent.abilities),
        seconds_since_reset=now - max(compacted_at, resets[0].started_at if resets else -inf),
        failures_in_a_row=len(failures),
        last_failure=failures[0].outcome if failures else "",
        landed_tokens=compaction.tokens_after if compaction else None,
        excluded=own.exclude,
        snooze_seconds=(record.member.snoozed_until or now) - now,
        orchestrator=own.orchestrator,
        messages_waiting=len(record.deliveries),
        message_under_way=any(
            each.kind == "carry_over" or each.step != "waiting" for each in record.deliveries
        ),
        unread=standing.unread,
        told_of_unread=any(
            wake.message_id >= standing.last_unread_id > 0 and _is_current(agent, wake.time)
            for wake in record.wakes
        ),
        wakes_since_progress=sum(wake.time > progress_at for wake in record.wakes),
        wakes_since_person=sum(wake.time > person_at for wake in record.wakes),
        has_task=bool(standing.task_title),
        finished_task=(standing.finished_at or -inf) > shed_at and not agent.is_fresh,
        awaits_task=agent.is_fresh
        and standing.has_next_task
        and (not last_done or last_done.mode == "next-task"),
    )


def target_of(
    agent: Agent, record: Record, team: Team, own: AgentSettings, situation: Situation, observed_at: float
) -> Target:
    clear_obstacle = None
    if situation.background:
        clear_obstacle = f"it is waiting on {', '.join(situation.background)}"
    elif situation.unread and not (is_cold(situation) and record.deliveries):  # then they are why it wakes
        clear_obstacle = f"it has {counted(situation.unread, 'unread message')}"
    return Target(
        seat=agent.seat,
        name=record.member.name,
        team_id=record.member.team_id,
        socket_path=agent.sight.pane.socket_path,
        observed_at=observed_at,
        transcript=agent.transcript,
        is_fresh=agent.is_fresh,
        is_tie=agent.link is not None and agent.link.certainty == "tie",
        transcript_offset=agent.follower.cursor.offset if agent.follower else 0,
        context_tokens=agent.conversation.context_tokens,
        facts=agent.conversation.facts,
        known_reset_id=record.resets[0].id if record.resets else 0,
        obstacle=situation.obstacle,
        clear_obstacle=clear_obstacle,
        rules=team.rules,
        memory_path=own.memory or "",
        can_replace="replace" in agent.abilities and agent.transcript is not None,
        armed=team.armed,
        left_alone=situation.excluded or situation.snooze_seconds > 0,
        screen=agent.sight.screen,
        conversation=agent.conversation,
        task=record.standing.task_title or "",
    )


def cache_seconds(agent: Agent, rule: ResetSettings) -> float:
    return rule.cache_seconds or agent.conversation.cache_seconds or agent.seat.harness.cache_seconds


def model_of(agent: Agent) -> str | None:
    conversation = agent.conversation
    turns = (
        each.billed.model for each in reversed(conversation.request_log) if each.billed.purpose == "turn"
    )
    return conversation.facts.model or next(turns, None)


def known_window(agent: Agent) -> int | None:
    model = model_of(agent)
    return (
        agent.conversation.facts.window_tokens
        or agent.screen_window_tokens
        or (agent.seat.harness.known_window(agent.seat.process, model) if model else None)
    )


def _is_mid_turn(agent: Agent, now: float) -> bool:
    """The screen can look idle between two steps of a turn, so the transcript has a say."""
    conversation = agent.conversation
    if not conversation.turn_open or not _is_current(agent, conversation.active_at):
        return False
    if conversation.open_calls:
        return True
    # A turn ended with Esc may leave no record. Take the CLI's own word, or else a long silence.
    silent_seconds = now - (conversation.active_at or now)
    return agent.sight.screen.pid_status is None and silent_seconds < _ABANDONED_TURN_SECONDS


def _is_current(agent: Agent, time: float | None) -> bool:
    """What a resumed transcript says of an earlier process no longer holds."""
    return time is not None and time >= int(agent.seat.process.started_at)


def _doubt(agent: Agent) -> str | None:
    if agent.link and agent.link.certainty == "tie":
        return f"its transcript is ambiguous ({agent.link.evidence})"
    return agent.fault


def _background(agent: Agent, now: float) -> tuple[str, ...]:
    conversation, names = agent.conversation, []
    for task_id, task in conversation.tasks.items():
        if _is_current(agent, conversation.task_times[task_id]) and (task.ends_at or inf) > now:
            label = one_line(redact(task.label))[:_LABEL_CHARACTERS]
            names.append(f"{task.kind} {one_line(task_id)}" + (f" ({label})" if label else ""))
    if work := agent.seat.harness.work_on_screen(agent.sight.screen):
        names.append(work)
    return tuple(names)
