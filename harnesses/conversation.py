"""Where a session stands now, folded from its events as they arrive."""

from collections import deque
from pathlib import Path

from msgspec import Struct

from harnesses import events as ev
from harnesses.files import TranscriptFiles
from harnesses.reader import Cursor, read_records, was_rewritten

_KEPT_CHARACTERS = 4000
_RECENT_MESSAGES = 6
_CHARACTERS_PER_TOKEN = 4


class Request(Struct, frozen=True, gc=False):
    time: float
    billed: ev.Billed


class Compaction(Struct):
    time: float
    line: int
    automatic: bool
    tokens_before: int | None
    tokens_after: int | None = None  # the first measured size since, less what was added in between


class Conversation:
    def __init__(self) -> None:
        self.facts = ev.Described()
        self.started_at: float | None = None
        self.line = 0
        self.context_tokens: int | None = None
        self.context_estimated = False
        self.requests: dict[str, Request] = {}
        self.request_log: list[Request] = []  # only ever appended to: a corrected request comes again
        self.totals = ev.Usage()
        self.cache_touched_at: float | None = None
        self.cache_seconds: int | None = None
        self.turn_open = False
        self.open_calls: set[str] = set()
        self.active_at: float | None = None  # the last sign of a turn; bookkeeping rows do not count
        self.recent: deque[ev.Said] = deque(maxlen=_RECENT_MESSAGES)
        self.last_reply = ""
        self.compactions: list[Compaction] = []
        self.compaction_failure: tuple[int, str] | None = None  # line, message
        self.limit: ev.Limited | None = None
        self.limited_at = 0.0
        self.tasks: dict[str, ev.TaskStarted] = {}
        self.task_times: dict[str, float] = {}
        self._last_id = ""
        self._characters_since_compaction = 0
        self._context_at: dict[str, int | None] = {}

    def add(self, record: ev.Record) -> None:
        self.line = record.line
        self.started_at = self.started_at or record.time or None
        if record.parent_id is not None and record.parent_id != self._last_id:
            self.context_tokens = self._context_at.get(record.parent_id, self.context_tokens)
        if record.parent_id is not None:
            self._context_at.setdefault(record.parent_id, self.context_tokens)
        for event in record.events:
            self._apply(event, record)
        if record.id:
            self._last_id = record.id
            if record.parent_id is not None:
                self._context_at[record.id] = self.context_tokens

    def _apply(self, event: ev.Event, record: ev.Record) -> None:
        match event:
            case ev.Billed():
                self._bill(event, record.time)
            case ev.TurnStarted():
                self.turn_open, self.active_at = True, record.time
            case ev.ToolCalled():
                self.turn_open, self.active_at = True, record.time
                self.open_calls.add(event.call_id)
            case ev.ToolReturned():
                self.open_calls.discard(event.call_id)
                self.active_at = record.time
            case ev.Said(role="user" | "assistant") if event.text.strip():
                self.recent.append(ev.Said(event.role, event.text[-_KEPT_CHARACTERS:]))
                if event.role == "assistant":
                    self.last_reply = event.text[:_KEPT_CHARACTERS]
                else:
                    self._characters_since_compaction += len(event.text)
            case ev.TurnEnded():
                self.turn_open, self.active_at = False, record.time
                self.open_calls.clear()
            case ev.Described():
                self.facts = ev.Described(
                    *(getattr(event, name) or getattr(self.facts, name) for name in event.__struct_fields__)
                )
            case ev.Sized():
                self._resize(event.context_tokens, event.estimated)
            case ev.Compacted():
                self.compactions.append(
                    Compaction(record.time, record.line, event.automatic, self.context_tokens)
                )
                self.context_tokens, self.context_estimated = None, False
                self._characters_since_compaction = 0
            case ev.CompactionFailed():
                self.compaction_failure = (record.line, event.message)
            case ev.Limited():
                self.limit, self.limited_at = event, record.time
            case ev.TaskStarted():
                self.tasks[event.task_id], self.task_times[event.task_id] = event, record.time
            case ev.TaskEnded():
                self.tasks.pop(event.task_id, None)
                self.task_times.pop(event.task_id, None)

    def _bill(self, billed: ev.Billed, time: float) -> None:
        if earlier := self.requests.get(billed.request_id):
            if billed == earlier.billed or billed.usage.output < earlier.billed.usage.output:
                return
            time = earlier.time
            self.totals -= earlier.billed.usage
        self.requests[billed.request_id] = Request(time, billed)
        self.request_log.append(self.requests[billed.request_id])
        self.totals += billed.usage
        self.limit = None
        if billed.purpose in ("turn", "cache_refresh"):
            self.cache_touched_at = time
            self.cache_seconds = billed.cache_seconds or self.cache_seconds
        if billed.context_tokens is not None:
            self._resize(billed.context_tokens, estimated=False)

    def _resize(self, tokens: int, estimated: bool) -> None:
        self.context_tokens, self.context_estimated = tokens, estimated
        if not estimated and self.compactions and self.compactions[-1].tokens_after is None:
            added = self._characters_since_compaction // _CHARACTERS_PER_TOKEN
            self.compactions[-1].tokens_after = max(0, tokens - added)


class Follower:
    """Keeps a conversation up to date with its file, reading only what was appended."""

    def __init__(self, files: TranscriptFiles, path: Path) -> None:
        self._files, self.path = files, path
        self.error: str | None = None
        self._start_over()

    def _start_over(self) -> None:
        self.conversation, self.cursor, self._parser = Conversation(), Cursor(), self._files.parser()
        self._stamp: tuple[int, int, int] | None = None

    def refresh(self) -> bool:
        """Read what is new, and say whether there was any."""
        try:
            status = self.path.stat()
            stamp = (status.st_ino, status.st_size, status.st_mtime_ns)
            if stamp == self._stamp:
                return False
            if was_rewritten(self.path, self.cursor):
                self._start_over()
            for record in read_records(self.path, self._parser, self.cursor):
                self.conversation.add(record)
        except FileNotFoundError:
            return False
        except OSError as error:
            self.error = f"cannot read {self.path}: {error.strerror}"
            return False
        self._stamp, self.error = stamp, None
        return True
