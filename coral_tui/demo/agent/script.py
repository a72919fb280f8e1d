"""What a simulated agent is told: who it is, how it starts, and how it misbehaves."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

# In the agent's own folder.
SCRIPT_FILE = "script.json"
CONTROL_PIPE = "control"  # takes one JSON cue per line
LOG_FILE = "log.jsonl"

# The name of a public method of `Agent`, then its arguments: ("work", 30).
Cue = Sequence[Any]


class Script(NamedTuple):
    topic: str = "the parser"
    model: str = "claude-opus-5-6"
    context_tokens: int = 0  # 0 is a fresh session, with no transcript yet
    past_requests: int = 3  # how many it took to get there
    past_compaction: bool = False
    idle_seconds: float = 0  # since the last of them
    cache: Literal["5m", "1h"] = "1h"

    turn_seconds: float = 1
    compact_seconds: float = 0.2
    compaction: Literal["shrinks", "stays", "fails"] = "shrinks"
    note: str = "I was working on the open task, and its tests pass. Next, I report back."
    note_reply: str | None = None  # said in place of the marked note
    note_ending: Literal["done", "interrupted", "failed"] = "done"
    ignores_clear: bool = False
    echo_seconds: float = 0  # from any input to its effect
    react_seconds: float = 0  # from Enter to its effect
    fast_keys_paste: bool = False  # an Enter just after a burst of keys is a newline, as in Codex

    opening: Sequence[Cue] = ()
    after_paste: Sequence[Cue] = ()  # played once, before the next paste is drawn
    after_compaction: Sequence[Cue] = ()  # played soon after each, unless it is busy again
    after_note: Sequence[Cue] = ()
    after_clear: Sequence[Cue] = ()
    log: bool = False
    lifeline: str | None = None  # a pipe; the agent exits when its writer is gone
