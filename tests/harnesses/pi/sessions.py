"""Writes small Pi sessions for tests."""

import json
import os
import uuid

from harnesses.conversation import Follower
from harnesses.pi.files import FILES
from harnesses.reader import read_records


class SessionFile:
    def __init__(self, folder, cwd="/project", begun="2026-01-01", **header):
        self.id = str(uuid.uuid4())
        folder.mkdir(parents=True, exist_ok=True)
        self.path = folder / f"{begun}_{self.id}.jsonl"
        self.path.write_text(json.dumps({"type": "session", "id": self.id, "cwd": str(cwd), **header}) + "\n")
        self.last_id = None

    def add(self, kind, **fields):
        entry = {"type": kind, "id": uuid.uuid4().hex[:8], "parentId": self.last_id}
        entry |= {"timestamp": "2026-01-01T00:00:00.000Z", **fields}
        with self.path.open("a") as file:
            file.write(json.dumps(entry) + "\n")
        self.last_id = entry["id"]
        return self

    def message(self, role, content=None, **fields):
        return self.add("message", message={"role": role, "content": content, **fields})

    def reply(self, content="Done.", stop="stop", error=None, **usage):
        fields = {"api": "anthropic-messages", "provider": "anthropic", "model": "large"}
        return self.message("assistant", content, usage=usage, stopReason=stop, errorMessage=error, **fields)

    def turn(self, prompt, reply="Done.", tokens=500):
        return self.message("user", prompt).reply(reply, input=tokens, output=10)

    def written_at(self, time):
        os.utime(self.path, (time, time))
        return self


def follow(path):
    follower = Follower(FILES, path)
    follower.refresh()
    assert follower.cursor.unreadable_lines == 0
    return follower.conversation


def events(path, kind):
    records = read_records(path, FILES.parser())
    return [event for record in records for event in record.events if isinstance(event, kind)]
