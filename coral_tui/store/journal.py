"""The journal of resets, and their handoff notes. Each step is saved before it is taken."""

import time
from typing import Literal

from msgspec import Struct, field, json

from coral_tui.store.database import Database
from coral_tui.store.outbox import Delivery, drop_carry_over, insert_delivery
from harnesses.events import Described

# A reset is a series of stages. While it is open, this says how far the current one has come.
Step = Literal[
    "ready",  # nothing of this stage has been typed
    "pasting",  # our line may be in the input; Enter has not been pressed
    "unconfirmed",  # Enter may have been pressed
    "left",  # our line is in the input, and whether to submit it is up to a person
    "done",  # the transcript proves it
    "failed",
    "unproven",  # it was typed, but there is no transcript to prove it by
    "refused",  # nothing was typed
]
_OPEN = ("ready", "pasting", "unconfirmed", "left")


class Reset(Struct, kw_only=True):
    id: int = 0
    agent_key: str
    agent_name: str
    socket_path: str
    harness: str
    session_id: str = ""
    transcript_path: str = ""
    transcript_offset: int = 0  # where the current stage's proof will start
    mode: str = "compact"
    in_place: bool = False  # by its integration, rather than by keys
    reason: str
    automatic: bool
    tokens_before: int | None
    facts: Described = field(default_factory=Described)  # the settings to keep
    team_id: int = 0
    started_at: float

    stage: int = 0
    step: Step = "ready"
    stepped_at: float = 0.0
    line: str = ""  # the latest that was typed
    progress: str = ""  # a short phrase for the table
    delivery_id: int = 0  # its carry-over; once there is one, the reset is committed
    task_id: int | None = None  # may have been claimed, and is not yet in a carry-over
    outcome: str = ""

    @property
    def is_open(self) -> bool:
        return self.step in _OPEN


class Note(Struct, frozen=True):
    time: float
    agent_name: str
    text: str
    delivered: bool


def save_reset(
    state: Database, reset: Reset, *, carry_over: Delivery | None = None, drop: bool = False
) -> None:
    """In the same transaction, queue `carry_over` as the reset's own, or `drop` the one that it has."""
    with state.writing() as db:
        if not reset.id:
            reset.id = db.execute("SELECT coalesce(max(id), 0) + 1 FROM resets").fetchone()[0]
        if carry_over:
            insert_delivery(db, carry_over)
            reset.delivery_id, reset.task_id = carry_over.id, None
        if drop:
            drop_carry_over(db, reset.delivery_id)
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
    return _select(state, f"step IN {_OPEN} ORDER BY id")


def save_note(state: Database, reset: Reset, text: str) -> None:
    with state.writing() as db:
        db.execute(
            "INSERT OR IGNORE INTO notes VALUES (?, ?, ?, ?, ?, 0)",
            (reset.id, reset.agent_key, time.time(), reset.agent_name, text),
        )


def note_of(state: Database, reset: Reset) -> Note | None:
    return next(iter(_notes(state, "reset_id = ?", reset.id)), None)


def notes_of(state: Database, agent_key: str, agent_name: str, limit: int = 50) -> list[Note]:
    """Newest first. The name counts too, so that a note outlives its agent's process."""
    return _notes(
        state, "agent = ? OR agent_name = ? ORDER BY reset_id DESC LIMIT ?", agent_key, agent_name, limit
    )


def _notes(state: Database, condition: str, *values: str | int) -> list[Note]:
    with state.reading() as db:
        rows = db.execute(f"SELECT time, agent_name, text, delivered FROM notes WHERE {condition}", values)
        return [Note(saved_at, name, text, bool(delivered)) for saved_at, name, text, delivered in rows]


def _select(state: Database, condition: str, *values: str | int | None) -> list[Reset]:
    with state.reading() as db:
        rows = db.execute(f"SELECT entry FROM resets WHERE {condition}", values)
        return [json.decode(entry, type=Reset) for (entry,) in rows]
