"""Tool calls and their results, and the work that they leave running."""

import re
import shlex
from typing import Any

from msgspec import Struct, json

from harnesses import events as ev
from harnesses.codex.payloads import Call, Item, Output, has_image, text_of
from harnesses.codex.rollouts import THREAD_ID

_ACTIONS: dict[str, ev.Action] = {
    **dict.fromkeys(("exec_command", "shell", "shell_command", "local_shell", "write_stdin"), "shell"),
    **dict.fromkeys(("view_image", "read_file", "list_dir"), "read"),
    **dict.fromkeys(("web_search", "tool_search", "grep_files"), "search"),
    **dict.fromkeys(("spawn_agent", "followup_task", "send_input", "send_message"), "delegate"),
    "apply_patch": "write",
    "update_plan": "plan",
}
_STRING = r""""(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'|`(?:[^`\\]|\\.)*+`"""
_SCRIPT_COMMAND = re.compile(rf"""\b(?:cmd|command)["']?\s*+:\s*+({_STRING})""")
_SCRIPT_TOOL = re.compile(r"\btools\.(\w+)\(")
_ESCAPE = re.compile(r"\\(?:u([0-9a-cA-Ce-fE-F][0-9a-fA-F]{3})|(.))")
# A patch's lines end in a newline or, inside a script's string, in its escape.
_PATCHED_FILE = re.compile(r"\*\*\* (?:(?:Add|Update|Delete) File|Move to): ([^\n\\]+)")
_EXIT_CODE = re.compile(r"^(?:Process exited with code|Exit code:) (-?\d+)$", re.MULTILINE)
_TERMINAL = re.compile(r"^Process running with session ID (\d+)$", re.MULTILINE)
_CELL = re.compile(r"Script running with cell ID (\S+)")
_SPAWNED = re.compile(rf'{{"agent_id":"({THREAD_ID})"')
_REPORTED = re.compile(rf'"({THREAD_ID})"(?:,"status")?:(?!"(?:running|pending))')
_FAILURES = ("Script failed", "aborted by user", "apply_patch verification failed", "exec_command failed")
_HEADING_CHARACTERS = 400
_LABEL_CHARACTERS = 200


class _Chunk(Struct):
    """A command's result, as a script prints it."""

    output: str
    exit_code: int | None = None
    session_id: int | None = None
    metadata: dict[str, Any] = {}


class OpenCall(Struct):
    name: str
    label: str
    polls: str  # the task that it asks after
    failed: bool = False
    finished: list[str] = []  # terminals that ended before its result was written


