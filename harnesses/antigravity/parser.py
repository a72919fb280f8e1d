"""Turns Antigravity's steps into events. The file has no call ids, request ids or turn ends."""

import re
import zlib
from collections.abc import Iterator

import msgspec

from harnesses import events as ev
from harnesses.antigravity.files import CONVERSATION_ID
from harnesses.antigravity.steps import Step, describe_model, tool_called
from harnesses.files import Parser

_DECODER = msgspec.json.Decoder(Step)
_MODEL_CHANGE = re.compile(r"`Model Selection` from .{1,100}? to (.{1,100}?)\.(?:\s|$)")
_RESULT_TIMES = re.compile(r"\A(?:(?:Created|Completed) At: .*\n?)+")
_FAILED_COMMAND = re.compile(
    r"\s*(?:The command|Command) (?:exited with code|failed with exit code:) -?[1-9]"
)
_BACKGROUND_TASK = re.compile(r"background task with task id: (\S+)(?:\nTask Description: (.*))?")
_TASK_OVER = re.compile(r"Task: (\S+)\nStatus: (?:DONE|CANCELL?ED|ERROR)\b")
_SUBAGENT = re.compile(rf'"conversationId":\s*"({CONVERSATION_ID})"')
_MESSAGE = re.compile(r"^\[Message\] timestamp=\S+ sender=(\S+) priority=(\S+) content=", re.MULTILINE)
_LABEL_CHARACTERS = 120


class AwaitedCall(msgspec.Struct):
    name: str
    wait_seconds: float | None = None
    killed_tasks: tuple[str, ...] = ()


