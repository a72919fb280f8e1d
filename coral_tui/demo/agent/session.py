"""The files that Claude Code keeps for a session, with made-up usage in them."""

import json
import os
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any
from uuid import uuid4

from coral_tui.demo.agent.script import Script

VERSION = "2.1.358"
SYSTEM_TOKENS = 14_000
_UNCACHED_TOKENS = 4
_CACHE_SECONDS = {"5m": 300, "1h": 3600}


class Session:
    def __init__(self, config_folder: Path, script: Script) -> None:
        self.script = script
        self.session_id = str(uuid4())
        self.context_tokens = SYSTEM_TOKENS
        self.has_messages = False
        self.backdated_to: float | None = None  # set while the past is being written
        self._cwd = os.getcwd()
        self._project = config_folder / "projects" / re.sub(r"[^A-Za-z0-9]", "-", self._cwd)
        self._cached_tokens = 0
        self._cached_at = 0.0
        self._last_row_id: str | None = None

    @property
    def now(self) -> float:
        return self.backdated_to or time.time()

    def prompt(self, text: str) -> None:
        self.has_messages = True
        self.context_tokens += len(text) // 4
        self._user(text, origin={"kind": "human"})

    def command(self, name: str, arguments: str = "") -> None:
        self._user(f"<command-name>/{name}</command-name>\n<command-args>{arguments}</command-args>")

    def call_tool(self, name: str, arguments: Mapping[str, object], output_tokens: int) -> str:
        call_id = f"toolu_{uuid4().hex}"
        block = {"type": "tool_use", "id": call_id, "name": name, "input": arguments}
        self._assistant(block, "tool_use", output_tokens)
        return call_id

    def tool_result(self, call_id: str, text: str, tokens: int, failed: bool = False) -> None:
        self.context_tokens += tokens
        self._user([{"type": "tool_result", "tool_use_id": call_id, "content": text, "is_error": failed}])

    def reply(self, text: str, turn_seconds: float) -> None:
        self._assistant({"type": "text", "text": text}, "end_turn", len(text) // 4)
        self._write("system", subtype="turn_duration", durationMs=round(turn_seconds * 1000))

    def interrupt(self) -> None:
        self._user([{"type": "text", "text": "[Request interrupted by user]"}])

    def broken_reply(self, text: str, interrupted: bool) -> None:
        self._assistant({"type": "text", "text": text}, None, len(text) // 4)
        if interrupted:
            self.interrupt()
        else:
            self._error("API Error: 500", error="server_error")

    def start_job(self, job_id: str, command: str) -> None:
        call_id = self.call_tool("Bash", {"command": command, "run_in_background": True}, 60)
        result = {"type": "tool_result", "tool_use_id": call_id, "content": f"Running with ID: {job_id}"}
        self._user([result], toolUseResult={"backgroundTaskId": job_id})

    def end_job(self, job_id: str) -> None:
        self._user(
            f"<task-notification>\n<task-id>{job_id}</task-id>\n<status>completed</status>\n</task-notification>"
        )

    def limit(self, text: str, resets_at: float) -> None:
        quota = {"resetsAt": round(resets_at)}
        self._error(text, error="rate_limit", apiError="usage_limit_reached", quotaLimits=quota)

    def _error(self, text: str, **fields: object) -> None:
        message = {"id": str(uuid4()), "model": "<synthetic>", "role": "assistant"}
        self._write(
            "assistant",
            message={**message, "content": [{"type": "text", "text": text}], "usage": {"input_tokens": 0}},
            isApiErrorMessage=True,
            **fields,
        )

    def compact(self, summary: str, tokens_after: int, seconds: float, automatic: bool = False) -> None:
        came = {"requestId": f"req_{uuid4().hex}", "usage": self._usage(2400)}
        call = {"type": "model_call", "source": "compact", "sent": {"model": self.script.model}, "came": came}
        self._append(
            self._project / self.session_id / "subagents/model-calls/calls.jsonl.record",
            {"type": "attachment", "isSidechain": True, "agentId": "model-calls", "attachment": call},
        )
        self._write(
            "system",
            subtype="compact_boundary",
            parentUuid=None,
            logicalParentUuid=self._last_row_id,
            compactMetadata={
                "trigger": "auto" if automatic else "manual",
                "preTokens": self.context_tokens,
                "postTokens": tokens_after,
                "durationMs": round(seconds * 1000),
            },
        )
        self._user(summary, isCompactSummary=True)
        self.context_tokens, self._cached_tokens = tokens_after, SYSTEM_TOKENS

    def command_failed(self, error: str) -> None:
        content = f"<local-command-stderr>{error}</local-command-stderr>"
        self._write("system", subtype="local_command", content=content)

    def _usage(self, output_tokens: int) -> dict[str, Any]:
        cache = self.script.cache
        cacheable = max(0, self.context_tokens - _UNCACHED_TOKENS)
        warm = self.now - self._cached_at < _CACHE_SECONDS[cache]
        read = min(self._cached_tokens, cacheable) if warm else 0
        self._cached_tokens, self._cached_at = cacheable, self.now
        return {
            "input_tokens": _UNCACHED_TOKENS,
            "cache_read_input_tokens": read,
            "cache_creation_input_tokens": cacheable - read,
            "cache_creation": {
                f"ephemeral_{kind}_input_tokens": cacheable - read if kind == cache else 0
                for kind in _CACHE_SECONDS
            },
            "output_tokens": output_tokens,
        }

    def _assistant(self, block: dict[str, Any], stop_reason: str | None, output_tokens: int) -> None:
        message = {
            "id": f"msg_{uuid4().hex}",
            "role": "assistant",
            "model": self.script.model,
            "content": [block],
            "stop_reason": stop_reason,
            "usage": self._usage(output_tokens),
        }
        self._write("assistant", message=message, promptCacheRequested=self.script.cache)

    def _user(self, content: object, **fields: object) -> None:
        self._write("user", message={"role": "user", "content": content}, **fields)

    def _write(self, kind: str, **fields: object) -> None:
        row = {"parentUuid": self._last_row_id, "isSidechain": False, "type": kind, **fields}
        self._last_row_id = self._append(self._project / f"{self.session_id}.jsonl", row)

    def _append(self, path: Path, row: dict[str, Any]) -> str:
        now, row_id = self.now, str(uuid4())
        stamp = time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(now)) + f".{int(now % 1 * 1000):03}Z"
        row |= {
            "uuid": row_id,
            "timestamp": stamp,
            "cwd": self._cwd,
            "sessionId": self.session_id,
            "version": VERSION,
        }
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("a") as file:
            file.write(json.dumps(row, separators=(",", ":")) + "\n")
        return row_id


class StatusFile:
    """sessions/PID.json, which ties a process to its transcript."""

    def __init__(self, config_folder: Path) -> None:
        self._path = config_folder / "sessions" / f"{os.getpid()}.json"
        self._published: dict[str, str] = {}
        self._fixed = {
            "pid": os.getpid(),
            "cwd": os.getcwd(),
            "kind": "interactive",
            "version": VERSION,
            "startedAt": round(time.time() * 1000),
        }
        with suppress(FileNotFoundError):
            self._fixed["procStart"] = Path("/proc/self/stat").read_text().rpartition(")")[2].split()[19]

    def publish(self, session_id: str, status: str) -> None:
        fields = {"sessionId": session_id, "status": status}
        if status == "waiting":
            fields["waitingFor"] = "permission prompt"
        if fields == self._published:
            return
        self._published = fields
        self._path.parent.mkdir(parents=True, exist_ok=True)
        draft = self._path.with_suffix(".new")
        draft.write_text(json.dumps({**self._fixed, **fields, "statusUpdatedAt": round(time.time() * 1000)}))
        draft.replace(self._path)

    def remove(self) -> None:
        self._path.unlink(missing_ok=True)
