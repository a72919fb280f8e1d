"""The immutable picture of every agent that the front ends show."""

from typing import Literal

from msgspec import Struct

from harnesses.contract import State


class ContextPoint(Struct, frozen=True, gc=False):
    time: float
    tokens: int


class AgentView(Struct, frozen=True, kw_only=True):
    key: str  # stable for the life of the agent's process
    name: str
    pane: str
    harness: str
    version: str | None = None
    team: str
    cwd: str
    simulated: bool = False
    orchestrator: bool = False
    excluded: bool = False  # never typed to automatically
    snoozed_until: float | None = None
    unread_messages: int = 0
    task: str = ""  # the one that it has claimed
    waiting_messages: tuple[str, ...] = ()  # the start of each text that is queued for it

    state: State
    state_since: float
    needs_person: bool = False
    reason: str  # what happens next, or what is in the way
    refusal: str | None = None  # why a reset by hand would be refused now, in any mode
    mode: str = "compact"  # how its team resets it
    resetting: bool = False

    armed: bool = False
    context_tokens: int | None = None
    context_estimated: bool = False
    limit_tokens: int
    window_tokens: int | None = None
    window_assumed: bool = False

    model: str | None = None
    cost_usd: float | None = None  # of the priced requests; None if there are only unpriced ones
    unpriced_models: tuple[str, ...] = ()
    cost_per_hour_usd: float | None = None  # spent in the last hour
    cache_expires_at: float | None = None
    cache_seconds: int | None = None

    session_id: str | None = None
    transcript: str | None = None
    link: Literal["exact", "inferred", "fresh", "tie"] = "fresh"
    link_evidence: str = ""
    route: str = "keys"  # "integration" where one is running inside it
    route_note: str = ""  # what that route can do, or what `setup` would add
    cold: bool = False  # it would start from a constructed context if it woke now

    screen_ansi: str = ""
    last_reply: str = ""
    timeline: tuple[ContextPoint, ...] = ()
    reset_times: tuple[float, ...] = ()  # compactions and clears, whoever made them


class TeamView(Struct, frozen=True):
    name: str
    armed: bool
    armed_by_settings: bool  # armed for good, rather than for this tmux session
    limit_tokens: int
    quiet_seconds: float
    cooldown_seconds: float
    id: int = 0
    summary: str = ""  # one sentence: when it acts and what it does, once armed


class ResetPlan(Struct, frozen=True):
    """What a reset in one mode would do, for its confirmation."""

    mode: str
    summary: str
    steps: tuple[str, ...]  # exactly what is typed, in order; text that is not known yet is in <brackets>
    refusal: str | None


class PreviewPart(Struct, frozen=True):
    name: str
    text: str
    tokens: int
    budget_tokens: int | None = None


class Preview(Struct, frozen=True):
    mode: str
    parts: tuple[PreviewPart, ...]
    text: str  # all of it, exactly as the agent would get it
    tokens: int
    tokens_before: int | None
    estimated: bool  # the counts come from the length of the text, for want of a tokenizer


class Fleet(Struct, frozen=True, kw_only=True):
    time: float
    status: Literal["loading", "ready", "no_tmux", "no_server", "stalled", "failed"] = "loading"
    problem: str = ""  # the sentence that goes with a status other than "ready"
    acting: bool = False  # false in a viewer: another supervisor acts on this server
    agents: tuple[AgentView, ...] = ()  # those that need a person first
    teams: tuple[TeamView, ...] = ()
    notices: tuple[str, ...] = ()  # standing troubles, such as a mistyped setting
