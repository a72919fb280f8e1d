"""Parses Claude Code's transcripts: main files, subagents' files and the record of its own model calls."""

import re
from typing import Literal

from msgspec import field, structs

from harnesses import events as ev
from harnesses.claude import tools
from harnesses.claude.billing import bill
from harnesses.claude.rows import (
    Attachment,
    Block,
    Message,
    Origin,
    Outcome,
    Row,
    decode_row,
    has_image,
    text_of,
)
from harnesses.files import Parser

_INTERRUPTED = "[Request interrupted by user"
_COMMAND_OUTPUT = ("<local-command-stdout>", "<local-command-stderr>")
# Harness text in a user row, which the model answers or does not. A skill's echo starts with its message.
_ANSWERED = ("<task-notification>", "<command-message>", "<teammate-message")
_UNANSWERED = (
    *_COMMAND_OUTPUT,
    _INTERRUPTED,
    "<command-name>",
    "<local-command-caveat>",
    "<bash-input>",
    "<bash-stdout>",
    "<bash-stderr>",
    "<system-reminder>",
    "<system_instruction>",
    "<ide_opened_file>",
    "<ide_selection>",
    "<user-prompt-submit-hook>",
)
_INJECTED = _ANSWERED + _UNANSWERED
_FINAL_STOP_REASONS = ("end_turn", "stop_sequence", "refusal")
_LIMIT_ERRORS = ("rate_limit", "billing_error")
_COMPACTION_ERROR = re.compile(
    r"(?:Error: )?((?:Error during compaction|Compaction canceled|Not enough messages to compact)[^<]*)"
)


class ClaudeParser(Parser):
    facts: ev.Described = field(default_factory=ev.Described)
    turn: Literal["over", "asked", "answering"] = "over"
    final_message_id: str = ""
    just_compacted: bool = False  # until the next reply
    pending_calls: dict[str, tools.PendingCall] = field(default_factory=dict)
    model_by_source: dict[str, str] = field(default_factory=dict)

    def parse(self, line: bytes) -> ev.Record | None:
        row = decode_row(line)
        record = ev.Record([], row.time, row.uuid)
        events = record.events
        if row.copy_of and self.just_compacted:
            return record  # a plugin's compaction writes again the rows that it keeps
        if row.type == "assistant" and row.message:
            self.just_compacted = False
            self._assistant(row, row.message, events)
        elif row.type == "user" and row.message:
            self._user(row, row.message, record)
        elif row.type == "attachment" and row.attachment:
            self._attachment(row, row.attachment, events)
        elif row.type == "system":
            self._system(row, events)
        elif row.type == "queue-operation" and row.operation == "enqueue":
            events += tools.tasks_ended(text_of(row.content))
        elif row.type == "custom-title":
            self._describe(events, name=row.custom_title)
        elif row.type == "cost-state":  # written when the CLI leaves the session
            self._end_turn(events, "interrupted")
        return record if events or row.uuid else None

    def _assistant(self, row: Row, message: Message, events: list[ev.Event]) -> None:
        if row.is_api_error_message or message.model == "<synthetic>":
            text = text_of(message.content)
            events.append(ev.Said("notice", text))
            if row.error in _LIMIT_ERRORS and not row.is_sidechain:
                events.append(ev.Limited(text, row.quota_limits.resets_at if row.quota_limits else None))
            self._end_turn(events, "failed" if row.is_api_error_message else "done")
            return
        if not row.is_sidechain:
            self._describe(
                events,
                model=message.model,
                thinking_level=str(row.effort or ""),
                window_tokens=1_000_000 if (row.requested_model or "").endswith("[1m]") else None,
            )
            if message.id != self.final_message_id:
                if self.turn == "over":
                    events.append(ev.TurnStarted())
                self.turn = "answering"
        blocks = _blocks(message.content)
        for block in blocks:
            self._reply_block(block, events)
        if message.usage and (request_id := message.id or row.request_id or row.uuid):
            events += bill(
                request_id, message.model, message.usage, _purpose(row), row.prompt_cache_requested
            )
        # Older versions write no turn_duration, or only after a long turn.
        if message.stop_reason in _FINAL_STOP_REASONS and blocks and blocks[-1].type == "text":
            self.final_message_id = message.id
            self._end_turn(events)

    def _reply_block(self, block: Block, events: list[ev.Event]) -> None:
        if block.type == "text":
            events.append(ev.Said("assistant", block.text))
        elif block.type in ("thinking", "redacted_thinking"):
            events.append(ev.Thought(block.thinking))
        elif block.type in ("tool_use", "server_tool_use"):
            events.append(call := tools.tool_called(block))
            if pending := tools.pending_call(call):
                self.pending_calls[call.call_id] = pending
        elif block.tool_use_id:  # a tool that the server ran
            events.append(ev.ToolReturned(block.tool_use_id, text_of(block.content)))

    def _user(self, row: Row, message: Message, record: ev.Record) -> None:
        events = record.events
        if not row.is_sidechain:
            self._describe(events, cwd=row.cwd, version=row.version)
        blocks = _blocks(message.content)
        results = [block for block in blocks if block.type == "tool_result"]
        for block in results:
            self._tool_result(row, block, events)
        if len(results) == len(blocks):
            return
        if row.is_compact_summary or (self.just_compacted and row.row_source == "hook"):
            events.append(ev.Said("summary", text_of(blocks)))
            return
        said = _said(blocks, by_person=_is_person(row.origin) and not row.is_meta)
        is_prompt = any(part.role == "user" for part in said)
        opening = said[0].text.lstrip() if said else ""
        wakes_agent = is_prompt or opening.startswith(_ANSWERED) or not _is_person(row.origin)
        if wakes_agent and not results and not row.is_sidechain:
            events.append(ev.TurnStarted())
            self.turn = "asked"
            if is_prompt:
                record.parent_id = row.parent_uuid or ""
        events += said
        events += tools.tasks_ended(opening)
        if opening.startswith(_INTERRUPTED):
            self._end_turn(events, "interrupted")
        elif opening.startswith(_COMMAND_OUTPUT):
            self._command_finished(opening, events)

    def _tool_result(self, row: Row, block: Block, events: list[ev.Event]) -> None:
        call_id, text = block.tool_use_id, text_of(block.content)
        call = self.pending_calls.pop(call_id, None)
        outcome = row.tool_use_result if isinstance(row.tool_use_result, Outcome) else Outcome()
        if path := tools.spill_path(call_id, call, outcome, text):
            events.append(ev.OutputKept(call_id, path))
        events.append(ev.ToolReturned(call_id, text, bool(block.is_error), has_image(block.content)))
        if call and not block.is_error and (change := tools.task_change(call, outcome, row.time)):
            events.append(change)

    def _attachment(self, row: Row, attachment: Attachment, events: list[ev.Event]) -> None:
        if attachment.type == "queued_command":
            by_person = attachment.command_mode == "prompt" and _is_person(attachment.origin)
            events += _said(_blocks(attachment.prompt), by_person and not attachment.is_meta)
            events += tools.tasks_ended(text_of(attachment.prompt))
        elif attachment.type == "model_call":
            if attachment.sent:
                self.model_by_source[attachment.source] = attachment.sent.model
            if (came := attachment.came) and came.usage:
                model = came.model or self.model_by_source.get(attachment.source, "")
                purpose: ev.Purpose = "compaction" if attachment.source == "compact" else "side"
                events += bill(came.request_id or row.uuid, model, came.usage, purpose)

    def _system(self, row: Row, events: list[ev.Event]) -> None:
        if row.subtype in ("turn_duration", "stop_hook_summary"):
            self._end_turn(events)
        elif row.subtype == "compact_boundary":
            compacted = _compacted(row)
            events.append(compacted)
            self.just_compacted = True
            if not compacted.automatic:
                self._end_turn(events)
        elif text := text_of(row.content):
            events.append(ev.Said("notice", text))
            if row.subtype == "local_command":
                self._command_finished(text, events)

    def _command_finished(self, output: str, events: list[ev.Event]) -> None:
        if failure := _COMPACTION_ERROR.match(output, output.find(">") + 1 if output[0] == "<" else 0):
            events.append(ev.CompactionFailed(failure[1].strip()))
        # Some versions write a typed command as a plain prompt. Others run beside a turn, which goes on.
        if self.turn == "asked":
            self._end_turn(events)

    def _end_turn(
        self, events: list[ev.Event], outcome: Literal["done", "interrupted", "failed"] = "done"
    ) -> None:
        if self.turn != "over":
            events.append(ev.TurnEnded(outcome))
            self.turn = "over"

    def _describe(self, events: list[ev.Event], **facts: str | int | None) -> None:
        changed = {
            name: value for name, value in facts.items() if value and value != getattr(self.facts, name)
        }
        if changed:
            self.facts = structs.replace(self.facts, **changed)
            events.append(structs.replace(ev.Described(), **changed))


