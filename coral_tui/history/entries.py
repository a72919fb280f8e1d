"""What history is made of: the text that one role put on one line of a transcript."""

from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import Literal

from msgspec import Struct

from coral_tui.history import echoes
from coral_tui.redact import MARK, is_sensitive_path, names_sensitive_file, redact, redact_file_lines
from coral_tui.wording import one_line, printable
from harnesses import events as ev
from harnesses.kept_output import kept_text

Role = Literal["user", "assistant", "tool_call", "tool_result", "summary", "notice"]

_LABEL_CHARACTERS = 60
_OPENING_CHARACTERS = 400
_SEARCH_ARGUMENTS = ("pattern", "query")
_FULL_OUTPUT = "[full output]"
_WRITING_SIGNS = (">", "<<", "=", "sed ", "tee ")


class Entry(Struct, frozen=True, gc=False):
    """Fit to store and to show: it holds no secret and no control sequence."""

    line: int
    time: float
    record_id: str
    role: Role
    tool: str
    text: str

    @property
    def identity(self) -> tuple[str, float, str, int]:
        """The same for an entry and for its copy in a fork."""
        return self.record_id, self.time, self.role, hash(self.text)


class Draft(Struct, frozen=True, gc=False):
    """An entry before redaction, which a search spares on text that cannot match."""

    record: ev.Record
    role: Role
    tool: str
    text: str

    def redacted(self) -> Entry:
        text = redact(redact_file_lines(self.text) if self.role in ("tool_result", "notice") else self.text)
        return Entry(self.record.line, self.record.time, self.record.id, self.role, _label(self.tool), text)


class Extractor(Struct, dict=True):
    """Turns one file's records into drafts, in order. Its state can be saved with a cursor."""

    tool_names: dict[str, str] = {}  # of unanswered calls
    sensitive_calls: set[str] = set()
    echo_calls: set[str] = set()
    after_sensitive_command: bool = False  # one that the person ran

    @cached_property
    def _kept(self) -> dict[str, list[ev.OutputKept]]:
        """Output that waits for its call's result. It is not redacted, so it is never saved."""
        return {}

    @property
    def has_waiting_text(self) -> bool:
        return bool(self._kept)

    def drafts(self, record: ev.Record) -> list[Draft]:
        parts: dict[Role, list[tuple[str, str]]] = {}
        for event in record.events:
            if isinstance(event, ev.Said):
                parts.setdefault(event.role, []).append(("", self._said_text(event)))
            elif isinstance(event, ev.ToolCalled):
                parts.setdefault("tool_call", []).append((event.name, self._call_text(event)))
            elif isinstance(event, ev.ToolReturned):
                tool = self.tool_names.pop(event.call_id, "")
                parts.setdefault("tool_result", []).append((tool, self._result_text(event)))
            elif isinstance(event, ev.OutputKept):
                self._kept.setdefault(event.call_id, []).append(event)
                if event.call_id and event.call_id not in self.tool_names:  # it ended in the background
                    parts.setdefault("tool_result", []).append(("", self._unanswered_text(event.call_id)))
            elif isinstance(event, ev.TurnEnded) and self._kept:  # no result will come for these
                parts.setdefault("tool_result", []).extend(
                    ("", self._unanswered_text(key)) for key in [*self._kept]
                )
        drafts = []
        for role, pairs in parts.items():
            text = _visible("\n".join([text for _, text in pairs if text]))
            if text and not text.isspace():
                drafts.append(Draft(record, role, ", ".join(dict(pairs)), text))
        return drafts

    def _said_text(self, said: ev.Said) -> str:
        if said.shell == "command":
            command = said.text.removeprefix("!")
            self.after_sensitive_command = names_sensitive_file(command)
            if self.after_sensitive_command and _may_write(command):
                return MARK
            return "" if echoes.only_runs_history(command) else said.text
        if said.shell == "output":
            kept = self._kept.pop("", [])
            return MARK if self.after_sensitive_command else _whole(said.text, kept)
        quotes_file = said.role == "notice" and names_sensitive_file(said.text[:_OPENING_CHARACTERS])
        return MARK if quotes_file else said.text

    def _unanswered_text(self, call_id: str) -> str:
        return self._result_text(ev.ToolReturned(call_id, ""))

    def _call_text(self, call: ev.ToolCalled) -> str:
        self.tool_names[call.call_id] = call.name
        if echoes.only_runs_history(call.command):
            self.echo_calls.add(call.call_id)
            return ""
        arguments = list(_flattened(call.arguments))
        if call.command and not any(call.command in value for _, value in arguments):
            arguments.insert(0, ("command", call.command))
        if paths := _sensitive_paths(call, arguments):
            self.sensitive_calls.add(call.call_id)
            return f"{', '.join(paths)} {MARK}"
        if call.command and names_sensitive_file(call.command):
            self.sensitive_calls.add(call.call_id)
            if _may_write(call.command):
                return MARK
        if echoes.runs_history(call.command):
            return f"command: {echoes.without_calls(call.command)}"
        return "\n".join([f"{name}: {value}" for name, value in arguments])

    def _result_text(self, result: ev.ToolReturned) -> str:
        kept = self._kept.pop(result.call_id, [])
        if result.call_id in self.echo_calls:
            return ""
        return MARK if result.call_id in self.sensitive_calls else _whole(result.text, kept)


@lru_cache(maxsize=256)
def _label(tool: str) -> str:
    return redact(one_line(tool))[:_LABEL_CHARACTERS]


def _whole(shown: str, kept: list[ev.OutputKept]) -> str:
    """What the model saw, then each output of which it saw only a part."""
    unseen = [
        text
        for output in kept
        if (text := kept_text(output)).strip() not in shown
        and not (names_sensitive_file(output.command) or echoes.runs_history(output.command))
    ]
    return echoes.without_output(f"\n{_FULL_OUTPUT}\n".join([shown, *unseen]))


def _may_write(command: str) -> bool:
    command = command.replace("2>", "")
    return any(sign in command for sign in _WRITING_SIGNS)


def _sensitive_paths(call: ev.ToolCalled, arguments: list[tuple[str, str]]) -> list[str]:
    """Any argument counts, since an adapter cannot know which files a third party's tool takes."""
    words = [
        value
        for name, value in arguments
        if len(value) < 300 and len(value.split()) == 1 and name not in _SEARCH_ARGUMENTS
    ]
    return [path for path in dict.fromkeys((*call.paths, *words)) if is_sensitive_path(path)]


def _flattened(arguments: object) -> Iterator[tuple[str, str]]:
    """Each value with its nearest name, as the agent wrote it: JSON's escapes would hide it from a search."""
    pending = [("", arguments)]
    while pending:
        name, value = pending.pop()
        if isinstance(value, dict):
            pending += reversed(value.items())
        elif isinstance(value, list):
            pending += [(name, item) for item in reversed(value)]
        elif value is not None:
            yield name, str(value)


_ASCII_CONTROLS = bytes(byte for byte in (*range(32), 127) if byte not in b"\n\t")


def _visible(text: str) -> str:
    """`printable`, which is slow, only for text that needs it. It comes first: styles can split a secret."""
    if text.isascii():
        is_plain = len(text.encode().translate(None, _ASCII_CONTROLS)) == len(text)
    else:
        is_plain = text.replace("\n", "").replace("\t", "").isprintable()
    return text if is_plain else printable(text.replace("\r\n", "\n").replace("\r", "\n"))
