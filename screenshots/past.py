"""Simulated transcripts for the search screen. They are searched as real ones are, but with no index."""

import json
from datetime import UTC, datetime

from msgspec.structs import replace

from coral_tui.history.matching import Query
from coral_tui.history.passage import read_passage
from coral_tui.history.search import Results, Search, search_transcripts
from coral_tui.history.sources import Source
from harnesses.files import Transcript

COMPACTION = None
_FAILURE = """FAILED tests/test_refunds.py::test_retry_pays_once
    assert len(gateway.payouts) == 1
E   AssertionError: the refund was paid twice after a retry
1 failed, 207 passed in 8.02s"""

# Session: its project, and what happened in it as (minutes ago, who or which command, text).
# fmt: off
SESSIONS = {
    "billing": ("~/shop", [
        (190, "user", "A customer was paid twice. Make a refund safe to retry."),
        (188, "assistant", "I will reproduce it with a test first."),
        (185, "pytest -q", _FAILURE),
        (183, "assistant", "The gateway times out after it has paid, and we then send the request again."),
        (60, COMPACTION, ""),
        (4, "assistant", "Each refund now carries a key, stored in the same transaction. A retry with "
                         "that key returns the first result instead of calling the gateway again."),
    ]),
    "frontend": ("~/shop", [(35, "user", "Disable the Refund button while a retry is in flight.")]),
    "5f0c2a9e": ("~/ledger", [
        (4400, "grep -rn max_attempts config", "config/queues.toml:14: refund_retry.max_attempts = 5"),
    ]),
}
# fmt: on


def write_transcript(path, happenings, now):
    rows = []
    for minutes_ago, who, text in happenings:
        stamp = {"timestamp": datetime.fromtimestamp(now - 60 * minutes_ago, UTC).isoformat()}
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


class SceneLibrary:
    def __init__(self, folder, now, sessions=SESSIONS):
        self._projects = {}
        for session_id, (project, happenings) in sessions.items():
            path = folder / f"{session_id}.jsonl"
            write_transcript(path, happenings, now)
            self._projects[Transcript("claude", session_id, path)] = project

    def search(self, text, session_id=None, limit=50):
        sources = [
            Source(transcript, "current" if session_id else "other")
            for transcript in self._projects
            if session_id in (None, transcript.session_id)
        ]
        hits = search_transcripts(Search(Query([text])), sources, print)
        shown = [replace(hit, project=self._projects[hit.source.transcript]) for hit in hits[:limit]]
        return Results(shown, len(hits), True)

    def passage(self, hit, window=2):
        return read_passage(hit.number, window, [hit.source], print)
