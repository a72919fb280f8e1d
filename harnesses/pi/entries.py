"""The fields of Pi's session entries that we read. The decoder skips all others."""

from datetime import datetime
from typing import Annotated, Any

import msgspec

Tokens = Annotated[int, msgspec.Meta(ge=-(10**12), le=10**12)]


class _Fields(msgspec.Struct, rename="camel", gc=False):
    pass


class Cost(_Fields):
    total: float | None = None


class Usage(_Fields):
    """JavaScript writes a count that is not a number as null."""

    input: Tokens | None = None
    output: Tokens | None = None
    cache_read: Tokens | None = None
    cache_write: Tokens | None = None
    cache_write_1h: Tokens | None = msgspec.field(default=None, name="cacheWrite1h")  # part of `cache_write`
    total_tokens: Tokens | None = None
    cost: Cost | None = None


class Block(_Fields):
    type: str
    text: str = ""
    thinking: str = ""
    redacted: bool = False
    id: str = ""
    name: str = ""
    arguments: Any = None


Content = str | list[Block] | None


class Details(_Fields):
    full_output_path: Any = None


class Message(_Fields):
    role: str
    content: Content = None
    api: str | None = None
    provider: str | None = None
    model: str | None = None
    response_model: str | None = None
    usage: Usage | None = None
    stop_reason: str | None = None
    error_message: str | None = None
    tool_call_id: str = ""
    is_error: bool = False
    command: str = ""
    output: str = ""
    exclude_from_context: bool = False
    tool_name: str = ""
    details: Details | str | list[Any] | float | bool | None = None  # an extension's can be anything
    full_output_path: str | None = None


class Entry(_Fields):
    type: str
    id: str = ""
    parent_id: str | None = None
    timestamp: datetime | None = None
    message: Message | None = None
    cwd: str | None = None
    name: str | None = None
    provider: str | None = None
    model: str | None = None
    model_id: str | None = None
    thinking_level: str | None = None
    kind: str | None = None
    usage: Usage | None = None
    summary: str = ""
    content: Content = None
    target_id: str | None = None
    first_kept_entry_id: str | None = None
    first_kept_entry_index: int | None = None  # the first format had no ids


DECODER = msgspec.json.Decoder(Entry)
