"""What history is made of: the text that one role put on one line of a transcript."""

from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from coral_tui.history import echoes
from coral_tui.redact import MARK, is_sensitive_path, names_sensitive_file, redact, redact_file_lines
from coral_tui.wording import one_line, printable
from harnesses import events as ev

Role = Literal["user", "assistant", "tool_call", "tool_result", "summary", "notice"]

_LABEL_CHARACTERS = 60
_OPENING_CHARACTERS = 400
_SEARCH_ARGUMENTS = ("pattern", "query")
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
        text = redact(redact_file_lines(self.text) if self.role == "tool_result" else self.text)
        tool = self.tool and redact(one_line(self.tool))[:_LABEL_CHARACTERS]
        return Entry(self.record.line, self.record.time, self.record.id, self.role, tool, text)


class Extractor(Struct):
    """Turns one file's records into drafts, in order. Its state can be saved with a cursor."""

    tool_names: dict[str, str] = {}  # of unanswered calls
    sensitive_calls: set[str] = set()
    echo_calls: set[str] = set()
    after_sensitive_notice: bool = False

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
        drafts = []
        for role, pairs in parts.items():
            text = _visible("\n".join([text for _, text in pairs if text]))
            if text and not text.isspace():
                drafts.append(Draft(record, role, ", ".join(dict(pairs)), text))
        return drafts

    def _said_text(self, said: ev.Said) -> str:
        """A shell command that the person ran comes as a notice, with its output there or in the next."""
        follows_one = self.after_sensitive_notice
        is_notice = said.role == "notice"
        self.after_sensitive_notice = is_notice and names_sensitive_file(said.text[:_OPENING_CHARACTERS])
        return MARK if self.after_sensitive_notice or (is_notice and follows_one) else said.text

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
            command = call.command.replace("2>", "")
            if any(sign in command for sign in _WRITING_SIGNS):
                return MARK
        if echoes.runs_history(call.command):
            return f"command: {echoes.without_calls(call.command)}"
        return "\n".join([f"{name}: {value}" for name, value in arguments])

    def _result_text(self, result: ev.ToolReturned) -> str:
        if result.call_id in self.echo_calls:
            return ""
        return MARK if result.call_id in self.sensitive_calls else echoes.without_output(result.text)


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
