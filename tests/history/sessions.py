"""Writes small transcripts in each harness's own format, where the harness would put them."""

import json
import uuid
from datetime import UTC, datetime
from itertools import count

from harnesses.files import Transcript

START = datetime(2026, 12, 1, tzinfo=UTC).timestamp()
_numbers = count(1)


class Session:
    def __init__(self, home):
        self.id = str(uuid.UUID(int=next(_numbers) << 96, version=4))
        self.path = home / self.location.format(id=self.id)
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.path.touch()
        self.transcript = Transcript(self.harness, self.id, self.path)
        self.time, self.last_id = START, None
        self.begin()

    def begin(self):
        pass

    @property
    def variables(self):
        return {self.variable: self.id}

    def tick(self):
        self.time += 1
        return datetime.fromtimestamp(self.time, UTC).isoformat().replace("+00:00", "Z")

    def append(self, row):
        with self.path.open("a") as file:
            file.write(json.dumps(row) + "\n")

    def chained(self, id_key, parent_key, **row):
        parent, self.last_id = self.last_id, f"row{next(_numbers)}"
        self.append({id_key: self.last_id, parent_key: parent, "timestamp": self.tick(), **row})
        return self.last_id

    def shell(self, command, output=None):
        call_id = f"call{next(_numbers)}"
        self.call(call_id, command)
        if output is not None:
            self.result(call_id, output)


class Claude(Session):
    harness, variable = "claude", "CLAUDE_CODE_SESSION_ID"
    location = ".claude/projects/-shop/{id}.jsonl"

    def message(self, role, content, **row):
        message = {"role": role, "content": content, "id": f"msg{next(_numbers)}", "model": "claude-opus-5"}
        return self.chained("uuid", "parentUuid", type=role, message=message, **row)

    def user(self, text):
        return self.message("user", text)

    def assistant(self, text):
        return self.message("assistant", [{"type": "text", "text": text}])

    def tool(self, call_id, name, arguments):
        self.message("assistant", [{"type": "tool_use", "id": call_id, "name": name, "input": arguments}])

    def call(self, call_id, command):
        self.tool(call_id, "Bash", {"command": command})

    def result(self, call_id, text):
        self.message("user", [{"type": "tool_result", "tool_use_id": call_id, "content": text}])

    def compact(self, summary):
        self.chained("uuid", "parentUuid", type="system", subtype="compact_boundary")
        self.message("user", summary, isCompactSummary=True)


class Codex(Session):
    harness, variable = "codex", "CODEX_THREAD_ID"
    location = ".codex/sessions/2026/12/01/rollout-2026-12-01T00-00-00-{id}.jsonl"

    def row(self, kind, **payload):
        self.append({"timestamp": self.tick(), "type": kind, "payload": payload})

    def begin(self):
        self.row("session_meta", id=self.id, cwd="/shop")

    def user(self, text):
        self.row("event_msg", type="user_message", message=text)

    def assistant(self, text):
        self.row("event_msg", type="agent_message", message=text)

    def call(self, call_id, command):
        script = f"text(await tools.exec_command({json.dumps({'cmd': command})}))"
        self.row("response_item", type="custom_tool_call", call_id=call_id, name="exec", input=script)

    def result(self, call_id, text):
        self.row("response_item", type="custom_tool_call_output", call_id=call_id, output=text)

    def compact(self, summary):
        self.row("compacted", message=summary)


class Pi(Session):
    harness = "pi"
    location = ".pi/agent/sessions/--shop--/2026-12-01_{id}.jsonl"

    @property
    def variables(self):
        return {"PI_SESSION_FILE": str(self.path), "PI_SESSION_ID": self.id}

    def begin(self):
        self.append(
            {"type": "session", "version": 3, "id": self.id, "timestamp": self.tick(), "cwd": "/shop"}
        )

    def message(self, role, block, **fields):
        message = {"role": role, "content": [block], **fields}
        return self.chained("id", "parentId", type="message", message=message)

    def user(self, text):
        return self.message("user", {"type": "text", "text": text})

    def assistant(self, text):
        return self.message("assistant", {"type": "text", "text": text}, stopReason="stop")

    def call(self, call_id, command):
        block = {"type": "toolCall", "id": call_id, "name": "bash", "arguments": {"command": command}}
        self.message("assistant", block, stopReason="toolUse")

    def result(self, call_id, text):
        self.message("toolResult", {"type": "text", "text": text}, toolCallId=call_id, toolName="bash")

    def compact(self, summary, kept=None):
        self.chained("id", "parentId", type="compaction", summary=summary, firstKeptEntryId=kept)


class Antigravity(Session):
    harness, variable = "antigravity", "ANTIGRAVITY_CONVERSATION_ID"
    location = ".gemini/antigravity-cli/brain/{id}/.system_generated/logs/transcript_full.jsonl"

    def step(self, source, kind, **fields):
        step = {"step_index": next(_numbers), "source": source, "type": kind, "status": "DONE"}
        self.append({**step, "created_at": self.tick(), **fields})

    def user(self, text):
        self.step("USER_EXPLICIT", "USER_INPUT", content=f"<USER_REQUEST>\n{text}\n</USER_REQUEST>")

    def assistant(self, text):
        self.step("MODEL", "PLANNER_RESPONSE", content=text)

    def call(self, call_id, command):
        calls = [{"name": "run_command", "args": {"CommandLine": command}}]
        self.step("MODEL", "PLANNER_RESPONSE", tool_calls=calls)

    def result(self, call_id, text):
        self.step("MODEL", "GENERIC", content=text)

    def compact(self, summary):
        self.step("SYSTEM", "CHECKPOINT", content=summary)
