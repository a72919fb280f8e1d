"""Folds a transcript's records into messages, actions and files."""

from collections.abc import Callable

from coral_tui.context import layout
from coral_tui.context.blocks import actions, file_names, messages, request
from coral_tui.context.material import SELF, USER, Action, Message
from coral_tui.context.touches import Touches
from coral_tui.redact import MARK, is_sensitive_path, names_sensitive_file
from harnesses import events as ev

# Says whose words a prompt or a reply holds, and which: some prompts are ours. None drops it.
Attribute = Callable[[Message], Message | None]

_REMARKS_KEPT = 4
_SIGNATURE = layout.OPENING[:41]
_TARGET_ARGUMENTS = ("pattern", "query", "url", "description", "subject", "path")


class Recollection:
    def __init__(self, records: list[ev.Record], cwd: str, attribute: Attribute) -> None:
        self.request: Message | None = None
        self.messages: list[Message] = []
        self.step = ""  # of its own plan, in progress
        self.touches = Touches(cwd)
        self._attribute = attribute
        self._carried_actions: list[Action] = []
        self._calls: list[tuple[float, ev.ToolCalled]] = []
        self._kinds: dict[str, ev.Action] = {}
        self._remarks: list[Message] = []  # what it has said in the turn so far
        self._last_remarks: list[Message] = []
        events = [(record.time, event) for record in records for event in record.events]
        self._failed = {e.call_id: e.failed for _, e in events if isinstance(e, ev.ToolReturned)}
        self._calls_left = sum(isinstance(event, ev.ToolCalled) for _, event in events)
        for time, event in events:
            if isinstance(event, ev.ToolCalled):
                self._called(event, time)
            elif isinstance(event, ev.Said) and not event.shell:
                self._said(event, time)
            elif isinstance(event, ev.ToolReturned):
                self._returned(event)
            elif isinstance(event, ev.TurnEnded):
                self._end_turn()
        self._end_turn()
        self._restore_last_remarks()

    @property
    def actions(self) -> list[Action]:
        return self._carried_actions + [
            Action(
                time, call.name, _target(call), call.action == "write", self._failed.get(call.call_id, False)
            )
            for time, call in self._calls[-actions.COUNT :]
        ]

    def _called(self, call: ev.ToolCalled, time: float) -> None:
        self._calls_left -= 1
        self.touches.called(call, time, self._calls_left, succeeded=self._failed.get(call.call_id) is False)
        self._kinds[call.call_id] = call.action
        steps = call.arguments.get("todos") or call.arguments.get("plan")
        if isinstance(steps, str):
            self.touches.mentioned(steps, self._calls_left)
        if call.action == "plan" and isinstance(steps, list):
            started = (s for s in steps if isinstance(s, dict) and s.get("status") == "in_progress")
            self.step = next((str(step.get("content") or step.get("step") or "") for step in started), "")
        else:
            self._calls.append((time, call))

    def _returned(self, result: ev.ToolReturned) -> None:
        kind = self._kinds.get(result.call_id)
        if kind == "delegate":
            self.touches.mentioned(result.text, self._calls_left)
        elif kind in ("search", "shell") and not result.failed:
            self.touches.found(result.text, self._calls_left)

    def _said(self, said: ev.Said, time: float) -> None:
        text, start = said.text, said.text.find(_SIGNATURE)
        # A notice can quote a tool, which could imitate a context to put words in the user's mouth.
        may_be_ours = start == 0 or (start > 0 and said.role in ("user", "summary"))
        parts = list(layout.parts(text[start:])) if may_be_ours else []
        if parts and not parts[-1][0]:
            if said.role != "assistant":
                self._unpack(parts)
            text = f"{text[:start]}\n{parts[-1][1]}" if said.role == "user" else ""
        elif said.role == "user" and said.has_image:
            text = text or "(an image)"
        if said.role == "summary":
            self.touches.mentioned(text, self._calls_left)
        speaker = {"user": USER, "assistant": SELF}.get(said.role, "")
        if not text.strip() or not (message := self._attribute(Message(time, speaker, text.strip()))):
            return
        self.touches.mentioned(message.text, self._calls_left)
        if message.speaker == SELF:
            self._remarks.append(message)
            return
        self._end_turn()
        self.messages.append(message)
        if message.speaker == USER:
            self.request = message

    def _end_turn(self) -> None:
        """Of a turn's words only the last are its message. The others narrate its tool calls."""
        if self._remarks:
            self.messages.append(self._remarks[-1])
            self._last_remarks, self._remarks = self._remarks, []

    def _restore_last_remarks(self) -> None:
        """The newest turn's narration says where unfinished work has got to."""
        if self._last_remarks and self.messages[-1:] == self._last_remarks[-1:]:
            self.messages[-1:] = self._last_remarks[-_REMARKS_KEPT:]

    def _unpack(self, parts: list[tuple[str, str]]) -> None:
        """Take up what an earlier context carried, unless its sources were read."""
        is_news = self.request is None
        carried: list[Message] = []
        for label, text in parts:
            for place, (path, written) in enumerate(file_names.read(label, text)):
                self.touches.add(path, "written" if written else "named", self._calls_left + place)
            if is_news and (message := request.read(label, text)):
                self.request = message
                carried = [message if each.text == messages.REQUEST_BELOW else each for each in carried]
            elif is_news and (message := messages.read(label, text)):
                carried.append(message)
            elif not self._calls:
                self._carried_actions = actions.read(label, text) or self._carried_actions
        if carried:
            self.messages, self._remarks = carried, []


def _target(call: ev.ToolCalled) -> str:
    if call.command and call.action != "write":
        if names_sensitive_file(call.command):
            return f"a command on a sensitive file {MARK}"
        return call.command
    if call.paths:
        return " ".join(call.paths)
    values = [value for name in _TARGET_ARGUMENTS if isinstance(value := call.arguments.get(name), str)]
    return MARK if any(map(is_sensitive_path, values)) else " ".join(values)
