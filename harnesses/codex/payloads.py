"""The parts of a rollout line that we read. Decoding skips every field that is not named here."""

from datetime import datetime
from typing import Annotated, Any, Generic, TypeVar

from msgspec import Meta, Raw, Struct

Count = Annotated[int, Meta(ge=0, le=2**53)]
Payload = TypeVar("Payload")


class Kind(Struct, gc=False):
    type: str | None = None


class Head(Struct, gc=False):
    """Enough of any line to choose how to decode the rest."""

    type: str = ""
    timestamp: datetime | None = None
    ordinal: int | None = None
    payload: Kind | None = None


class Body(Struct, Generic[Payload]):
    payload: Payload


class SessionMeta(Struct):
    id: str = ""
    cwd: str | None = None
    cli_version: str | None = None
    model_provider: str | None = None
    forked_from_id: str | None = None
    history_base: Kind | None = None
    subagent_history_start_ordinal: int | None = None


class TurnContext(Struct):
    cwd: str | None = None
    model: str | None = None
    effort: str | None = None


class Reasoning(Struct):
    effort: str | None = None


class Configuration(Struct):
    reasoning: Reasoning | None = None


class Settings(Struct):
    model: str | None = None
    model_provider_id: str | None = None
    reasoning_effort: str | None = None


class SettingsApplied(Struct):
    thread_settings: Settings


class Attribution(Struct):
    turn_trigger: str | None = None


class Failure(Struct):
    message: str = ""
    codex_error_info: Any = None


class Turn(Struct):
    turn_id: str | None = None
    turn_attribution: Attribution | None = None
    collaboration_mode_kind: str | None = None
    model_context_window: Count | None = None
    error: Failure | None = None


class Tokens(Struct, frozen=True, gc=False):
    input_tokens: Count = 0  # includes cache reads and writes
    cached_input_tokens: Count = 0
    cache_write_input_tokens: Count = 0
    output_tokens: Count = 0  # includes reasoning
    total_tokens: Count = 0


class UsageRecord(Struct):
    usage: Tokens
    response_id: str | None = None
    model: str | None = None


class TokenInfo(Struct):
    total_token_usage: Tokens = Tokens()
    last_token_usage: Tokens = Tokens()
    model_context_window: Count | None = None


class RateWindow(Struct):
    used_percent: float = 0
    resets_at: float | str | None = None


class RateLimits(Struct):
    primary: RateWindow | None = None
    secondary: RateWindow | None = None


class TokenCount(Struct):
    info: TokenInfo | None = None
    rate_limits: RateLimits | None = None


class Compaction(Struct):
    message: str = ""
    compaction_response_id: str | None = None


class Part(Struct, gc=False):
    type: str = ""
    text: str | None = None


class Provenance(Struct):
    content_item_kinds: list[str] | None = None


class Message(Struct):
    """What the model was sent or answered: a message, or a block of reasoning."""

    id: str | None = None
    role: str = ""
    content: list[Part] | None = None
    summary: list[Part] | None = None
    internal_chat_message_metadata_passthrough: Provenance | None = None


class Shown(Struct):
    """A message as older versions record it for the screen."""

    message: str = ""
    images: list[Any] | None = None
    local_images: list[Any] | None = None


class Item(Struct):
    """Something that the screen showed as finished."""

    type: str = ""
    id: str | None = None
    content: list[Part] | str | None = None
    text: str | None = None
    command: list[str] | str | None = None
    process_id: str | None = None
    status: Any = None
    kind: Any = None
    agent_thread_id: str | None = None
    agent_path: str | None = None
    source: Any = None
    aggregated_output: Raw = Raw()


class ItemCompleted(Struct):
    item: Item


class Call(Struct):
    id: str | None = None
    call_id: str | None = None
    name: str = ""
    arguments: str | dict[str, Any] | None = None
    input: str | None = None
    action: dict[str, Any] | None = None


class Output(Struct):
    id: str | None = None
    call_id: str | None = None
    output: str | list[Part] | dict[str, Any] | None = None


def text_of(parts: list[Part] | str | None) -> str:
    return parts if isinstance(parts, str) else "\n".join(part.text for part in parts or () if part.text)


def has_image(parts: object) -> bool:
    return isinstance(parts, list) and any("image" in part.type.lower() for part in parts)