class Tools(Struct):
    """A script's commands belong to its one call: the model sees only what the script prints."""

    calls: dict[str, OpenCall] = {}
    running: dict[str, str] = {}  # task id -> label

    def called(self, call: Call, name: str) -> ev.ToolCalled:
        called = _describe(call, name)
        polls = called.arguments.get("session_id") or called.arguments.get("cell_id") or ""
        if name == "close_agent":
            polls = called.arguments.get("target") or called.arguments.get("id") or ""
        self.calls[called.call_id] = OpenCall(name, called.command[:_LABEL_CHARACTERS], str(polls))
        return called

    def returned(self, result: Output) -> list[ev.Event]:
        call = self.calls.pop(result.call_id or "", None) or OpenCall("", "", "")
        if isinstance(result.output, list):
            pieces = [part.text for part in result.output if part.text]
        elif isinstance(result.output, dict):
            pieces = [json.encode(result.output).decode()]
        else:
            pieces = [text_of(result.output)]
        chunks = [_unwrap(piece) for piece in pieces]
        text = "\n".join(chunk.output for chunk in chunks)
        heading = text[:_HEADING_CHARACTERS].partition("Output:")[0]
        codes = [chunk.exit_code or chunk.metadata.get("exit_code") for chunk in chunks]
        failed = call.failed or any(codes) or heading.startswith(_FAILURES)
        failed = failed or any(code != "0" for code in _EXIT_CODE.findall(heading))
        events: list[ev.Event] = [
            ev.ToolReturned(result.call_id or "", text, failed, has_image(result.output))
        ]

        alive = [str(chunk.session_id) for chunk in chunks if chunk.session_id is not None]
        alive += _TERMINAL.findall(heading) + _CELL.findall(heading)
        for task_id in alive:
            if task_id not in self.running and task_id not in call.finished and task_id != call.polls:
                self.running[task_id] = call.label
                events.append(ev.TaskStarted(task_id, "shell", call.label))
        if call.polls not in alive:
            events += self._end(call.polls)
        if call.name == "spawn_agent" and (spawned := _SPAWNED.match(text)):
            self.running[spawned[1]] = ""
            events.append(ev.TaskStarted(spawned[1], "subagent"))
        return events + self.subagents_reported(text) if call.name == "wait_agent" else events

    def subagents_reported(self, text: str) -> list[ev.Event]:
        """Subagents that are known by id alone end when a notice or a wait gives their final status."""
        return [ended for report in _REPORTED.finditer(text) for ended in self._end(report[1])]

    def command_ended(self, item: Item) -> list[ev.Event]:
        return self._output_kept(item) + self._terminal_ended(item)

    def _output_kept(self, item: Item) -> list[ev.Event]:
        if not item.aggregated_output:
            return []
        command = _shell_text(item.command)
        start = command[:_LABEL_CHARACTERS]
        owners = [
            key for key, call in self.calls.items() if start in call.label or call.polls == item.process_id
        ]
        call_id = "" if item.source == "user_shell" else next(reversed(owners or self.calls), item.id or "")
        return [ev.OutputKept(call_id, json_text=item.aggregated_output, command=command)]

    def _terminal_ended(self, item: Item) -> list[ev.Event]:
        terminal = item.process_id or ""
        if terminal in self.running:
            return self._end(terminal)
        command = _shell_text(item.command)[:_LABEL_CHARACTERS]
        for call in self.calls.values():
            call.finished.append(terminal)
            call.failed |= item.status in ("failed", "declined") and command in call.label
        # A script that outlasts its call names no terminal, so its last command is known by its text.
        cells = [
            task for task, label in self.running.items() if not task.isdigit() and label.endswith(command)
        ]
        return self._end(cells[0]) if cells and command else []

    def subagent_changed(self, item: Item) -> list[ev.Event]:
        thread_id, label = item.agent_thread_id or "", item.agent_path or ""
        call = self.calls.get(item.id or "")
        if item.kind == "started" or (call and call.name == "followup_task"):
            self.running[thread_id] = label
            return [ev.TaskStarted(thread_id, "subagent", label)]
        return [] if item.kind == "interacted" else self._end(thread_id)

    def _end(self, task_id: str) -> list[ev.Event]:
        return [] if self.running.pop(task_id, None) is None else [ev.TaskEnded(task_id)]


def _describe(call: Call, name: str) -> ev.ToolCalled:
    arguments = _arguments(call)
    source = str(arguments.get("input", ""))
    action = _ACTIONS.get(name, "other")
    command = ""
    if name == "exec":
        actions = [_ACTIONS[tool] for tool in _SCRIPT_TOOL.findall(source) if tool in _ACTIONS]
        action = "write" if "write" in actions else next(iter(actions), "other")
        if "shell" in actions:
            command = "\n".join(_unquote(literal) for literal in _SCRIPT_COMMAND.findall(source))
    elif action == "shell":
        command = _shell_text(arguments.get("cmd") or arguments.get("command"))
    patch = source if action == "write" else command if "apply_patch" in command else ""
    paths = [path.strip() for path in _PATCHED_FILE.findall(patch)]
    if paths:
        action = "write"
    elif action == "read" and isinstance(path := arguments.get("path") or arguments.get("file_path"), str):
        paths = [path]
    call_id = call.call_id or call.id or ""
    return ev.ToolCalled(call_id, name, arguments, action, tuple(dict.fromkeys(paths)), command)


def _arguments(call: Call) -> dict[str, Any]:
    if call.input is not None:
        return {"input": call.input}
    if not isinstance(call.arguments, str):
        return call.arguments or call.action or {}
    try:
        return json.decode(call.arguments, type=dict[str, Any])
    except ValueError:  # models do write broken JSON
        return {"input": call.arguments}


def _shell_text(command: object) -> str:
    match command:
        case str(text) | [str(), "-lc" | "-c", str(text)]:
            return text
        case list():
            return shlex.join(map(str, command))
    return ""


def _unquote(literal: str) -> str:
    def character(escape: re.Match[str]) -> str:
        return chr(int(escape[1], 16)) if escape[1] else {"n": "\n", "t": "\t"}.get(escape[2], escape[2])

    return _ESCAPE.sub(character, literal[1:-1])


def _unwrap(text: str) -> _Chunk:
    """Output inside JSON is unescaped, so that it reads and searches as the command wrote it."""
    if text.startswith(('{"chunk_id":', '{"output":')):
        try:
            return json.decode(text, type=_Chunk)
        except ValueError:  # cut short, or followed by more
            pass
    return _Chunk(text)
