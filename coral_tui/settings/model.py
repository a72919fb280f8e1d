"""Settings once they are checked, and their defaults."""

from typing import Any

from msgspec import Struct, structs

from coral_tui.errors import CoralError


class SettingsError(CoralError):
    """The settings file, or a value meant for it, cannot be used."""


class ResetSettings(Struct, frozen=True):
    auto: bool = False
    policy: str = "size"
    trigger: str = "large"
    mode: str = "auto"
    include_orchestrator: bool = True
    limit_tokens: int = 225_000
    cold_tokens: int | None = 128_000
    quiet_seconds: float = 60
    cooldown_seconds: float = 1800
    cache_seconds: float | None = None


class PriceOverride(Struct, frozen=True):
    """A model's prices as the user wrote them, in dollars per million tokens."""

    input: float
    output: float
    cache_read: float | None = None
    cache_write: float | None = None
    cache_write_1h: float | None = None
    long_above_tokens: int | None = None
    long_input: float | None = None
    long_output: float | None = None
    window_tokens: int | None = None


class HistorySettings(Struct, frozen=True):
    keep_days: int = 180
    exclude: tuple[str, ...] = ()


class Team(Struct, frozen=True):
    reset: dict[str, Any] = {}  # only the values that this team overrides
    rules: str = ""


class AgentSettings(Struct, frozen=True):
    team: str = ""  # empty for the team of its tmux session
    orchestrator: bool = False
    exclude: bool = False
    memory: str = ""  # the path of its MEMORY.md as written: whole, from ~/, or from its working directory


class NoticeSettings(Struct, frozen=True):
    bell: bool = True
    tmux: bool = True
    command: str | None = None
    on: tuple[str, ...] = ("needs_input", "limited", "reset_failed")


class Settings(Struct, frozen=True):
    reset: ResetSettings = ResetSettings()
    teams: dict[str, Team] = {}
    prices: dict[str, PriceOverride] = {}
    history: HistorySettings = HistorySettings()
    agents: dict[str, AgentSettings] = {}
    notices: NoticeSettings = NoticeSettings()

    def rules_of(self, team: str) -> str:
        return self.teams[team].rules if team in self.teams else ""

    def for_agent(self, name: str) -> AgentSettings:
        return self.agents.get(name, AgentSettings())

    def overrides(self, team: str) -> dict[str, Any]:
        return dict(self.teams[team].reset) if team in self.teams else {}

    def for_team(self, name: str) -> ResetSettings:
        return structs.replace(self.reset, **off_as_none(self.overrides(name)))


def off_as_none(reset: dict[str, Any]) -> dict[str, Any]:
    return {key: None if value == "off" else value for key, value in reset.items()}
