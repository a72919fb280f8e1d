"""Rollouts and screens in Codex's formats, small enough to read in a test."""

import json
from pathlib import Path

import msgspec

from harnesses.codex.files import FILES
from harnesses.conversation import Follower
from harnesses.screen import Screen

FIXTURES = Path(__file__).parents[2] / "fixtures" / "codex"
BANNER = ["  >_ \x1b[1mOpenAI Codex\x1b[0;2m (v0.177.4)\x1b[0m", "     ~/project", ""]
HINTS = "  \x1b[1m←\x1b[0m for agents · \x1b[1m?\x1b[0m for shortcuts"


def line(kind, **payload):
    kind, _, subtype = kind.partition("/")
    payload = {"type": subtype, **payload} if subtype else payload
    row = {"timestamp": "2027-01-02T13:00:00.000Z", "type": kind, "payload": payload}
    return json.dumps(row).encode() + b"\n"


def said(kind, text):
    return line("event_msg/item_completed", item={"type": kind, "content": [{"type": "text", "text": text}]})


def thread_id(second):
    time = f"{(1_800_000_000 + second) * 1000:012x}"
    return f"{time[:8]}-{time[8:]}-7000-8000-{second:012x}"


def write_rollout(codex_home, thread, *lines, folder="sessions/2027/01/02", **meta):
    path = codex_home / folder / f"rollout-2027-01-02T13-00-00-{thread}.jsonl"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(line("session_meta", id=thread, **meta) + b"".join(lines))
    return path


def follow(path):
    follower = Follower(FILES, path)
    follower.refresh()
    assert follower.cursor.unreadable_lines == 0
    return follower.conversation


def events_of(lines, kind=object):
    parser = FILES.parser()
    records = filter(None, map(parser.parse, lines))
    return [event for record in records for event in record.events if isinstance(event, kind)]


def recorded_lines(name):
    return (FIXTURES / "transcripts" / f"{name}.jsonl").read_bytes().splitlines(keepends=True)


def recorded_screen(name):
    return msgspec.json.decode((FIXTURES / "screens" / f"{name}.json").read_bytes(), type=Screen)


def exchange(prompt, reply):
    return [f"\x1b[1;2m› \x1b[0m{prompt}", "", f"\x1b[2m• \x1b[0m{reply}", ""]


def screen(*chat, typed=None, title="project", status="GPT-6 high · ~/project", hints=HINTS):
    prompt = "\x1b[1m›\x1b[0m " + ("\x1b[2mExplain this codebase\x1b[0m" if typed is None else typed)
    rows = ["", *chat, "─" * 80, prompt, "─" * 80, f"  {status}", hints]
    cursor = {"cursor_x": 2 + len(typed or ""), "cursor_y": len(chat) + 2, "cursor_visible": True}
    return Screen(harness="codex", width=80, height=len(rows), title=title, ansi="\n".join(rows), **cursor)
