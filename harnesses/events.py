"""What a transcript says, in words that are the same for every harness."""

from typing import Any, Literal

from msgspec import Raw, Struct, structs

# "summary" is a compaction's text; "notice" is text that the harness put into the conversation.
Role = Literal["user", "assistant", "summary", "notice"]
Action = Literal["read", "write", "shell", "search", "plan", "delegate", "other"]
Purpose = Literal["turn", "compaction", "cache_refresh", "side"]
TaskKind = Literal["shell", "subagent", "schedule"]


class Usage(Struct, frozen=True, gc=False):
    """Billed tokens. The kinds do not overlap: `input` is uncached input only."""

    input: int = 0
    cache_read: int = 0
    cache_write_5m: int = 0  # also writes whose lifetime is not stated
    cache_write_1h: int = 0
    output: int = 0

    @property
    def cache_write(self) -> int:
        return self.cache_write_5m + self.cache_write_1h

    @property
    def prompt(self) -> int:
        return self.input + self.cache_read + self.cache_write_5m + self.cache_write_1h

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            self.input + other.input,
            self.cache_read + other.cache_read,
            self.cache_write_5m + other.cache_write_5m,
            self.cache_write_1h + other.cache_write_1h,
            self.output + other.output,
        )

    def __sub__(self, other: "Usage") -> "Usage":
        return self + Usage(*(-tokens for tokens in structs.astuple(other)))


class Event(Struct, frozen=True, gc=False):
    pass


class Described(Event, frozen=True):
    """Facts about the session. A field left at None keeps its earlier value."""

    cwd: str | None = None
    version: str | None = None
    name: str | None = None
    provider: str | None = None
    model: str | None = None
    thinking_level: str | None = None
    window_tokens: int | None = None


class Said(Event, frozen=True):
    role: Role
    text: str
    has_image: bool = False
    shell: Literal["command", "output"] | None = None  # for a `!command`, which opens no turn


class Thought(Event, frozen=True):
    """A thinking block. Its text is empty where the provider hides it."""

    text: str = ""


class ToolCalled(Event, frozen=True):
    call_id: str
    name: str
    arguments: dict[str, Any]
    action: Action = "other"
    paths: tuple[str, ...] = ()  # the files that it reads or writes
    command: str = ""  # its shell command


class ToolReturned(Event, frozen=True):
    call_id: str
    text: str
    failed: bool = False
    has_image: bool = False


class OutputKept(Event, frozen=True):
    """A command's output as the harness kept it, which may be more than the model saw.

    It comes before the call's result. `harnesses.kept_output` reads it, so parsing pays nothing.
    """

    call_id: str  # empty for a `!command`; no open call's for a command that outlived its own
    path: str = ""
    json_text: Raw | None = None
    command: str = ""  # given where it need not be the call's


class Billed(Event, frozen=True):
    """One model request. A later event with the same id, in any file, is the same request."""

    request_id: str
    model: str
    usage: Usage
    purpose: Purpose = "turn"
    context_tokens: int | None = None  # the conversation's size, if this request shows it
    cache_seconds: int | None = None  # the cache lifetime, if this request shows it
    reported_usd: float | None = None  # the harness's own price for it, if it has one


class Sized(Event, frozen=True):
    """The conversation's size, stated apart from any request."""

    context_tokens: int
    estimated: bool = False


class TurnStarted(Event, frozen=True):
    pass


class TurnEnded(Event, frozen=True):
    outcome: Literal["done", "interrupted", "failed"] = "done"


class Compacted(Event, frozen=True):
    """A compaction succeeded. The size is unknown from here until something states it."""

    automatic: bool = False
    first_kept_id: str | None = None  # the oldest earlier record that stays in the context
    seconds: float | None = None


class CompactionFailed(Event, frozen=True):
    message: str


class Limited(Event, frozen=True):
    """A usage limit stopped the agent. The next successful request lifts it."""

    message: str
    resets_at: float | None = None


class TaskStarted(Event, frozen=True):
    """Work that goes on after the turn ends."""

    task_id: str
    kind: TaskKind
    label: str = ""
    ends_at: float | None = None  # for work whose end leaves no record, such as one wake-up


class TaskEnded(Event, frozen=True):
    task_id: str


class Record(Struct):
    """One line of a transcript."""

    events: list[Event]
    time: float = 0.0  # epoch seconds; the reader fills a missing one from the line before
    id: str = ""  # the harness's own
    parent_id: str | None = None  # set where the format can branch; None follows the line before
    line: int = 0  # from 1; filled in by the reader
