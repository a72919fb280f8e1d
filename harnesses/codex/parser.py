"""Turns a rollout's lines into events.

Codex records most things twice: as the model saw them and as the screen showed them. Messages are
read from the screen's side, which leaves out injected context; tools and thinking from the model's.
"""

from collections.abc import Callable
from typing import Any

from msgspec import field, json

from harnesses import events as ev
from harnesses.codex import payloads as raw
from harnesses.codex.meter import Meter
from harnesses.codex.tools import Tools
from harnesses.files import Parser

Events = list[ev.Event]
_SHELL_COMMAND = "<user_shell_command>\n<command>\n"
_NOTICES = ("<user_shell_command>", "<subagent_notification>")


class RolloutParser(Parser):
    meter: Meter = field(default_factory=Meter)
    tools: Tools = field(default_factory=Tools)
    thread_id: str | None = None
    first_own_ordinal: int = 0
    prompted: bool = False  # something other than /compact started this turn
    compacted: bool = False  # in this turn
    answered: bool = False  # the model has shown something since the last usage record
    reply_shown: bool = False  # a reply is on screen, and the model's copy of it is still to come
    summarised: bool = False  # the model's newest message never reached the screen

    def parse(self, line: bytes) -> ev.Record | None:
        try:
            head = _HEAD.decode(line)
            kind = f"{head.type}/{head.payload.type}" if head.payload and head.payload.type else head.type
            if kind not in _READERS or (head.ordinal is not None and head.ordinal < self.first_own_ordinal):
                return None
            decoder, read = _READERS[kind]
            payload = decoder.decode(line).payload
            time = head.timestamp.timestamp() if head.timestamp else 0.0
            events = read(self, payload)
        except (RecursionError, OverflowError) as error:
            raise ValueError("the line is out of range") from error
        own_id = getattr(getattr(payload, "item", payload), "id", None)
        return ev.Record(events, time, own_id or "") if events else None

    def _session(self, meta: raw.SessionMeta) -> Events:
        self.meter.scope = meta.forked_from_id or meta.id
        if self.thread_id is not None:  # a parent's, replayed
            return []
        self.thread_id, self.first_own_ordinal = meta.id, meta.subagent_history_start_ordinal or 0
        self.meter.inherits_totals = bool(meta.history_base or self.first_own_ordinal)
        return [ev.Described(cwd=meta.cwd, version=meta.cli_version, provider=meta.model_provider)]

    def _context(self, context: raw.TurnContext) -> Events:
        self.meter.model = context.model or self.meter.model
        return [ev.Described(cwd=context.cwd, model=context.model, thinking_level=context.effort)]

    def _settings(self, applied: raw.SettingsApplied) -> Events:
        chosen = applied.thread_settings
        return self._context(raw.TurnContext(model=chosen.model, effort=chosen.reasoning_effort))

    def _configuration(self, update: raw.Configuration) -> Events:
        return [ev.Described(thinking_level=update.reasoning.effort)] if update.reasoning else []

    def _turn_started(self, turn: raw.Turn) -> Events:
        self.prompted = bool(turn.turn_attribution and turn.turn_attribution.turn_trigger)
        self.compacted = self.answered = self.summarised = False
        if turn.turn_id and not turn.turn_id.isdigit():
            self.meter.scope = turn.turn_id
        return [ev.TurnStarted(), *self.meter.window(turn.model_context_window)]

    def _turn_completed(self, turn: raw.Turn) -> Events:
        self.tools.calls.clear()
        if not turn.error:
            return [ev.TurnEnded()]
        events = self._compaction_failure(turn.error.message)
        if turn.error.codex_error_info == "usage_limit_exceeded":
            events.append(ev.Limited(turn.error.message, self.meter.resets_at))
        return [*events, ev.TurnEnded("failed")]

    def _turn_aborted(self, _: raw.Turn) -> Events:
        self.tools.calls.clear()
        return [*self._compaction_failure("it was interrupted"), ev.TurnEnded("interrupted")]

    def _compaction_failure(self, message: str) -> Events:
        return [] if self.prompted or self.compacted else [ev.CompactionFailed(message)]

    def _compaction(self, compaction: raw.Compaction) -> Events:
        events = self.meter.compacted(compaction.compaction_response_id, self.summarised)
        events.append(ev.Compacted(automatic=self.prompted))
        self.compacted, self.summarised = True, False
        return [*events, ev.Said("summary", compaction.message)] if compaction.message else events

    def _usage(self, record: raw.UsageRecord) -> Events:
        # Nothing marks a compaction's request until later, but it puts nothing on the screen.
        purpose: ev.Purpose = (
            "turn" if self.answered or (self.prompted and not self.summarised) else "compaction"
        )
        self.answered = False
        position = f"{self.meter.scope}-{self.meter.totals.total_tokens}-{record.usage.total_tokens}"
        return self.meter.recorded(record, purpose, position)

    def _count(self, count: raw.TokenCount) -> Events:
        return self.meter.counted(count, self.answered)

    def _item(self, completed: raw.ItemCompleted) -> Events:
        item = completed.item
        match item.type:
            case "UserMessage":
                return self._user(raw.text_of(item.content), raw.has_image(item.content))
            case "AgentMessage" | "Plan":
                return self._assistant(item.text or raw.text_of(item.content))
            case "CommandExecution":
                return self.tools.command_ended(item)
            case "SubAgentActivity":
                return self.tools.subagent_changed(item)
        return []

    def _user(self, text: str, has_image: bool) -> Events:
        self.prompted = True
        return [ev.Said("user", text, has_image)]

    def _assistant(self, text: str) -> Events:
        self.prompted = self.answered = self.reply_shown = True
        self.summarised = False
        return [ev.Said("assistant", text)] if text else []

    def _message(self, message: raw.Message) -> Events:
        if message.role == "assistant":
            self.summarised, self.reply_shown = not self.reply_shown, False
        elif message.role == "user":
            text, provenance = (
                raw.text_of(message.content),
                message.internal_chat_message_metadata_passthrough,
            )
            if text.startswith(_SHELL_COMMAND):
                command, _, output = text.removeprefix(_SHELL_COMMAND).partition("\n</command>\n")
                return [
                    ev.Said("notice", f"!{command}", shell="command"),
                    ev.Said("notice", output, shell="output"),
                ]
            if text.startswith(_NOTICES) or (provenance and provenance.content_item_kinds == ["unknown"]):
                return [ev.Said("notice", text), *self.tools.subagents_reported(text)]
        return []

    def _thought(self, thought: raw.Message) -> Events:
        return [ev.Thought(raw.text_of(thought.content) or raw.text_of(thought.summary))]

    def _call(self, call: raw.Call, name: str = "") -> Events:
        self.prompted, self.answered, self.summarised = True, True, False
        return [self.tools.called(call, call.name or name)]

    def _web_search(self, call: raw.Call) -> Events:
        """The provider runs it, and no result is recorded."""
        events = self._call(call, "web_search")
        return events + self.tools.returned(raw.Output(call_id=call.call_id or call.id))


