"""Hand-made transcript rows."""

import json
from datetime import UTC, datetime

from harnesses.claude.files import FILES
from harnesses.conversation import Follower

START = 1_800_000_000


def row(kind, at=0.0, **fields):
    return {"type": kind, "timestamp": datetime.fromtimestamp(START + at, UTC).isoformat(), **fields}


def user(content, **fields):
    return row("user", message={"role": "user", "content": content}, **fields)


def usage(fresh=0, read=0, written=0, output=0, **more):
    return {
        "input_tokens": fresh,
        "cache_read_input_tokens": read,
        "cache_creation_input_tokens": written,
        "output_tokens": output,
        **more,
    }


def reply(message_id="m1", tokens=None, *, content=None, stop="end_turn", model="claude-opus-5-6", **fields):
    content = content or [{"type": "text", "text": "Done."}]
    message = {"id": message_id, "model": model, "content": content, "stop_reason": stop}
    return row("assistant", message=message | {"usage": tokens or usage(10)}, **fields)


def tool_use(name, arguments, outcome=None, **result):
    """A call and its result."""
    call = {"type": "tool_use", "id": "t1", "name": name, "input": arguments}
    returned = {"type": "tool_result", "tool_use_id": "t1", "content": "ok", **result}
    return [reply(content=[call], stop="tool_use"), user([returned], toolUseResult=outcome)]


def cleared(at):
    """The rows with which a /clear opens a session."""
    caveat = user("<local-command-caveat>Run locally.</local-command-caveat>", at=at + 0.005, isMeta=True)
    return [caveat, user("<command-name>/clear</command-name>", at=at)]


def closed(at):
    """The row with which the CLI leaves a session."""
    return {"type": "cost-state", "startTime": START * 1000, "totalDuration": round(at * 1000)}


def line(one):
    return json.dumps(one, separators=(",", ":")).encode() + b"\n"


def append(path, *rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("ab") as file:
        file.writelines(map(line, rows))
    return path


def follow(path):
    follower = Follower(FILES, path)
    follower.refresh()
    return follower
