"""The journal of resets. Each step is saved before it is taken."""

from typing import Literal

from msgspec import Struct, json

from coral_tui.store.database import Database

Step = Literal[
    "pasting",  # our line may be in the input; Enter has not been pressed
    "unconfirmed",  # Enter may have been pressed, so it never is again
    "done",  # the transcript proves it
    "failed",
    "unproven",  # it was typed, but there is no transcript to prove it by
    "refused",  # nothing was typed
]


class Reset(Struct, kw_only=True):
    id: int = 0
    agent_key: str
    agent_name: str
    socket_path: str
    harness: str
    session_id: str = ""
    transcript_path: str = ""
    transcript_offset: int = 0  # where proof will start
    line: str
    reason: str
    automatic: bool
    tokens_before: int | None
    started_at: float
    step: Step = "pasting"
    outcome: str = ""

    @property
    def is_open(self) -> bool:
        return self.step in ("pasting", "unconfirmed")


def save_reset(state: Database, reset: Reset) -> None:
    with state.writing() as db:
        if not reset.id:
            reset.id = db.execute("SELECT coalesce(max(id), 0) + 1 FROM resets").fetchone()[0]
        db.execute(
            "INSERT OR REPLACE INTO resets VALUES (?, ?, ?, ?, ?, ?)",
            (
                reset.id,
                reset.agent_key,
                reset.session_id,
                reset.step,
                reset.started_at,
                json.encode(reset).decode(),
            ),
        )


def latest_resets(state: Database, agent_key: str, session_id: str | None, limit: int = 8) -> list[Reset]:
    """Those that typed something, newest first. The session counts too, as a restarted agent resumes it."""
    return _select(
        state,
        "(agent = ? OR session_id = ?) AND step != 'refused' ORDER BY id DESC LIMIT ?",
        agent_key,
        session_id,
        limit,
    )


def open_resets(state: Database) -> list[Reset]:
    return _select(state, "step IN ('pasting', 'unconfirmed') ORDER BY id")


def _select(state: Database, condition: str, *values: str | int | None) -> list[Reset]:
    with state.reading() as db:
        rows = db.execute(f"SELECT entry FROM resets WHERE {condition}", values)
        return [json.decode(entry, type=Reset) for (entry,) in rows]
