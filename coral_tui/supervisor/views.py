"""Turns what we know and decided about an agent into what the front ends show."""

import re
from functools import lru_cache

from coral_tui.policy.cold import is_cold, would_start_fresh
from coral_tui.policy.resetting import limit_tokens, mode_for, occasions
from coral_tui.policy.situation import Decision, Situation
from coral_tui.pricing import PriceBook
from coral_tui.redact import redact
from coral_tui.reset.modes import MODES
from coral_tui.store.journal import Reset
from coral_tui.supervisor.agent import Agent
from coral_tui.supervisor.appraisal import cache_seconds, model_of
from coral_tui.supervisor.fleet import AgentView, TeamView
from coral_tui.supervisor.records import Record
from coral_tui.supervisor.routes import route_note
from coral_tui.supervisor.team import Team
from coral_tui.wording import duration, one_line, tokens
from harnesses.contract import State

_URGENCY: tuple[State, ...] = (
    "dialog",
    "limited",
    "unknown",
    "draft",
    "idle",
    "compacting",
    "busy",
    "exited",
)
_SETTLE_SECONDS = 5  # a screen in mid-redraw is briefly unknown, and needs nobody
_LONG_BLOCKED_SECONDS = 600
_OPENING_CHARACTERS = 200
# The agent's row already says whom a reason is about, and the column is narrow.
_PRONOUN = re.compile(r"(?:^|(?<=[:;] )|(?<=\())(?:it is|it has|its) ")

_redacted = lru_cache(maxsize=512)(redact)


def view_of(
    agent: Agent,
    record: Record,
    team: Team,
    situation: Situation,
    decision: Decision,
    state_since: float,
    prices: PriceBook,
    now: float,
) -> AgentView:
    seat, conversation, transcript, rule = agent.seat, agent.conversation, agent.transcript, team.rule
    state, state_seconds = situation.state, now - state_since
    reset = _reset_under_way(agent, record)
    resetting = reset is not None
    reason = _PRONOUN.sub("", reset.progress if reset else decision.reason)
    if state in ("draft", "dialog", "limited", "unknown") and state_seconds > _LONG_BLOCKED_SECONDS:
        reason += f" (for {duration(state_seconds)})"
    stuck = state in ("dialog", "limited") or (state == "unknown" and state_seconds > _SETTLE_SECONDS)

    model = model_of(agent)
    rates = prices.rates(model, now) if model else None
    assumed_window = rates.window_tokens if rates else None
    lifetime = cache_seconds(agent, rule)
    cached_at = conversation.cache_touched_at
    return AgentView(
        key=seat.key,
        name=record.member.name,
        pane=seat.pane_id,
        harness=seat.harness.name,
        version=conversation.facts.version,
        team=team.name,
        cwd=agent.folder,
        orchestrator=situation.orchestrator,
        excluded=situation.excluded,
        snoozed_until=record.member.snoozed_until if situation.snooze_seconds > 0 else None,
        unread_messages=situation.unread,
        task=record.standing.task_title or "",
        waiting_messages=tuple(_opening(each.text) for each in record.deliveries),
        simulated="CORAL_SIMULATED" in seat.process.environ,
        # Our own line in the input is no draft.
        state="compacting" if resetting and state in ("idle", "draft", "busy") else state,
        state_since=state_since,
        needs_person=stuck or (decision.troubled and not resetting),
        reason=one_line(reason),
        refusal="a reset is already under way" if resetting else situation.obstacle,
        mode=mode_for(rule, situation.orchestrator),
        resetting=resetting,
        armed=team.armed,
        context_tokens=conversation.context_tokens,
        context_estimated=conversation.context_estimated,
        limit_tokens=limit_tokens(rule, situation.window_tokens),
        window_tokens=situation.window_tokens or assumed_window,
        window_assumed=situation.window_tokens is None and assumed_window is not None,
        model=model and one_line(model),
        cost_usd=agent.meter.cost_usd,
        unpriced_models=tuple(sorted(agent.meter.unpriced_models)),
        cost_per_hour_usd=agent.meter.last_hour_usd(now),
        cache_expires_at=cached_at + lifetime if cached_at else None,
        cache_seconds=int(lifetime),
        session_id=transcript.session_id if transcript else None,
        transcript=str(transcript.path) if transcript else None,
        link=agent.link.certainty if agent.link else "fresh",
        link_evidence=agent.link.evidence if agent.link else "",
        route="integration" if agent.abilities else "keys",
        route_note=route_note(agent),
        cold=is_cold(situation) and would_start_fresh(situation, rule),
        screen_ansi=agent.sight.screen.ansi,
        last_reply=_redacted(conversation.last_reply),
        timeline=agent.meter.timeline,
        reset_times=agent.reset_times,
    )


def team_view(team: Team, team_id: int) -> TeamView:
    rule, mode = team.rule, mode_for(team.rule, orchestrator=False)
    summary = (
        f"An agent that is idle for {duration(rule.quiet_seconds)} is reset"
        f" {occasions(rule, rule.limit_tokens)}, at most every {duration(rule.cooldown_seconds)}."
        f" How: {MODES[mode].summary} An agent with unread board messages is told to read them."
    )
    if rule.cold_tokens:
        summary += f" One that wakes past {tokens(rule.cold_tokens)} with an expired cache starts fresh."
    return TeamView(
        team.name,
        team.armed,
        rule.auto,
        rule.limit_tokens,
        rule.quiet_seconds,
        rule.cooldown_seconds,
        team_id,
        summary,
    )


def _reset_under_way(agent: Agent, record: Record) -> Reset | None:
    reset, compactions = record.open_reset, agent.conversation.compactions
    # With no supervisor to close it, an entry stays open after its compaction has ended.
    if (
        reset
        and (reset.mode == "compact" or reset.in_place)
        and compactions
        and compactions[-1].time >= int(reset.started_at)
    ):
        return None
    return reset


@lru_cache(maxsize=256)
def _opening(text: str) -> str:
    return one_line(redact(text))[:_OPENING_CHARACTERS]


def table_order(view: AgentView) -> tuple[bool, int, str, int]:
    """Those that need a person first. The rest keep their places, so rows do not jump at every turn."""
    urgency = _URGENCY.index(view.state) if view.needs_person or view.state == "exited" else 0
    return not view.needs_person, urgency, view.team, int(view.pane[1:])