def _blocks(content: str | list[Block]) -> list[Block]:
    return [Block("text", content)] if isinstance(content, str) else content


def _is_person(origin: Origin | None) -> bool:
    return origin is None or origin.kind == "human"


def _said(blocks: list[Block], by_person: bool) -> list[ev.Said]:
    """What the harness added, then what the person wrote."""
    notices: list[str] = []
    own: list[str] = []
    for block in blocks:
        if block.text:
            is_own = by_person and not block.text.lstrip().startswith(_INJECTED)
            (own if is_own else notices).append(block.text)
    said = [_notice(text) for text in notices]
    if own or has_image(blocks):
        said.append(ev.Said("user" if by_person else "notice", "\n".join(own), has_image(blocks)))
    return said


def _notice(text: str) -> ev.Said:
    if text.startswith("<bash-input>"):
        command = text.removeprefix("<bash-input>").rstrip().removesuffix("</bash-input>")
        return ev.Said("notice", f"!{command}", shell="command")
    return ev.Said(
        "notice", text, shell="output" if text.startswith(("<bash-stdout>", "<bash-stderr>")) else None
    )


def _purpose(row: Row) -> ev.Purpose:
    if not row.is_sidechain:
        return "turn"
    return "compaction" if row.agent_id.startswith("acompact") else "side"


def _compacted(row: Row) -> ev.Compacted:
    if not (metadata := row.compact_metadata):
        return ev.Compacted()
    return ev.Compacted(
        automatic=metadata.trigger == "auto",
        first_kept_id=metadata.preserved_segment.head_uuid if metadata.preserved_segment else None,
        seconds=None if metadata.duration_ms is None else metadata.duration_ms / 1000,
    )