def _reader(payload: Any, read: Callable[[RolloutParser, Any], Events]) -> tuple[json.Decoder[Any], Any]:
    return json.Decoder(raw.Body[payload]), read


_HEAD = json.Decoder(raw.Head)
_CALL = _reader(raw.Call, RolloutParser._call)
_OUTPUT = _reader(raw.Output, lambda parser, output: parser.tools.returned(output))
_READERS = {
    "session_meta": _reader(raw.SessionMeta, RolloutParser._session),
    "turn_context": _reader(raw.TurnContext, RolloutParser._context),
    "compacted": _reader(raw.Compaction, RolloutParser._compaction),
    "token_usage_record": _reader(raw.UsageRecord, RolloutParser._usage),
    "event_msg/token_count": _reader(raw.TokenCount, RolloutParser._count),
    "event_msg/thread_settings_applied": _reader(raw.SettingsApplied, RolloutParser._settings),
    "event_msg/task_started": _reader(raw.Turn, RolloutParser._turn_started),
    "event_msg/task_complete": _reader(raw.Turn, RolloutParser._turn_completed),
    "event_msg/turn_aborted": _reader(raw.Turn, RolloutParser._turn_aborted),
    "event_msg/item_completed": _reader(raw.ItemCompleted, RolloutParser._item),
    "event_msg/user_message": _reader(
        raw.Shown, lambda parser, shown: parser._user(shown.message, bool(shown.images or shown.local_images))
    ),
    "event_msg/agent_message": _reader(raw.Shown, lambda parser, shown: parser._assistant(shown.message)),
    "event_msg/exec_command_end": _reader(raw.Item, lambda parser, item: parser.tools.command_ended(item)),
    "response_item/configuration_update": _reader(raw.Configuration, RolloutParser._configuration),
    "response_item/message": _reader(raw.Message, RolloutParser._message),
    "response_item/agent_message": _reader(
        raw.Message, lambda _, message: [ev.Said("notice", raw.text_of(message.content))]
    ),
    "response_item/reasoning": _reader(raw.Message, RolloutParser._thought),
    "response_item/function_call": _CALL,
    "response_item/custom_tool_call": _CALL,
    "response_item/local_shell_call": _reader(
        raw.Call, lambda parser, call: parser._call(call, "local_shell")
    ),
    "response_item/web_search_call": _reader(raw.Call, RolloutParser._web_search),
    "response_item/function_call_output": _OUTPUT,
    "response_item/custom_tool_call_output": _OUTPUT,
}
