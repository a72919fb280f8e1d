"""What Claude Code's tools do, and which of their results start or end work in the background."""

import re
from datetime import datetime
from typing import Any

from msgspec import Struct

from harnesses import events as ev
from harnesses.claude.rows import Block, Outcome

_TOOLS_BY_ACTION: dict[ev.Action, tuple[str, ...]] = {
    "read": ("Read", "NotebookRead"),
    "write": ("Write", "Edit", "MultiEdit", "NotebookEdit"),
    "shell": ("Bash", "PowerShell", "Monitor"),
    "search": ("Grep", "Glob", "LS", "WebSearch", "WebFetch"),
    "plan": ("TodoWrite", "TaskCreate", "TaskUpdate", "EnterPlanMode", "ExitPlanMode"),
    "delegate": ("Agent", "Task", "Workflow", "SendMessage"),
}
_ACTIONS = {name: action for action, names in _TOOLS_BY_ACTION.items() for name in names}
_STOPPING_TOOLS = ("TaskStop", "KillShell", "KillBash", "CronDelete")
_POLLING_TOOLS = ("TaskOutput", "BashOutput")
_TASK_TOOLS = {
    *_TOOLS_BY_ACTION["shell"],
    *_TOOLS_BY_ACTION["delegate"],
    *_STOPPING_TOOLS,
    *_POLLING_TOOLS,
    "CronCreate",
    "ScheduleWakeup",
}
_FINISHED = ("completed", "failed", "killed", "stopped")
_WAKE_UP = "wake-up"  # a session has at most one, and a new one replaces it
_LABEL_CHARACTERS = 80
_SPILL_NOTICE = re.compile(
    r"<persisted-output>\n.{1,80} saved to: (/.{1,1000}/tool-results/([\w-]+)\.(?:txt|json))\n"
)


class PendingCall(Struct, array_like=True, gc=False):
    """What we need to remember of a call until its result arrives."""

    tool: str
    label: str
    target: str  # the task that it is about
    fires_once_at: str  # a cron expression


def tool_called(block: Block) -> ev.ToolCalled:
    arguments = block.input if isinstance(block.input, dict) else {}
    action = _ACTIONS.get(block.name, "other")
    path = _first_text(arguments, "file_path", "notebook_path") if action in ("read", "write") else ""
    command = _first_text(arguments, "command") if action == "shell" else ""
    return ev.ToolCalled(block.id, block.name, arguments, action, (path,) if path else (), command)


def spill_path(call_id: str, call: PendingCall | None, outcome: Outcome, text: str) -> str:
    """Where a large result was put. Any tool can print a path, so the name has to be the CLI's own."""
    path = outcome.persisted_output_path
    if isinstance(path, str) and call and _ACTIONS.get(call.tool) == "shell":
        return path if "/tool-results/" in path else ""
    notice = _SPILL_NOTICE.match(text)
    return notice[1] if notice and notice[2] == call_id else ""


def pending_call(call: ev.ToolCalled) -> PendingCall | None:
    if call.name not in _TASK_TOOLS:
        return None
    arguments = call.arguments
    return PendingCall(
        call.name,
        _first_text(arguments, "description", "reason", "command", "prompt")[:_LABEL_CHARACTERS],
        _first_text(arguments, "task_id", "shell_id", "bash_id", "id"),
        _first_text(arguments, "cron") if arguments.get("recurring") is False else "",
    )


def task_change(call: PendingCall, outcome: Outcome, time: float) -> ev.Event | None:
    """The task that a successful call started or ended, if any."""
    if call.tool in _STOPPING_TOOLS:
        return ev.TaskEnded(call.target)
    if call.tool in _POLLING_TOOLS:
        status = outcome.task.get("status") if isinstance(outcome.task, dict) else outcome.status
        return ev.TaskEnded(call.target) if status in _FINISHED else None
    if call.tool == "ScheduleWakeup":
        if isinstance(outcome.scheduled_for, int) and 0 < outcome.scheduled_for < 10**15:
            return ev.TaskStarted(_WAKE_UP, "schedule", call.label, outcome.scheduled_for / 1000)
        return ev.TaskEnded(_WAKE_UP)
    kind: ev.TaskKind
    if call.tool == "CronCreate":
        kind, task_id = "schedule", outcome.id
    elif _ACTIONS[call.tool] == "shell":
        kind, task_id = "shell", outcome.background_task_id or outcome.task_id
    elif outcome.status == "async_launched":
        kind, task_id = "subagent", outcome.agent_id or outcome.task_id
    else:
        kind, task_id = "subagent", outcome.resumed_agent_id
    if not isinstance(task_id, str):
        return None
    return ev.TaskStarted(task_id, kind, call.label, _next_firing(call.fires_once_at, time))


def tasks_ended(text: str) -> list[ev.Event]:
    """The tasks that a notification reports as over. A monitor's events carry no status."""
    if not text.startswith("<task-notification>"):
        return []
    ended: list[ev.Event] = []
    for notification in text.split("<task-notification>"):
        # What follows the summary is the task's own output.
        header = notification.partition("<summary>")[0]
        if any(f"<status>{status}</status>" in header for status in _FINISHED):
            ended += map(ev.TaskEnded, re.findall(r"<task-id>([^<]+)</task-id>", header))
    return ended


def _next_firing(cron: str, after: float) -> float | None:
    """When a one-off job pinned to a date fires, in local time as the CLI reads it."""
    try:
        minute, hour, day, month = map(int, cron.split()[:4])
        year = datetime.fromtimestamp(after).year
        firings = (datetime(year + later, month, day, hour, minute).timestamp() for later in (0, 1))
        return next((firing for firing in firings if firing >= after), None)
    except (ValueError, OverflowError):
        return None


def _first_text(arguments: dict[str, Any], *names: str) -> str:
    for name in names:
        if isinstance(value := arguments.get(name), str) and value:
            return value
    return ""
