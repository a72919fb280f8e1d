"""Turns what we know and decided about an agent into what the front ends show."""

from functools import lru_cache

from coral_tui.policy.situation import Decision, Situation
from coral_tui.policy.size_rule import limit_tokens
from coral_tui.pricing import PriceBook
from coral_tui.redact import redact
from coral_tui.settings import ResetSettings
from coral_tui.supervisor.agent import Agent
from coral_tui.supervisor.appraisal import model_of
from coral_tui.supervisor.fleet import AgentView
from coral_tui.wording import duration, one_line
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

_redacted = lru_cache(maxsize=512)(redact)


def view_of(
    agent: Agent,
    situation: Situation,
    decision: Decision,
    *,
    rule: ResetSettings,
    armed: bool,
    resetting: bool,
    state_since: float,
    prices: PriceBook,
    now: float,
) -> AgentView:
    seat, conversation, transcript = agent.seat, agent.conversation, agent.transcript
    state, state_seconds = situation.state, now - state_since
    reason = "compacting: waiting for the transcript to prove it" if resetting else decision.reason
    if state in ("draft", "dialog", "limited", "unknown") and state_seconds > _LONG_BLOCKED_SECONDS:
        reason += f" (for {duration(state_seconds)})"
    stuck = state in ("dialog", "limited") or (state == "unknown" and state_seconds > _SETTLE_SECONDS)

    model = model_of(agent)
    rates = prices.rates(model, now) if model else None
    assumed_window = rates.window_tokens if rates else None
    cache_seconds = rule.cache_seconds or conversation.cache_seconds or seat.harness.cache_seconds
    cached_at = conversation.cache_touched_at
    return AgentView(
        key=seat.key,
        name=agent.name,
        pane=seat.pane_id,
        harness=seat.harness.name,
        version=conversation.facts.version,
        team=agent.sight.pane.session_name,
        cwd=str(seat.process.cwd).encode(errors="replace").decode(),
        simulated="CORAL_SIMULATED" in seat.process.environ,
        # Our own line in the input is no draft.
        state="compacting" if resetting and state in ("idle", "draft", "busy") else state,
        state_since=state_since,
        needs_person=stuck or (decision.troubled and not resetting),
        reason=one_line(reason),
        refusal="a reset is already under way" if resetting else situation.obstacle,
        reset_line=seat.harness.compact_line,
        resetting=resetting,
        armed=armed,
        context_tokens=conversation.context_tokens,
        context_estimated=conversation.context_estimated,
        limit_tokens=limit_tokens(rule, situation.window_tokens),
        window_tokens=situation.window_tokens or assumed_window,
        window_assumed=situation.window_tokens is None and assumed_window is not None,
        model=model and one_line(model),
        cost_usd=agent.meter.cost_usd,
        unpriced_models=tuple(sorted(agent.meter.unpriced_models)),
        cost_per_hour_usd=agent.meter.last_hour_usd(now),
        cache_expires_at=cached_at + cache_seconds if cached_at else None,
        cache_seconds=int(cache_seconds),
        session_id=transcript.session_id if transcript else None,
        transcript=str(transcript.path) if transcript else None,
        link=agent.link.certainty if agent.link else "fresh",
        link_evidence=agent.link.evidence if agent.link else "",
        screen_ansi=agent.sight.screen.ansi,
        last_reply=_redacted(conversation.last_reply),
        timeline=agent.meter.timeline,
        reset_times=agent.reset_times,
    )


def table_order(view: AgentView) -> tuple[bool, int, str, int]:
    """Those that need a person first. The rest keep their places, so rows do not jump at every turn."""
    urgency = _URGENCY.index(view.state) if view.needs_person or view.state == "exited" else 0
    return not view.needs_person, urgency, view.team, int(view.pane[1:])
