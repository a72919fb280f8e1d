"""The parts of a transcript row that we read. Whatever is not named here is skipped without being built."""

from datetime import datetime
from typing import Annotated, Any

from msgspec import DecodeError, Meta, Struct, ValidationError
from msgspec.json import Decoder

Count = Annotated[int, Meta(ge=0, le=10**12)] | None


class CacheWrites(Struct, gc=False):
    ephemeral_5m_input_tokens: Count = 0
    ephemeral_1h_input_tokens: Count = 0


class Tokens(Struct, gc=False):
    """A request's usage, or that of one of its iterations."""

    input_tokens: Count = 0
    cache_creation_input_tokens: Count = 0
    cache_read_input_tokens: Count = 0
    output_tokens: Count = 0
    cache_creation: CacheWrites | None = None
    iterations: "list[Tokens] | None" = None
    type: str = "message"
    model: str | None = None


class Block(Struct, gc=False):
    type: str = ""
    text: str = ""
    thinking: str = ""
    id: str = ""
    name: str = ""
    input: Any = None
    tool_use_id: str = ""
    content: "str | list[Block] | Block | None" = None
    is_error: bool | None = None


class Message(Struct, gc=False):
    id: str = ""
    model: str = ""
    content: str | list[Block] = ""
    stop_reason: str | None = None
    usage: Tokens | None = None


class Origin(Struct, gc=False):
    kind: str = "human"


class Outcome(Struct, rename="camel", gc=False):
    """A tool's own account of its result. Any tool may use these names, so their types are open."""

    id: Any = None
    status: Any = None
    task: Any = None
    task_id: Any = None
    agent_id: Any = None
    resumed_agent_id: Any = None
    background_task_id: Any = None
    scheduled_for: Any = None
    persisted_output_path: Any = None


class ModelCall(Struct, rename="camel", gc=False):
    model: str = ""
    request_id: str | None = None
    usage: Tokens | None = None


class Attachment(Struct, rename="camel", gc=False):
    type: str = ""
    prompt: str | list[Block] = ""
    command_mode: str = "prompt"
    is_meta: bool | None = None
    origin: Origin | None = None
    source: str = ""
    sent: ModelCall | None = None
    came: ModelCall | None = None


class Kept(Struct, rename="camel", gc=False):
    head_uuid: str | None = None


class CompactMetadata(Struct, rename="camel", gc=False):
    trigger: str = ""
    duration_ms: float | None = None
    preserved_segment: Kept | None = None


class Quota(Struct, rename="camel", gc=False):
    resets_at: float | None = None


class Stub(Struct, rename="camel", gc=False):
    type: str = ""
    uuid: str = ""
    timestamp: datetime | None = None

    @property
    def time(self) -> float:
        return self.timestamp.timestamp() if self.timestamp else 0.0


class Row(Stub, rename="camel", gc=False):
    subtype: str = ""
    parent_uuid: str | None = None
    copy_of: str | None = None
    row_source: str | None = None
    agent_id: str = ""
    cwd: str | None = None
    version: str | None = None
    effort: str | int | None = None
    custom_title: str | None = None
    is_sidechain: bool | None = None
    is_meta: bool | None = None
    is_compact_summary: bool | None = None
    is_api_error_message: bool | None = None
    is_aborted_mid_stream: bool | None = None
    origin: Origin | None = None
    message: Message | None = None
    request_id: str | None = None
    requested_model: str | None = None
    prompt_cache_requested: str | None = None
    tool_use_result: Outcome | str | list[Any] | float | bool | None = None
    attachment: Attachment | None = None
    content: str | list[Block] | None = None
    operation: str = ""
    compact_metadata: CompactMetadata | None = None
    error: Any = None
    quota_limits: Quota | None = None
    start_time: float = 0.0
    total_duration: float = 0.0


_ROW, _STUB = Decoder(Row), Decoder(Stub)


def decode_row(line: bytes) -> Row:
    try:
        try:
            return _ROW.decode(line)
        except ValidationError:
            # Each release adds bookkeeping rows, which may use one of our names for something else.
            stub = _STUB.decode(line)
            if stub.type in ("user", "assistant"):
                raise
            return Row(uuid=stub.uuid, timestamp=stub.timestamp)
    except (DecodeError, RecursionError) as error:
        raise ValueError(f"not a Claude Code row: {error}") from error


def text_of(content: str | list[Block] | Block | None) -> str:
    if isinstance(content, list):
        return "\n".join([block.text for block in content if block.text])
    return content.text if isinstance(content, Block) else content or ""


def has_image(content: str | list[Block] | Block | None) -> bool:
    return isinstance(content, list) and any(block.type == "image" for block in content)
