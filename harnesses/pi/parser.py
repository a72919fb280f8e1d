"""Turns the lines of a Pi session into events."""

import re

from harnesses import events as ev
from harnesses.files import Parser
from harnesses.pi import limits
from harnesses.pi.entries import DECODER, Block, Content, Details, Entry, Message, Usage

_ACTIONS: dict[str, ev.Action] = {
    "read": "read",
    "edit": "write",
    "write": "write",
    "bash": "shell",
    "powershell": "shell",
    "grep": "search",
    "find": "search",
    "ls": "search",
    "todo": "plan",
    "subagent": "delegate",
}


class PiParser(Parser):
    session_id: str = ""
    entries: int = 0
    last_id: str = ""
    provider: str | None = None
    model: str | None = None
    in_turn: bool = False
    failed_id: str = ""

    def parse(self, line: bytes) -> ev.Record:
        """Every entry gives a record, even with no events, as any of them can be another's parent."""
        try:
            entry = DECODER.decode(line)
            time = entry.timestamp.timestamp() if entry.timestamp else 0.0
        except (RecursionError, OverflowError) as error:
            raise ValueError(f"not a Pi entry: {error}") from error
        # The header stands as the root, so that a branch from the very start has a parent too.
        parent_id = (entry.parent_id or self.session_id) if entry.id else self.last_id
        record = ev.Record(self._events(entry, time), time, entry.id or _id_at(self.entries), parent_id)
        self.entries += 1
        self.last_id = record.id
        return record

    def _events(self, entry: Entry, time: float) -> list[ev.Event]:
        match entry.type:
            case "message" if entry.message:
                return self._message(entry, entry.message, time)
            case "session":
                self.session_id = entry.id
                self.provider, self.model = entry.provider, entry.model_id
                return [
                    ev.Described(
                        entry.cwd,
                        provider=self.provider,
                        model=self.model,
                        thinking_level=entry.thinking_level,
                    )
                ]
            case "model_change":
                return self._use_model(entry.provider, entry.model_id)
            case "thinking_level_change":
                return [ev.Described(thinking_level=entry.thinking_level)]
            case "session_info":
                return [ev.Described(name=entry.name)]
            case "custom_message" if entry.content:
                return [_said("notice", entry.content)]
            case "usage":
                return self._billed(
                    entry, entry.usage, "cache_refresh" if entry.kind == "cache_warm" else "side"
                )
            case "branch_summary":
                return [*self._billed(entry, entry.usage, "side"), ev.Said("notice", entry.summary)]
            case "compaction":
                index = entry.first_kept_entry_index
                kept_id = entry.first_kept_entry_id if index is None else _id_at(index)
                if kept_id == entry.id:  # Pi's way to say that nothing is kept
                    kept_id = None
                return [
                    *self._billed(entry, entry.usage, "compaction"),
                    # Pi does not record who asked, but a person's /compact ends the turn first.
                    ev.Compacted(automatic=self.in_turn, first_kept_id=kept_id),
                    ev.Said("summary", entry.summary),
                    *self._end_turn(ev.TurnEnded("interrupted")),
                ]
            case "context_edit" if entry.target_id == self.failed_id:
                return self._start_turn()  # Pi drops a failed reply in order to try again
        return []

    def _message(self, entry: Entry, message: Message, time: float) -> list[ev.Event]:
        match message.role:
            case "assistant":
                return self._reply(entry, message, time)
            case "toolResult":
                text, has_image = _flatten(message.content)
                returned = ev.ToolReturned(message.tool_call_id, text, message.is_error, has_image)
                return [*_spill(message), returned, *self._billed(entry, message.usage, "side")]
            case "user":
                return [*self._start_turn(), _said("user", message.content)]
            case "custom" | "hookMessage":
                return [_said("notice", message.content)]
            case "bashExecution":
                # Pi records a `!` command only between turns. A `!!` command is hidden from the agent.
                ended = self._end_turn(ev.TurnEnded("interrupted"))
                if message.exclude_from_context:
                    return ended
                return [
                    *ended,
                    ev.Said("user", f"!{message.command}", shell="command"),
                    *_spill(message),
                    ev.Said("notice", message.output, shell="output"),
                ]
        return []

    def _reply(self, entry: Entry, message: Message, time: float) -> list[ev.Event]:
        events = self._start_turn() + self._use_model(message.provider, message.model)
        complete = message.stop_reason not in ("error", "aborted")
        calls = False
        blocks = [Block("text", message.content)] if isinstance(message.content, str) else message.content
        for block in blocks or ():
            if block.type == "text" and block.text:
                events.append(ev.Said("assistant", block.text))
            elif block.type == "thinking":
                events.append(ev.Thought("" if block.redacted else block.thinking))
            elif block.type == "toolCall" and complete:  # Pi runs no call of a broken-off reply
                events.append(_called(block))
                calls = True
        events += self._billed(entry, message.usage, "turn", shows_size=complete)
        if message.stop_reason == "error":
            self.failed_id = entry.id
            error = message.error_message or ""
            if limits.is_limit(error):
                events.append(ev.Limited(error, limits.resets_at(error, time)))
            return events + self._end_turn(ev.TurnEnded("failed"))
        if calls or message.stop_reason == "deferred":
            return events
        return events + self._end_turn(ev.TurnEnded("done" if complete else "interrupted"))

    def _start_turn(self) -> list[ev.Event]:
        was_open, self.in_turn = self.in_turn, True
        return [] if was_open else [ev.TurnStarted()]

    def _end_turn(self, ended: ev.TurnEnded) -> list[ev.Event]:
        was_open, self.in_turn = self.in_turn, False
        return [ended] if was_open else []

    def _use_model(self, provider: str | None, model: str | None) -> list[ev.Event]:
        if not model or (provider, model) == (self.provider, self.model):
            return []
        self.provider, self.model = provider, model
        return [ev.Described(provider=provider, model=model)]

    def _billed(
        self, entry: Entry, counts: Usage | None, purpose: ev.Purpose, shows_size: bool = False
    ) -> list[ev.Event]:
        if counts is None:
            return []
        for_an_hour = counts.cache_write_1h or 0
        briefly = (counts.cache_write or 0) - for_an_hour
        usage = ev.Usage(counts.input or 0, counts.cache_read or 0, briefly, for_an_hour, counts.output or 0)
        if not (tokens := usage.prompt + usage.output):
            return []
        message = entry.message
        when = entry.timestamp.isoformat() if entry.timestamp else self.session_id
        five_minutes = briefly and message and message.api == "anthropic-messages"
        return [
            ev.Billed(
                # A clone keeps an entry's id and time. The id alone is only 32 bits.
                f"pi:{entry.id or tokens}:{when}",
                (message.response_model if message else entry.model) or self.model or "",
                usage,
                purpose,
                context_tokens=(counts.total_tokens or tokens) if shows_size else None,
                cache_seconds=3600 if for_an_hour else 300 if five_minutes else None,
                reported_usd=(counts.cost.total or None) if counts.cost else None,
            )
        ]


