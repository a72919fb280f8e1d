"""One description of each setting, which serves checking, the settings screen and the manual."""

from collections.abc import Callable
from typing import Any, Literal

from msgspec import Struct

from coral_tui.settings import values

Kind = Literal["switch", "choice", "tokens", "duration", "days", "dollars"]

_MAX_VALUE_CHARACTERS = 100
_DAY_SECONDS = 86400


class _Format(Struct, frozen=True):
    read: Callable[[str], Any]
    show: Callable[[Any], str]
    expected: str


_FORMATS: dict[Kind, _Format] = {
    "switch": _Format(values.read_switch, values.show_switch, "true or false"),
    "choice": _Format(values.read_choice, str, "{choices}"),
    "tokens": _Format(
        values.read_tokens, values.show_tokens, 'a number of tokens {span}, such as 225000 or "225k"'
    ),
    "duration": _Format(
        values.read_seconds, values.show_seconds, 'a time {span}, in seconds or such as "30m"'
    ),
    "days": _Format(values.read_days, str, "a whole number of days {span}"),
    "dollars": _Format(
        values.read_dollars, values.show_dollars, "dollars per million tokens, {span}, such as 2.5"
    ),
}


class Field(Struct, frozen=True):
    key: str
    label: str
    help: str
    kind: Kind
    choices: tuple[str, ...] = ()
    span: tuple[float, float] | None = None  # the least and the most that make sense
    unset: str = "not set"  # what to show for None
    can_be_off: bool = False  # "off" stays a word in the file, and is None in `ResetSettings`

    @property
    def expected(self) -> str:
        """What a person may write, to follow the word "use"."""
        return ('"off" or ' if self.can_be_off else "") + _FORMATS[self.kind].expected.format(
            choices=" or ".join(f'"{choice}"' for choice in self.choices),
            span="from {} to {}".format(*map(self.show, self.span)) if self.span else "",
        )

    def show(self, value: object) -> str:
        """`value` as text that `parse` reads back."""
        if self.can_be_off and value in (None, "off"):
            return "off"
        return self.unset if value is None else _FORMATS[self.kind].show(value)

    def parse(self, written: object) -> Any:
        """The value of something typed or read from TOML. A ValueError says what to write instead."""
        text = str(written).strip().lower()
        if self.can_be_off and text in ("off", "false", "no", "never"):
            return "off"
        value = _FORMATS[self.kind].read(text) if len(text) <= _MAX_VALUE_CHARACTERS else None
        if (
            value is None
            or (self.choices and value not in self.choices)
            or (self.span and not self.span[0] <= value <= self.span[1])
        ):
            raise ValueError(f"Use {self.expected}.")
        return value


RESET_FIELDS = (
    Field(
        "auto", "Always armed", "Reset agents automatically, without arming the team in the TUI.", "switch"
    ),
    Field(
        "policy",
        "Policy",
        "When to reset. size: when the agent is idle and past the limit.",
        "choice",
        ("size",),
    ),
    Field(
        "trigger",
        "Trigger",
        "What calls for a reset. large: a large context. task: a finished task. both: either one.",
        "choice",
        ("large", "task", "both"),
    ),
    Field(
        "mode",
        "Mode",
        "How to reset. compact: the harness's own command. next-task: clear, then give the next task. "
        "handoff: clear, then give back the agent's own note. fresh: start from a constructed context. "
        "auto: the best mode that the agent supports.",
        "choice",
        ("auto", "compact", "next-task", "handoff", "fresh"),
    ),
    Field("include_orchestrator", "Orchestrator too", "Reset the team's orchestrator as well.", "switch"),
    Field(
        "limit_tokens",
        "Context limit",
        "Reset past this context size, or past 80% of the model's window if that is less.",
        "tokens",
        span=(1000, 100_000_000),
    ),
    Field(
        "cold_tokens",
        "Cold start above",
        "An agent larger than this that wakes after its cache has expired starts from a constructed context. "
        "off: it always resumes.",
        "tokens",
        span=(1000, 100_000_000),
        can_be_off=True,
    ),
    Field(
        "quiet_seconds",
        "Quiet time",
        "How long an agent must be idle before anything is typed.",
        "duration",
        span=(0, 30 * _DAY_SECONDS),
    ),
    Field(
        "cooldown_seconds",
        "Cooldown",
        "The least time between two resets of one agent.",
        "duration",
        span=(0, 30 * _DAY_SECONDS),
    ),
    Field(
        "cache_seconds",
        "Cache lifetime",
        "How long the provider keeps the prompt cache.",
        "duration",
        span=(1, 30 * _DAY_SECONDS),
        unset="from the transcript",
    ),
)

AGENT_SWITCHES = (
    Field("orchestrator", "Orchestrator", "This agent hands out the team's tasks.", "switch"),
    Field("exclude", "Excluded", "Never reset this agent automatically.", "switch"),
)

NOTICE_SWITCHES = (
    Field("bell", "Bell", "Ring the bell of each terminal attached to tmux.", "switch"),
    Field("tmux", "tmux message", "Show a message in tmux's status line.", "switch"),
)
NOTICE_EVENTS = ("needs_input", "finished", "limited", "reset_failed")

KEEP_DAYS = Field(
    "keep_days", "Keep history", "Days to keep a session after its last change.", "days", span=(1, 36_500)
)


def _price(key: str, label: str, help: str) -> Field:
    return Field(key, label, help, "dollars", span=(0, 10_000))


def _size(key: str, label: str, help: str) -> Field:
    return Field(key, label, help, "tokens", span=(1000, 100_000_000))


PRICE_FIELDS = (
    _price("input", "Input", "Uncached input. Required."),
    _price("output", "Output", "Output, thinking included. Required."),
    _price("cache_read", "Cache read", "Input read from the cache."),
    _price("cache_write", "Cache write", "Input written to the 5-minute cache."),
    _price("cache_write_1h", "1-hour cache write", "Input written to the 1-hour cache."),
    _size("long_above_tokens", "Price line", "A prompt larger than this is billed whole at the long prices."),
    _price("long_input", "Long input", "Uncached input past the line. Cache prices rise in proportion."),
    _price("long_output", "Long output", "Output past the line."),
    _size("window_tokens", "Window", "The model's context window."),
)
