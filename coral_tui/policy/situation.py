"""Everything that a decision rests on, and the decision."""

from math import inf

from msgspec import Struct

from harnesses.contract import State


class Situation(Struct, frozen=True, kw_only=True):
    state: State = "idle"
    obstacle: str | None = None  # why nothing may be typed now, not even on request
    doubt: str | None = None  # why the numbers cannot be trusted enough to act on
    idle_seconds: float = 0
    person_idle_seconds: float = inf
    background: tuple[str, ...] = ()  # the names of running or scheduled tasks

    context_tokens: int | None = None
    window_tokens: int | None = None  # only if it is known, not assumed

    seconds_since_reset: float = inf
    failures_in_a_row: int = 0
    last_failure: str = ""
    landed_tokens: int | None = None  # where the last compaction left the context


class Decision(Struct, frozen=True):
    reset: bool
    reason: str
    troubled: bool = False  # a person should look
