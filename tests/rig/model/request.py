"""A model request, in a form that is the same for every provider."""

import json
import math
from dataclasses import dataclass, field

BYTES_PER_TOKEN = 4


def count_tokens(text):
    return math.ceil(len(text.encode()) / BYTES_PER_TOKEN)


def as_text(value):
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, sort_keys=True)


@dataclass(frozen=True)
class Block:
    """One piece of a prompt."""

    role: str  # system, user or assistant
    kind: str  # tools, text, thinking, call, result or other
    text: str = field(repr=False)
    call_id: str = ""
    # Set where the client marks a cache breakpoint. Moving a mark does not change the prompt.
    cache_seconds: int | None = field(default=None, compare=False)

    @property
    def tokens(self):
        return count_tokens(self.text)


@dataclass(frozen=True)
class Usage:
    """Tokens by the way they are billed. No field includes another."""

    input: int = 0
    cache_read: int = 0
    cache_write: int = 0
    cache_write_1h: int = 0
    output: int = 0

    @property
    def prompt_tokens(self):
        return self.input + self.cache_read + self.cache_write + self.cache_write_1h

    @property
    def total_tokens(self):
        return self.prompt_tokens + self.output


@dataclass(eq=False)
class Request:
    kind: str  # turn, compaction, title, suggestion or refresh
    model: str
    session: str
    blocks: list = field(repr=False)
    body: dict = field(repr=False)
    # The server fills in the rest.
    raw: bytes = field(default=b"", repr=False)
    headers: dict = field(default_factory=dict, repr=False)
    agent: str = ""
    cli: str = ""
    at: float = 0.0
    reply: object = field(default=None, repr=False)
    response_id: str = ""
    usage: Usage | None = None  # None until it is answered, and for an error
    status: int | None = None  # None until it is answered

    @property
    def messages(self):
        """The conversation, without system text and tool definitions."""
        return [block for block in self.blocks if block.role != "system"]

    @property
    def text(self):
        """Everything that the model would read."""
        return _join(self.blocks)

    @property
    def new_text(self):
        """What follows the model's last reply: a prompt, or tool results."""
        replies = [index for index, block in enumerate(self.blocks) if block.role == "assistant"]
        return _join(self.blocks[replies[-1] + 1 :] if replies else self.messages)

    @property
    def tool_results(self):
        return [block.text for block in self.blocks if block.kind == "result"]


def _join(blocks):
    return "\n".join(block.text for block in blocks)
