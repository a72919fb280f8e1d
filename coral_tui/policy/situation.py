"""Everything that a decision rests on, and the decision."""

from math import inf
from typing import Literal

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
    cache_seconds_left: float | None = None  # negative once the cache has expired
    mid_call: bool = False  # a tool is running
    sees_typed_wakes: bool = False  # it has an integration

    seconds_since_reset: float = inf
    failures_in_a_row: int = 0
    last_failure: str = ""
    landed_tokens: int | None = None  # where the last compaction left the context

    excluded: bool = False
    snooze_seconds: float = 0
    orchestrator: bool = False
    messages_waiting: int = 0  # queued to be typed
    message_under_way: bool = False  # one of them is half typed, or follows a clear

    unread: int = 0
    told_of_unread: bool = False
    wakes_since_progress: int = 0  # since a task was finished or a person took part
    wakes_since_person: int = 0

    has_task: bool = False
    finished_task: bool = False  # since its last reset
    awaits_task: bool = False  # it is new or was cleared for a next task, and now there is one


class Decision(Struct, frozen=True):
    action: Literal["wait", "reset", "wake", "deliver"]
    reason: str
    mode: str = ""  # of a reset
    cause: str = ""  # of a reset, for the journal
    troubled: bool = False  # a person should look


def wait(reason: str, troubled: bool = False) -> Decision:
    return Decision("wait", reason, troubled=troubled)
