"""Simulated transcripts for the search screen."""

import json
from datetime import UTC, datetime

from coral_tui.history.library import Library

COMPACTION = None
_FAILURE = """FAILED tests/test_refunds.py::test_retry_pays_once
    assert len(gateway.payouts) == 1
E   AssertionError: the refund was paid twice after a retry
1 failed, 207 passed in 8.02s"""

# Session: its project, and what happened in it as (minutes ago, who or which command, text).
# fmt: off
SESSIONS = {
    "billing": ("/home/dev/shop", [
        (190, "user", "A customer was paid twice. Make a refund safe to retry."),
        (188, "assistant", "I will reproduce it with a test first."),
        (185, "pytest -q", _FAILURE),
        (183, "assistant", "The gateway times out after it has paid, and we then send the request again."),
        (60, COMPACTION, ""),
        (4, "assistant", "Each refund now carries a key, stored in the same transaction. A retry with "
                         "that key returns the first result instead of calling the gateway again."),
    ]),
    "frontend": ("/home/dev/shop", [(35, "user", "Disable the Refund button while a retry is in flight.")]),
    "5f0c2a9e": ("/home/dev/ledger", [
        (4400, "grep -rn max_attempts config", "config/queues.toml:14: refund_retry.max_attempts = 5"),
    ]),
}
# fmt: on


def _write_transcript(path, project, happenings, now):
    rows = []
    for minutes_ago, who, text in happenings:
        stamp = {"timestamp": datetime.fromtimestamp(now - 60 * minutes_ago, UTC).isoformat(), "cwd": project}
        for row in _rows(who, text, f"call{len(rows)}"):
            rows.append({**row, **stamp, "uuid": f"{path.stem}-{len(rows)}", "sessionId": path.stem})
            rows[-1]["parentUuid"] = rows[-2]["uuid"] if len(rows) > 1 else None
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")


def _rows(who, text, call_id):
    def said(role, **block):
        return {"type": role, "message": {"role": role, "content": [block]}}

    if who is COMPACTION:
        return [{"type": "system", "subtype": "compact_boundary", "compactMetadata": {"trigger": "manual"}}]
    if who in ("user", "assistant"):
        return [said(who, type="text", text=text)]
    return [
        said("assistant", type="tool_use", id=call_id, name="Bash", input={"command": who}),
        said("user", type="tool_result", tool_use_id=call_id, content=text),
    ]


def scene_library(home, now, sessions=SESSIONS):
    for session_id, (project, happenings) in sessions.items():
        _write_transcript(home / f".claude/projects/scene/{session_id}.jsonl", project, happenings, now)
    return Library(home / "data", {"HOME": str(home)}, home / "settings.toml")