def _id_at(index: int) -> str:
    return f"entry-{index}"


def _flatten(content: Content) -> tuple[str, bool]:
    """The text, and whether an image came with it."""
    if not isinstance(content, list):
        return content or "", False
    text = "\n".join(block.text for block in content if block.type == "text")
    return text, any(block.type == "image" for block in content)


def _said(role: ev.Role, content: Content) -> ev.Said:
    return ev.Said(role, *_flatten(content))


def _spill(message: Message) -> list[ev.Event]:
    """Pi shows the end of a long output, and records where the rest is."""
    path = message.full_output_path
    if _ACTIONS.get(message.tool_name) == "shell" and isinstance(message.details, Details):
        path = message.details.full_output_path
    is_spill = isinstance(path, str) and re.search(r"/pi-[\w-]+\.log\Z", path)
    return [ev.OutputKept(message.tool_call_id, str(path))] if is_spill else []


def _called(block: Block) -> ev.ToolCalled:
    arguments = block.arguments if isinstance(block.arguments, dict) else {}
    action = _ACTIONS.get(block.name, "other")
    path, command = arguments.get("path") or arguments.get("file_path"), arguments.get("command")
    return ev.ToolCalled(
        block.id,
        block.name,
        arguments,
        action,
        paths=(path,) if action in ("read", "write") and isinstance(path, str) else (),
        command=command if action == "shell" and isinstance(command, str) else "",
    )
