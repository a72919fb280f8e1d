"""How each fact about an agent is worded and coloured. What is not known never shows as zero."""

from typing import NamedTuple

from textual.content import Content

from coral_tui import wording
from coral_tui.supervisor.fleet import AgentView
from coral_tui.tui.text import line
from coral_tui.tui.themes import FAINT, MUTED
from harnesses.contract import State

_NEAR_LIMIT = 0.8
_CACHE_ENDING_SECONDS = 60


class Look(NamedTuple):
    glyph: str
    style: str
    meaning: str


STATES: dict[State, Look] = {
    "dialog": Look("◆", "bold $text-warning", "waiting for your answer"),
    "limited": Look("■", "bold $text-error", "stopped by a usage limit"),
    "draft": Look("◇", "$text-warning", "has unsent text in its input"),
    "busy": Look("●", "$text-secondary", "working on a turn"),
    "compacting": Look("◐", "$text-accent", "shedding context"),
    "idle": Look("○", "$text-success", "finished its turn"),
    "exited": Look("×", MUTED, "its process has ended"),
    "unknown": Look("?", MUTED, "screen not recognised"),
}


def state(agent: AgentView, *, short: bool = False) -> Content:
    shown: State = "compacting" if agent.resetting else agent.state
    word = shown.removesuffix("ing") if short else shown
    return Content.styled(f"{STATES[shown].glyph} {word}", STATES[shown].style)


def name(agent: AgentView, width: int) -> Content:
    tag = Content.styled(" sim" if agent.simulated else "", f"italic {MUTED}")
    return line(agent.name, "bold").truncate(width - len(tag), ellipsis=True) + tag


def team_style(agent: AgentView) -> str:
    return "$text-accent" if agent.armed else MUTED


def reason(agent: AgentView) -> Content:
    return line(agent.reason, "$text-warning" if agent.needs_person else "")


def size_style(tokens: float, limit_tokens: int) -> str:
    if tokens > limit_tokens:
        return "$text-primary"
    return "$text-warning" if tokens > _NEAR_LIMIT * limit_tokens else "$text-success"


def gauge(tokens: int, limit_tokens: int, width: int) -> Content:
    """A bar with the limit at the same place in every row, so that rows compare at a glance."""
    mark = width - 1 - max(1, width // 5)
    share = tokens / max(1, limit_tokens) * mark
    filled = max(mark + 1, round(share)) if tokens > limit_tokens else max(tokens > 0, int(share))
    style = size_style(tokens, limit_tokens)
    cells = [("━", style if index < filled else FAINT) for index in range(width - 1)]
    cells.insert(mark, ("│", style if tokens > limit_tokens else MUTED))
    return Content.assemble(*cells)


def size(agent: AgentView) -> str:
    return ("~" if agent.context_estimated else "") + wording.tokens(agent.context_tokens)


def context(agent: AgentView, width: int) -> Content:
    if agent.link == "tie":
        return Content.styled("unknown (tie)", "$text-warning")
    if agent.context_tokens is None:
        return Content.styled("size unknown", MUTED)
    over = agent.context_tokens > agent.limit_tokens
    figures = Content.assemble(
        (f"{size(agent):>5}", "bold $text-primary" if over else ""),
        (f"/{wording.tokens(agent.limit_tokens):<4}" if width >= 20 else "", MUTED),
        ("*" if agent.window_assumed else " ", MUTED),
    )
    return gauge(agent.context_tokens, agent.limit_tokens, width - len(figures) - 1) + " " + figures


def cache(agent: AgentView, now: float) -> Content:
    if agent.cache_expires_at is None:
        return Content.styled("–", MUTED)
    left = int(agent.cache_expires_at - now)
    if left <= 0:
        return Content.styled("cold", "$text-secondary")
    countdown = f"{left // 60}:{left % 60:02}" if left < 600 else wording.duration(left).split()[0]
    return Content.styled(countdown, "$text-warning" if left < _CACHE_ENDING_SECONDS else "")


def money(usd: float | None, *, some_unpriced: bool) -> Content:
    if not usd:
        return Content.styled("unpriced" if some_unpriced else "–", MUTED)
    return Content(wording.dollars(usd) + ("+" if some_unpriced else ""))


def cost(agent: AgentView) -> Content:
    if agent.link == "tie":
        return Content.styled("?", MUTED)
    return money(agent.cost_usd, some_unpriced=bool(agent.unpriced_models))


def hourly_cost(agent: AgentView) -> Content:
    partial = bool(agent.unpriced_models and agent.cost_per_hour_usd)
    return money(agent.cost_per_hour_usd, some_unpriced=partial).stylize(MUTED)
