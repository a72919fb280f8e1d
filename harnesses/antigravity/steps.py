"""The lines of `transcript_full.jsonl`, and the names of tools and models in them."""

import re
from datetime import datetime
from typing import Any

from msgspec import Struct

from harnesses.events import Action, Described, ToolCalled


class Call(Struct):
    name: str = ""
    args: dict[str, Any] | None = None


class Media(Struct):
    mime_type: str = ""


class Step(Struct):
    step_index: int
    type: str
    source: str = ""
    status: str = ""
    created_at: datetime | None = None
    content: str | None = None
    thinking: str | None = None
    error: str | None = None
    model: str | None = None
    tool_calls: list[Call] | None = None
    media: list[Media] | None = None
    exit_code: int | None = None
    input_tokens: int | None = None
    cache_read_tokens: int | None = None
    output_tokens: int | None = None

    @property
    def text(self) -> str:
        return self.content or self.error or ""

    @property
    def time(self) -> float:
        return self.created_at.timestamp() if self.created_at else 0.0

    @property
    def has_image(self) -> bool:
        return any(item.mime_type.startswith("image/") for item in self.media or ())


_ACTIONS: dict[str, Action] = {
    "run_command": "shell",
    "read_file": "read",
    "view_file": "read",
    "edit_file": "write",
    "write_file": "write",
    "write_to_file": "write",
    "replace_file_content": "write",
    "multi_replace_file_content": "write",
    "find_by_name": "search",
    "grep_search": "search",
    "list_dir": "search",
    "codebase_search": "search",
    "search_web": "search",
    "invoke_subagent": "delegate",
}
_PATH_ARGUMENTS = ("Path", "AbsolutePath", "TargetFile")


def tool_called(call_id: str, call: Call) -> ToolCalled:
    arguments, action = call.args or {}, _ACTIONS.get(call.name, "other")
    texts = {name: value for name, value in arguments.items() if isinstance(value, str)}
    paths = tuple(texts[name] for name in _PATH_ARGUMENTS if name in texts and action in ("read", "write"))
    command = texts.get("CommandLine", "") if action == "shell" else ""
    return ToolCalled(call_id, call.name, arguments, action, paths, command)


_THINKING_LEVELS = ("minimal", "low", "medium", "high", "xhigh", "max", "thinking")
# Google sells these only under a preview id.
_PREVIEWS = ("gemini-3-flash", "gemini-3-pro", "gemini-3.1-pro")


def describe_model(name: str) -> Described:
    """Turn a name such as "Gemini 3.5 Flash (High)" or "gemini-3.5-flash-high" into the maker's id."""
    words = re.findall(r"[\w.]+", name.lower())
    level = words.pop() if words[1:] and words[-1] in _THINKING_LEVELS else None
    model = "-".join(words)
    if model.startswith("claude-"):
        return Described(provider="anthropic", model=model.replace(".", "-"), thinking_level=level)
    if model in _PREVIEWS:
        model += "-preview"
    provider = "google" if model.startswith("gemini-") else None
    return Described(provider=provider, model=model or None, thinking_level=level)