class StepParser(Parser):
    model: str = "unknown"
    checksum: int = 0  # of every line so far; it stands in for the conversation id, which no line has
    turn_open: bool = False
    compaction_asked: bool = False
    awaited: dict[int, AwaitedCall] = msgspec.field(default_factory=dict)  # by the step of the result
    tasks: dict[str, ev.TaskKind] = msgspec.field(default_factory=dict)

    def parse(self, line: bytes) -> ev.Record | None:
        try:
            step = _DECODER.decode(line)
        except (msgspec.DecodeError, RecursionError) as error:
            raise ValueError(f"not an Antigravity step: {error}") from error
        self.checksum = zlib.crc32(line, self.checksum)
        events = list(self._events(step))
        return ev.Record(events, step.time, str(step.step_index)) if events else None

    def _events(self, step: Step) -> Iterator[ev.Event]:
        if step.type == "USER_INPUT":
            yield from self._prompt(step)
        elif step.type == "PLANNER_RESPONSE":
            yield from self._reply(step)
        elif step.type == "CHECKPOINT":
            yield from self._checkpoint(step)
        elif step.type == "SYSTEM_MESSAGE":
            yield from self._message(step)
        elif self.awaited and (step.source == "MODEL" or self._is_refused_call(step)):
            # Older versions name a result after its tool, so its type says nothing.
            yield from self._result(step)
        elif step.text:
            yield ev.Said("notice", step.text)
            # Some errors tell the model to go on. After any other, a retry would open the turn again.
            if step.type == "ERROR_MESSAGE" and "Please continue" not in step.text:
                yield from self._end_turn(ev.TurnEnded("failed"))

    def _is_refused_call(self, step: Step) -> bool:
        return step.type == "ERROR_MESSAGE" and step.step_index in self.awaited

    def _prompt(self, step: Step) -> Iterator[ev.Event]:
        request, closed, metadata = step.text.rpartition("</USER_REQUEST>")
        text = (request.partition("<USER_REQUEST>")[2] if closed else step.text).strip()
        if closed and (change := _MODEL_CHANGE.search(metadata)):
            yield self._use_model(change[1])
        # Escape leaves no record: a prompt in an open turn is its only trace.
        yield from self._end_turn(ev.TurnEnded("interrupted"))
        self.compaction_asked = text.split(maxsplit=1)[:1] == ["/compact"]
        if text == "/compact":
            # No reply follows, and nothing at all if it is cancelled, so it opens no turn.
            yield ev.Said("notice", text)
        else:
            yield from self._start_turn()
            yield ev.Said("user", text, step.has_image)

    def _reply(self, step: Step) -> Iterator[ev.Event]:
        self.compaction_asked = False
        self.awaited.clear()
        yield from self._start_turn()
        if step.model:
            yield self._use_model(step.model)
        yield from self._bill(step, "turn")
        if step.thinking:
            yield ev.Thought(step.thinking)
        if step.content:
            yield ev.Said("assistant", step.content)
        for result_step, call in enumerate(step.tool_calls or (), step.step_index + 1):
            called = tool_called(f"step-{result_step}", call)
            self.awaited[result_step] = AwaitedCall(
                called.name, _wait_seconds(called), self._killed_by(called)
            )
            yield called
        if not step.tool_calls:
            yield from self._end_turn(ev.TurnEnded("failed" if step.status == "ERROR" else "done"))

    def _killed_by(self, called: ev.ToolCalled) -> tuple[str, ...]:
        match called.name, called.arguments:
            case "manage_task", {"Action": "kill", "TaskId": str(task_id)}:
                return (task_id,)
            case "manage_subagents", {"Action": "kill", "ConversationIds": list(subagents)}:
                return tuple(map(str, subagents))
            case "manage_subagents", {"Action": "kill_all"}:
                return tuple(task_id for task_id, kind in self.tasks.items() if kind == "subagent")
        return ()

    def _result(self, step: Step) -> Iterator[ev.Event]:
        result_step = step.step_index if step.step_index in self.awaited else next(iter(self.awaited))
        call, text = self.awaited.pop(result_step), _RESULT_TIMES.sub("", step.text)
        failed = step.status == "ERROR" or step.type == "ERROR_MESSAGE"
        exited_badly = call.name == "run_command" and bool(step.exit_code or _FAILED_COMMAND.match(text))
        yield ev.ToolReturned(f"step-{result_step}", text, failed or exited_badly, step.has_image)
        if failed:
            if "user denied permission" in text and not self.awaited:
                yield from self._end_turn(ev.TurnEnded("interrupted"))
        elif step.status == "RUNNING" and (task := _BACKGROUND_TASK.search(text)):
            kind: ev.TaskKind = "schedule" if call.name == "schedule" else "shell"
            ends_at = None if call.wait_seconds is None else step.time + call.wait_seconds
            self.tasks[task[1]] = kind
            yield ev.TaskStarted(task[1], kind, (task[2] or "")[:_LABEL_CHARACTERS], ends_at)
        elif call.name == "invoke_subagent":
            for subagent in _SUBAGENT.findall(text):
                self.tasks[subagent] = "subagent"
                yield ev.TaskStarted(subagent, "subagent")
        elif call.killed_tasks:
            for task_id in call.killed_tasks:
                yield from self._end_task(task_id)
        elif call.name == "manage_task" and (task := _TASK_OVER.match(text)):
            yield from self._end_task(task[1])

    def _checkpoint(self, step: Step) -> Iterator[ev.Event]:
        if step.text.startswith("{{ CHECKPOINT 0 }}") and not self.compaction_asked:
            # Older versions write this near the start of every conversation, and drop nothing.
            yield from self._bill(step, "side")
            return
        yield from self._bill(step, "compaction")
        yield ev.Compacted(automatic=not self.compaction_asked)
        yield ev.Said("summary", step.text)
        self.compaction_asked = False

    def _message(self, step: Step) -> Iterator[ev.Event]:
        header = _MESSAGE.search(step.text)
        if header is None:
            yield ev.Said("notice", step.text)
            return
        sender, text = header[1], step.text[header.end() :].removesuffix("</SYSTEM_MESSAGE>").strip()
        yield ev.Said("notice", text)
        if sender == "system":
            if "stopped due to server restart" in text:
                for task_id in list(self.tasks):
                    yield from self._end_task(task_id)
            return
        # A schedule speaks each time that it fires, and may fire again.
        if self.tasks.get(sender) != "schedule" or text.startswith("Task id "):
            yield from self._end_task(sender)
        if header[2].endswith("_HIGH"):
            yield from self._start_turn()

    def _bill(self, step: Step, purpose: ev.Purpose) -> Iterator[ev.Event]:
        usage = ev.Usage(step.input_tokens or 0, step.cache_read_tokens or 0, output=step.output_tokens or 0)
        if usage.prompt > 0:
            request_id = f"agy-{step.time:.0f}-{step.step_index}-{self.checksum:08x}"
            yield ev.Billed(
                request_id, self.model, usage, purpose, usage.prompt if purpose == "turn" else None
            )

    def _use_model(self, name: str) -> ev.Described:
        described = describe_model(name)
        self.model = described.model or self.model
        return described

    def _start_turn(self) -> Iterator[ev.Event]:
        if not self.turn_open:
            self.turn_open = True
            yield ev.TurnStarted()

    def _end_turn(self, ended: ev.TurnEnded) -> Iterator[ev.Event]:
        self.awaited.clear()
        if self.turn_open:
            self.turn_open = False
            yield ended

    def _end_task(self, task_id: str) -> Iterator[ev.Event]:
        if self.tasks.pop(task_id, None):
            yield ev.TaskEnded(task_id)


def _wait_seconds(called: ev.ToolCalled) -> float | None:
    seconds = str(called.arguments.get("DurationSeconds"))
    return float(seconds) if called.name == "schedule" and re.fullmatch(r"[0-9]{1,9}", seconds) else None
